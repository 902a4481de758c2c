#include "written_evidence.h"

namespace jstk {
namespace {

TEST_CASE_METHOD(WrittenJvm, "threads at one place that do not get on are one finding") {
  for (const char* name : {"worker-1", "worker-2"}) reading(name, in_task("shop.Stock.ask"));
  parked("worker-3", kBetweenTasks);
  pool(0).library = "Jetty";
  REQUIRE(watch() == Kinds{"stuck"});
  CHECK(findings[0].summary.starts_with(
      "2 of Jetty's 3 workers have made no progress in shop.Stock.ask for 4.50 s"));
  gap_us = 333333;
  CHECK(watch().empty());
  dump.threads[0].asleep_ns = dump.threads[1].asleep_ns = 31000000000;
  CHECK(watch() == Kinds{"stuck"});
}

TEST_CASE_METHOD(WrittenJvm, "a read in a service's loop is stuck only if it follows a request") {
  reading("client", "shop.Prices.run");
  set_site("shop.Prices.run", {.innermost = CallSite::Loop::Service, .outermost = CallSite::Loop::Service});
  CHECK(watch().empty());
  set_site("shop.Prices.run", {.outermost = CallSite::Loop::Service, .follows_request = true});
  CHECK(watch() == Kinds{"stuck"});
  CHECK(watch(running(0)).empty());
}

TEST_CASE_METHOD(WrittenJvm, "a reading that catches a poller awake does not end the watch") {
  sleeping("starter", "shop.Cache.await java.lang.Thread.run");
  set_site("shop.Cache.await", {.innermost = CallSite::Loop::Guard, .outermost = CallSite::Loop::Guard});
  DumpSeries dumps;
  const auto goes_on_after = [&](bool is_awake) {
    dump.time_us += 333333;
    dump.threads[0].cpu_time_ns += 100000;
    Dump reading = dump;
    if (ThreadDump& starter = reading.threads[0]; is_awake) {
      starter.state = "RUNNABLE";
      starter.state_detail = starter.system_call = "";
      starter.frames.erase(starter.frames.begin());
      reading.frames[starter.frames[0]].site = {};
    }
    dumps.add(std::move(reading));
    return needs_longer_watch(dumps);
  };
  for (std::size_t i = 1; i < DumpSeries::kUsualLength; ++i) goes_on_after(false);
  CHECK(goes_on_after(true));
  CHECK(goes_on_after(false));
  CHECK(goes_on_after(false));
  goes_on_after(true);
  CHECK_FALSE(goes_on_after(true));
}

TEST_CASE_METHOD(WrittenJvm, "a reading that catches a retry in its try does not end the watch") {
  sleeping("starter", "shop.Broker.reach java.lang.Thread.run");
  set_site("shop.Broker.reach", {.innermost = CallSite::Loop::Retry, .outermost = CallSite::Loop::Retry});
  DumpSeries dumps;
  for (std::size_t i = 1; i <= DumpSeries::kUsualLength; ++i) {
    dump.time_us += 333333;
    dump.threads[0].cpu_time_ns += 100000;
    if (i == DumpSeries::kUsualLength) {
      dump.frames[0] = {.name = "connect", .class_name = "java.net.Socket"};
      set_site("shop.Broker.reach", {.innermost = CallSite::Loop::Guard, .outermost = CallSite::Loop::Guard});
    }
    dumps.add(dump);
  }
  REQUIRE(dumps.stack(0).poll == CallSite::Loop::Guard);
  CHECK(needs_longer_watch(dumps));
}

TEST_CASE_METHOD(WrittenJvm, "a wait is followed to the thread that could end it") {
  parked("producer", "java.util.concurrent.ArrayBlockingQueue.put shop.Log.add").providers = {{2, true}};
  reading("consumer", "shop.Log.send");
  dump.has_providers = true;
  REQUIRE(watch() == Kinds{"stuck"});
  CHECK(findings[0].culprits == Kinds{"consumer"});
  CHECK(findings[0].blocked == Kinds{"producer"});
  CHECK(watch(running(1)).empty());
}

TEST_CASE_METHOD(WrittenJvm, "a wait with a short time limit ends by itself") {
  reading("client", "shop.Stock.ask").time_left_ns = 10000000000;
  CHECK(watch().empty());
  dump.threads[0].time_left_ns = 600000000000;
  CHECK(watch() == Kinds{"stuck"});
}

}  // namespace
}  // namespace jstk
