// The entry of libFuzzer. JSTK_FUZZ names the target, whose seeds go into the folder of that name.
#include <filesystem>
#include <fstream>

#include "fuzz/targets.h"

namespace {

const jstk::FuzzTarget* target = nullptr;

}  // namespace

extern "C" int LLVMFuzzerInitialize(int* /*count*/, char*** /*arguments*/) {
  const char* name = std::getenv("JSTK_FUZZ");
  for (const jstk::FuzzTarget& known : jstk::fuzz_targets()) {
    if (name != nullptr && known.name == name) target = &known;
  }
  if (target == nullptr) std::abort();
  std::filesystem::create_directory(target->name);
  int number = 0;
  for (const std::string& seed : target->seeds())
    std::ofstream(target->name + "/seed-" + std::to_string(++number)) << seed;
  return 0;
}

extern "C" int LLVMFuzzerTestOneInput(const char* data, std::size_t size) {
  target->run({data, size});
  return 0;
}
