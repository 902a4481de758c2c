#include "report/hot_spot.h"

#include <algorithm>
#include <map>
#include <set>
#include <vector>

namespace jstk {

std::string hot_spot_of(const CallTree& tree, std::span<const CountedStack> stacks) {
  struct Spot {
    std::int64_t count = 0;
    // The sum of its distances from the top of the stack.
    std::int64_t heights = 0;
    bool is_of_jdk = false;
  };
  std::int64_t all = 0;
  std::map<std::string_view, Spot> spots;
  for (const CountedStack& stack : stacks) {
    all += stack.count;
    std::set<std::string_view> seen;
    for (std::uint32_t node = stack.leaf; node != 0 && tree.frame_of(node) != stack.outer_frame;
         node = tree.caller_of(node)) {
      const FrameRole role = tree.frames[tree.frame_of(node)].role;
      const std::string& name = tree.name_of(tree.frame_of(node));
      if (role > FrameRole::Jdk || name.find("ambda") != std::string::npos || !seen.insert(name).second)
        continue;
      Spot& spot = spots[name];
      spot = {spot.count + stack.count, spot.heights + stack.count * std::ssize(seen),
              role == FrameRole::Jdk};
    }
  }
  const auto rank = [all](const auto& named) {
    const Spot& spot = named.second;
    return std::tuple(spot.count * 10 < all * (spot.is_of_jdk ? 8 : 5), spot.is_of_jdk,
                      static_cast<double>(spot.heights) / static_cast<double>(spot.count));
  };
  const auto best = std::ranges::min_element(spots, {}, rank);
  return std::string(best == spots.end() || std::get<0>(rank(*best)) ? "" : best->first);
}

std::string foreign_caller_of(const CallTree& tree, const std::string& method,
                              std::span<const CountedStack> stacks) {
  const auto package_of = [](std::string_view name) {
    name = name.substr(0, name.rfind('.'));
    return name.substr(0, name.rfind('.'));
  };
  const auto name_at = [&tree](std::uint32_t node) -> const std::string& {
    return tree.name_of(tree.frame_of(node));
  };
  std::vector<CountedStack> callers;
  for (const CountedStack& stack : stacks) {
    std::uint32_t node = stack.leaf;
    while (node != 0 && name_at(node) != method) node = tree.caller_of(node);
    while (node != 0 && package_of(name_at(node)) == package_of(method)) node = tree.caller_of(node);
    if (node != 0) callers.push_back({node, stack.count});
  }
  return hot_spot_of(tree, callers);
}

}  // namespace jstk
