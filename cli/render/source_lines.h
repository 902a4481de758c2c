#pragma once

#include "core/os/process.h"
#include "core/records/dump.h"

namespace jstk {

// Gives native frames their file and line, where their library has DWARF in itself, beside it or by build id.
void add_source_lines(Dump& dump, const Process& process);

}  // namespace jstk
