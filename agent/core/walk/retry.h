// When a walk is worth repeating.
#pragma once

#include "core/walk/frame.h"

namespace jstk {

// The thread was caught in a state that it will soon have left.
constexpr bool is_passing(WalkEnd end) {
  switch (end) {
    case WalkEnd::UnreadableMemory:
    case WalkEnd::BadFrame:
    case WalkEnd::UnknownCode:
    case WalkEnd::Deoptimizing:
    case WalkEnd::ContinuationSwitch:
    case WalkEnd::HeapMoving:
    case WalkEnd::NoUnwindInfo: return true;
    default: return false;
  }
}

inline constexpr unsigned kMaxRetries = 8;
// Each of these repeats has loaded the unwind rules that the one before lacked.
inline constexpr unsigned kMaxRuleLoads = 512;

}  // namespace jstk
