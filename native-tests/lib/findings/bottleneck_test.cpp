#include "written_times.h"

namespace jstk {
namespace {

Dump dump_with(int waiters, std::int64_t queued) {
  Dump dump{.frames = {{.name = "save", .class_name = "shop.Orders"},
                       {.name = "find", .class_name = "shop.Orders"}}};
  dump.threads.push_back({.name = "writer", .id = 1, .tid = 1, .state = "RUNNABLE", .frames = {0}});
  for (int i = 2; i < 2 + waiters; ++i)
    dump.threads.push_back({.name = "reader",
                            .id = i,
                            .tid = i,
                            .state = "BLOCKED",
                            .wait = Wait{.lock = {8, "shop.Orders"}, .owner_id = 1},
                            .frames = {1}});
  dump.pools.push_back({.name = "writers", .workers = {1}, .busy = 1, .queued = queued});
  return dump;
}

std::vector<FindingRecord> judge_dumps(const std::function<Dump(int)>& make) {
  Activities activities;
  for (int i = 0; i < 40; ++i) activities.add(make(i));
  const Evidence evidence{.activities = &activities};
  return describe_findings(apply_rules(evidence), evidence);
}

TEST_CASE("a line that keeps forming is a bottleneck, and a rare or lone wait is none") {
  CHECK(judge_dumps([](int i) { return dump_with(i == 7 ? 40 : 0, 0); }).empty());
  CHECK(judge_dumps([](int /*i*/) { return dump_with(1, 0); }).empty());
  const std::vector<FindingRecord> findings =
      judge_dumps([](int i) { return dump_with(i % 4 == 0 ? 6 : 0, 0); });
  REQUIRE(findings.size() == 1);
  CHECK(findings[0].places == std::vector<std::string>{"shop.Orders.save", "shop.Orders.find"});
}

TEST_CASE("the lines for several locks at one place add up") {
  CHECK(judge_dumps([](int i) { return dump_with(i % 4 == 0 ? 2 : 0, 0); }).empty());
  const auto at_two_locks = [](int i) {
    Dump dump = dump_with(i % 2 == 0 ? 2 : 0, 0);
    for (std::size_t k = 1; i % 4 == 0 && k < dump.threads.size(); ++k)
      dump.threads[k].wait = Wait{.lock = {16, "shop.Index"}, .owner_id = 1};
    return dump;
  };
  CHECK(judge_dumps(at_two_locks).size() == 1);
}

TEST_CASE("a pool that tasks keep waiting for is a bottleneck, and one that works off a batch is none") {
  CHECK(judge_dumps([](int i) { return dump_with(0, 1000 - i); }).empty());
  const std::vector<FindingRecord> findings = judge_dumps([](int i) { return dump_with(0, i % 5); });
  REQUIRE(findings.size() == 1);
  CHECK(findings[0].summary.starts_with("Up to 4 tasks waited for the 1 worker of the pool writers"));
}

}  // namespace
}  // namespace jstk
