#include "written_times.h"

namespace jstk {
namespace {

TEST_CASE_METHOD(WrittenTimes,
                 "long waits of requests are spikes, and the waits behind them are told with them") {
  repeat(search, 30, 100);
  CHECK(judge().empty());
  repeat(search, 400, 3500).serves = false;
  CHECK(judge().empty());
  repeat({Kind::Wait, "shop.Cache.get", "a lock", "lock"}, 390, 3500);
  REQUIRE(judge() == Kinds{"spike"});
  CHECK(findings[0].summary.starts_with("shop.Search.rank waited 400 ms for 10.0.0.7:80, 9 times"));
  CHECK(findings[0].places == Kinds{"shop.Search.rank", "shop.Cache.get"});
  repeat({Kind::Wait, "shop.Orders.save", "a pool", "pool"}, 200, 2900, 1);
  CHECK(judge() == Kinds{"spike", "spike"});
}

TEST_CASE_METHOD(WrittenTimes,
                 "the owner of a lock is blamed, and not the clients of those who wait for it") {
  repeat({Kind::Wait, "shop.Client.ask", "127.0.0.1:80", "socket"}, 360, 120).serves = false;
  repeat({Kind::Wait, "shop.Shipper.write", "10.0.0.7:514", "socket"}, 120, 120).is_in_request = true;
  repeat({Kind::Wait, "shop.Till.pay", "a lock", "lock"}, 240, 120);
  REQUIRE(judge() == Kinds{"spike"});
  CHECK(findings[0].places == Kinds{"shop.Shipper.write", "shop.Till.pay"});
}

TEST_CASE_METHOD(WrittenTimes, "requests that poll are told with the work during which they do") {
  const Cause polls{Kind::Wait, "shop.Stock.count", "native code", "native"};
  const Cause upload{Kind::Wait, "shop.Export.upload", "10.0.0.7:80", "socket"};
  for (int second = 0; second < 30; second += 6) repeat(polls, 110, 120, second, second + 1);
  repeat(upload, 1100, 6000, 3).serves = false;
  REQUIRE(judge() == Kinds{"spike"});
  CHECK(findings[0].places == Kinds{"shop.Stock.count"});
  times.all.erase(upload);
  repeat(upload, 1100, 6000).serves = false;
  REQUIRE(judge() == Kinds{"spike"});
  CHECK(findings[0].places == Kinds{"shop.Export.upload", "shop.Stock.count"});
}

TEST_CASE_METHOD(WrittenTimes,
                 "a task that computes while requests poll is told first, with the caller of its long runs") {
  for (int second = 0; second < 30; second += 6)
    repeat({Kind::Wait, "shop.Stock.count", "a sleep", "sleep"}, 110, 120, second, second + 1);
  Cost& work = repeat({Kind::Cpu, "shop.Sql.run"}, 1100, 6000);
  work.callers["shop.Stock.count"] = 100;
  work.callers_of_runs["shop.Backup.write"] = 5;
  REQUIRE(judge() == Kinds{"spike"});
  CHECK(findings[0].places == Kinds{"shop.Sql.run", "shop.Stock.count"});
  CHECK(findings[0].summary.find("Its caller is shop.Backup.write") != std::string::npos);
}

TEST_CASE_METHOD(WrittenTimes,
                 "plain threads that all wait for one result are told with the work that makes it") {
  repeat({Kind::Cpu, "shop.Rates.load"}, 300, 3000).serves = false;
  const Cause wait{Kind::Wait, "shop.Rates.get", "a future", "future"};
  repeat(wait, 300, 3000).serves = false;
  CHECK(judge().empty());
  Cost& waits = repeat(wait, 290, 3000);
  waits.serves = false;
  waits.has_other_threads = true;
  REQUIRE(judge() == Kinds{"spike"});
  CHECK(findings[0].places == Kinds{"shop.Rates.load", "shop.Rates.get"});
}

TEST_CASE_METHOD(WrittenTimes, "spikes are dated from the first to the last") {
  repeat(search, 400, 2000, 10, 15);
  Finding spike = apply_rules({.times = &times}).all.at(0);
  date_by_spells(spike);
  CHECK(std::pair(spike.from_us, spike.to_us) == std::pair<std::int64_t, std::int64_t>(10000000, 14400000));
}

TEST_CASE_METHOD(WrittenTimes,
                 "a long task is no spike if a thread in the background is there to wait for it") {
  repeat(search, 1500, 2000);
  Cost& patron = repeat({Kind::Wait, "shop.Reports.build", "a future", "future"}, 1500, 2000);
  patron.serves = false;
  patron.back_to_back = 14;
  CHECK(judge().empty());
  patron.after_other_work = 15;
  CHECK(judge() == Kinds{"spike"});
}

}  // namespace
}  // namespace jstk
