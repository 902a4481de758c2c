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
