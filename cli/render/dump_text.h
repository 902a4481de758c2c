// A dump for people to read.
#pragma once

#include "core/records/dump.h"
#include "render/output.h"

namespace jstk {

struct TextStyle {
  bool java_only = false;
  // Threads with the same state and frames are shown once.
  bool group = false;
};

// In jstack's layout, with native frames in place.
void write_jstack_text(Output& out, const Dump& dump, TextStyle style);
// A frame a line, each with its pc.
void write_pstack_text(Output& out, const Dump& dump, TextStyle style);

// Local time, to the second or the millisecond.
std::string time_text(std::int64_t time_us, bool with_milliseconds);

}  // namespace jstk
