// The counters that the JVM keeps for jstat, unless it runs with -XX:-UsePerfData.
#pragma once

#include "core/vmstructs/vm_tables.h"

namespace jstk {

// The address of the counter's number or text, or zero.
Address find_perf_counter(const VmTables& tables, std::string_view name);

}  // namespace jstk
