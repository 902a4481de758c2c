#include <random>

#include "catch.h"
#include "fuzz/targets.h"

namespace jstk {
namespace {

void run_mutations(const std::string& name, int rounds) {
  const auto& targets = fuzz_targets();
  const FuzzTarget& target =
      *std::find_if(targets.begin(), targets.end(), [&](const auto& t) { return t.name == name; });
  const std::vector<std::string> seeds = target.seeds();
  REQUIRE(!seeds.empty());
  std::mt19937 random(1);
  for (int round = 0; round < rounds; ++round) {
    std::string input = seeds[round % seeds.size()];
    for (auto changes = random() % 4; changes > 0; --changes)
      input[random() % input.size()] = static_cast<char>(random());
    if (random() % 8 == 0) input.resize(random() % input.size());
    CHECK_NOTHROW(target.run(input));
  }
}

TEST_CASE("each parser survives seeded damage to valid input") {
  const auto [name, rounds] = GENERATE(table<std::string, int>(
      {{"options", 500}, {"control", 500}, {"recording", 40}, {"elf", 100}, {"class_file", 500}}));
  run_mutations(name, rounds);
}

TEST_CASE("the walker survives seeded damage to recorded memory", "[.][recorded]") {
  run_mutations("walk", 300);
}

}  // namespace
}  // namespace jstk
