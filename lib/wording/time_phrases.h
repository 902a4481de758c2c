// What the findings about waits, pauses and the processor all say alike.
#pragma once

#include <algorithm>

#include "evidence/evidence.h"
#include "wording/heap_phrases.h"
#include "wording/units.h"

namespace jstk {

inline std::string how_often_text(std::int64_t count) {
  return count == 1 ? "once" : grouped_text(count) + " times";
}

inline std::string share_text(std::int64_t part, std::int64_t whole) {
  return percent_text(static_cast<double>(part) / static_cast<double>(std::max<std::int64_t>(whole, 1)));
}

inline std::string processors_text(std::int64_t cpu_ns, std::int64_t span_ns) {
  return processors_text(static_cast<double>(cpu_ns) /
                         static_cast<double>(std::max<std::int64_t>(span_ns, 1)));
}

inline std::string through_text(const Cost& cost) {
  if (cost.callee.empty()) return {};
  return ", in " + cost.callee +
         (cost.hot_spot.empty() || cost.hot_spot == cost.callee ? ""
                                                                : " and there mostly in " + cost.hot_spot);
}

inline std::string caller_text(const Cause& cause, const Cost& cost) {
  const std::string caller = cost.usual_caller();
  return caller.empty() || !cause.caller.empty() ? "" : ". Its caller is " + caller;
}

// Empty unless the JVM was given one that starts so.
inline std::string flag_among(const Evidence& evidence, std::initializer_list<std::string_view> starts) {
  if (evidence.dumps == nullptr || evidence.dumps->all().empty()) return {};
  for (const std::string& flag : evidence.dumps->dump().flags) {
    if (std::ranges::any_of(starts, [&](std::string_view start) { return flag.starts_with(start); }))
      return flag;
  }
  return {};
}

}  // namespace jstk
