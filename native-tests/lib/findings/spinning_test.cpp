#include "written_evidence.h"

namespace jstk {
namespace {

TEST_CASE_METHOD(WrittenJvm, "threads that run in one loop without progress spin, however little each gets") {
  for (const char* name : {"worker-1", "worker-2"}) thread(name, in_task("shop.Map.find shop.Cart.add"));
  blocked("waiter", "shop.Cart.add", 1);
  const auto with = [](std::int64_t ThreadDump::*counter) {
    return [counter](Dump& then, std::int64_t reading) {
      then.threads[0].cpu_time_ns = then.threads[1].cpu_time_ns = reading * 30000000;
      then.threads[0].*counter = then.threads[1].*counter = reading * 30000000;
    };
  };
  REQUIRE(watch(with(&ThreadDump::cpu_time_ns)) == Kinds{"spinning"});
  CHECK(findings[0].places[0] == "shop.Map.find");
  CHECK((findings[0].culprits.size() == 2 && findings[0].blocked == Kinds{"waiter"}));

  dump.threads.pop_back();
  for (const auto counter :
       {&ThreadDump::completed_tasks, &ThreadDump::allocated_bytes, &ThreadDump::io_bytes})
    CHECK(watch(with(counter)).empty());
  set_site("shop.Map.find", {.innermost = CallSite::Loop::Counted});
  CHECK(watch(with(&ThreadDump::cpu_time_ns)).empty());
}

TEST_CASE_METHOD(WrittenJvm,
                 "a thread that spins in the JDK alone is said to stay in the method with the loop") {
  thread("timer", in_task("java.util.HashMap.hash java.util.HashMap.resize"));
  set_site("java.util.HashMap.hash", {.innermost = CallSite::Loop::None});
  const auto runs = [](Dump& then, std::int64_t reading) {
    then.threads[0].cpu_time_ns = reading * 30000000;
  };
  REQUIRE(watch(runs) == Kinds{"spinning"});
  CHECK(findings[0].summary.ends_with("stays in java.util.HashMap.resize"));
}

TEST_CASE_METHOD(WrittenJvm,
                 "threads in one loop make one finding, whatever each calls at the last reading") {
  const std::string loop = GENERATE("java.util.WeakHashMap.get shop.Codecs.find", "shop.Codecs.find");
  thread("lookup-1", in_task("shop.Key.equals " + loop));
  thread("lookup-2", in_task(loop));
  const auto runs = [](Dump& then, std::int64_t reading) {
    then.threads[0].cpu_time_ns = then.threads[1].cpu_time_ns = reading * 30000000;
    if (reading < 5) then.threads[0].frames.erase(then.threads[0].frames.begin());
  };
  REQUIRE(watch(runs, 6) == Kinds{"spinning"});
  CHECK(findings[0].culprits.size() == 2);
  CHECK(findings[0].summary.ends_with("stay in shop.Codecs.find"));
}

TEST_CASE_METHOD(WrittenJvm, "a thread that reads nothing spins, though it is also seen between its reads") {
  constexpr std::ptrdiff_t kReadFrames = 6;
  const bool has_parser = GENERATE(false, true);
  const std::ptrdiff_t moving = has_parser ? 2 * kReadFrames : kReadFrames;
  thread("pump", in_task(std::string("java.util.A.e java.util.A.d java.util.A.c java.util.A.b java.util.A.a "
                                     "java.net.SocketInputStream.read ") +
                         (has_parser ? "shop.P.f shop.P.e shop.P.d shop.P.c shop.P.b shop.P.a " : "") +
                         "shop.Pump.pump"));
  const auto between_reads_in = [moving](std::int64_t readings, std::int64_t bytes) {
    return [=](Dump& then, std::int64_t reading) {
      ThreadDump& pump = then.threads[0];
      pump.cpu_time_ns = reading * 30000000;
      pump.io_bytes = reading * bytes;
      if (reading < 5 && reading >= 5 - readings)
        pump.frames.erase(pump.frames.begin(), pump.frames.begin() + moving);
    };
  };
  CHECK(watch(between_reads_in(2, 0), 6) == Kinds{"spinning"});
  CHECK(watch(between_reads_in(2, 100), 6).empty());
  CHECK(watch(between_reads_in(4, 0), 6) == (has_parser ? Kinds{} : Kinds{"spinning"}));
}

}  // namespace
}  // namespace jstk
