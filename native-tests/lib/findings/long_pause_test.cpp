#include "written_times.h"

namespace jstk {
namespace {

TEST_CASE_METHOD(WrittenTimes, "a pause is named with its cause and its caller") {
  repeat({Kind::Pause, "", "G1 Evacuation Pause", "gc"}, 50, 2000);
  CHECK(judge().empty());
  Cost& full = repeat({Kind::Pause, "", "System.gc()", "gc"}, 50, 7000, 1);
  repeat({Kind::Wait, "shop.Janitor.tidy", "", "pause"}, 50, 7000, 1);
  REQUIRE(judge() == Kinds{"long_pause"});
  CHECK(findings[0].places == Kinds{"shop.Janitor.tidy"});
  full.measured_ns = full.ns;
  full.major_faults = 5000;
  judge();
  CHECK(findings[0].advice == "Keep the heap out of swap");
}

TEST_CASE_METHOD(WrittenTimes, "a collector that never rests is named, though its pauses are short") {
  repeat({Kind::Cpu, "[garbage collector]"}, 30, 100);
  repeat({Kind::Pause, "", "G1 Evacuation Pause", "gc"}, 1, 5000);
  CHECK(judge().empty());
  repeat({Kind::Pause, "", "G1 Humongous Allocation", "gc"}, 1, 100);
  REQUIRE(judge() == Kinds{"long_pause"});
  CHECK(findings[0].summary.find("the collector's threads use 30% of a processor") != std::string::npos);
  CHECK(findings[0].advice.starts_with("Allocate smaller arrays"));
  repeat({Kind::Cpu, "shop.Cart.add"}, 20, 100);
  CHECK(judge().empty());
}

}  // namespace
}  // namespace jstk
