#include "written_life.h"

namespace jstk {
namespace {

TEST_CASE_METHOD(WrittenLife, "a start lasts until the main thread rests") {
  add_step(Step::Load, "guava.jar", 400);
  add_step(Step::Wait, "shop.Main.main", 9000, "sleep");
  CHECK(judge().empty());
  add_step(Step::Init, "shop.Rates", 2000);
  add_step(Step::Wait, "shop.Main.main", 9000, "threads");
  REQUIRE(judge() == Kinds{"slow_start"});
  CHECK((says("took 11.4 s") && says("400 ms loading classes") && says("in shop.Rates")));
  life.last_us += 3600000000;
  CHECK(judge().empty());
}

TEST_CASE_METHOD(WrittenLife, "a rest during which requests are served is no part of the start") {
  add_step(Step::Load, "guava.jar", 400);
  add_step(Step::Wait, "shop.Main.main", 80000, "sleep");
  add_step(Step::Wait, "shop.Main.runJobs", 28000, "future");
  add_step(Step::Idle, "shop.Main.main", 6000);
  REQUIRE(judge() == Kinds{"slow_start"});
  CHECK(findings[0].certainty == FindingRecord::Certainty::Likely);
  life.first_request_us = 2000000;
  CHECK(judge().empty());
}

TEST_CASE_METHOD(WrittenLife, "a long sleep beside threads that work is no part of the start") {
  add_step(Step::Load, "guava.jar", 400);
  add_step(Step::Wait, "shop.Main.main", 18000, "sleep");
  add_step(Step::Run, "shop.Main.migrate", 500);
  add_step(Step::Idle, "shop.Main.main", 6000);
  life.working_since_us = 17000000;
  CHECK(judge() == Kinds{"slow_start"});
  life.working_since_us = 500000;
  CHECK(judge().empty());
}

TEST_CASE_METHOD(WrittenLife, "what the main thread does for good is no start") {
  add_step(Step::Load, "guava.jar", 400);
  for (int i = 0; i < 20; ++i) {
    add_step(Step::Run, "shop.Batch.step", 300);
    add_step(Step::Wait, "shop.Batch.save", 100, "socket");
  }
  CHECK(judge().empty());
  life.end = JvmLife::End::Exit;
  CHECK(judge().empty());
}

TEST_CASE_METHOD(WrittenLife, "a main loop that mostly sleeps is no start") {
  add_step(Step::Load, "guava.jar", 400);
  for (int i = 0; i < 20; ++i) {
    add_step(Step::Run, "shop.Main.main", 10);
    add_step(Step::Wait, "shop.Main.main", 1000, "sleep");
  }
  CHECK(judge().empty());
}

}  // namespace
}  // namespace jstk
