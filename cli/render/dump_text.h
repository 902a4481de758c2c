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

struct PrintStyle {
  bool json = false;
  // Empty for all.
  std::vector<std::string> types;
  TextStyle text;
};

// In jstack's layout, with native frames in place.
void write_jstack_text(Output& out, const Dump& dump, TextStyle style);
// A frame a line, each with its pc.
void write_pstack_text(Output& out, const Dump& dump, TextStyle style);

// One line of that layout.
std::string jstack_line(const Output& out, const Frame& frame);

// Without parameters, so that overloads count as one, as Java's do. For want of a symbol, the library.
std::string function_name(const Frame& frame);

// Local time, to the second or the millisecond.
std::string time_text(std::int64_t time_us, bool with_milliseconds);
// To three digits, with a unit.
std::string duration_text(std::int64_t nanoseconds);

}  // namespace jstk
