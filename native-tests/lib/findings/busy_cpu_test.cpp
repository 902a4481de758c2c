#include "written_times.h"

namespace jstk {
namespace {

TEST_CASE_METHOD(WrittenTimes, "the processor counts once a method takes much of one, or most are in use") {
  repeat({Kind::Cpu, "shop.Mail.find"}, 10, 30).callers["shop.Mail.send"] = 1;
  CHECK(judge().empty());
  times.processors = 0.5;
  REQUIRE(judge() == Kinds{"busy_cpu"});
  CHECK(findings[0].places == Kinds{"shop.Mail.find"});
  times.processors = 4;
  Cost& other = repeat({Kind::Cpu, "shop.Mail.encode"}, 10, 30);
  CHECK(judge().empty());
  other.callers["shop.Mail.send"] = 1;
  CHECK(judge() == Kinds{"busy_cpu"});
}

TEST_CASE_METHOD(WrittenTimes, "more than one processor is more than 100%") {
  times.processors = 4;
  for (const char* place : {"shop.Mail.find", "shop.Mail.encode", "shop.Mail.sign"})
    repeat({Kind::Cpu, place}, 10, 20);
  REQUIRE(judge() == Kinds{"busy_cpu"});
  CHECK(findings[0].summary.starts_with("The JVM uses 150% of a processor. Of that, 33%"));
}

TEST_CASE_METHOD(WrittenTimes, "needless work counts if it never ends") {
  const auto [method, ending] = GENERATE(table<std::string, std::string>(
      {{"com.fasterxml.jackson.databind.ObjectMapper.<init>", "setting up one ObjectMapper after another"},
       {"jdk.internal.loader.URLClassPath.getResource", "searching the class path"},
       {"java.lang.StackWalker.walk", "walking the stack"},
       {"java.util.HashMap$TreeNode.find", "searching among keys whose hashes collide"}}));
  NeedlessCost& needless = times.needless[needless_work_of(method).value_or(NeedlessWork())];
  needless = {repeat({Kind::Cpu, "shop.Mail.encode"}, 10, 100).ns * 3 / 4, {0, 1, 2, 3, 4, 5}};
  CHECK(judge().empty());
  for (int second = 0; second < 30; ++second) needless.seconds.insert(second);
  REQUIRE(judge() == Kinds{"busy_cpu"});
  CHECK(findings[0].summary.ends_with("75% goes to " + ending));
  repeat({Kind::Cpu, "shop.Mail.sign"}, 10, 100);
  CHECK(judge().empty());
}

TEST_CASE_METHOD(WrittenTimes, "a background job is busy only if it hardly rests") {
  const std::int64_t length_ms = GENERATE(1000, 1800);
  repeat({Kind::Cpu, "shop.Reports.build"}, length_ms, 2000);
  Cost& patron = repeat({Kind::Wait, "shop.Reports.await", "a future", "future"}, length_ms, 2000);
  patron.serves = false;
  patron.back_to_back = 14;
  CHECK(judge() == (length_ms == 1000 ? Kinds{} : Kinds{"busy_cpu"}));
}

}  // namespace
}  // namespace jstk
