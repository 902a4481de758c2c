// Names the one method that says most about some CPU samples.
#pragma once

#include <cstdint>
#include <span>
#include <string>

#include "evidence/attribution.h"

namespace jstk {

struct CountedStack {
  std::uint32_t leaf = 0;
  std::int64_t count = 0;
  // Only the frames inside this one are looked at.
  std::uint32_t outer_frame = Attribution::kNone;
};

// The innermost Java method that has most of them, outside the JDK if there is one. Empty if none has.
std::string hot_spot_of(const CallTree& tree, std::span<const CountedStack> stacks);
// What usually calls that method from another package, which often says what the work is for.
std::string foreign_caller_of(const CallTree& tree, const std::string& method,
                              std::span<const CountedStack> stacks);

}  // namespace jstk
