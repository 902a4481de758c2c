// What the fuzzer drives. Each target takes any bytes, and must neither crash nor hang. It aborts where a
// property that it checks does not hold.
#pragma once

#include <string>
#include <string_view>
#include <vector>

namespace jstk {

struct FuzzTarget {
  std::string name;
  void (*run)(std::string_view input);
  // Valid inputs to start from.
  std::vector<std::string> (*seeds)();
};

const std::vector<FuzzTarget>& fuzz_targets();

}  // namespace jstk
