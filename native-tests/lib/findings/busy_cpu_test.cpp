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

TEST_CASE_METHOD(WrittenTimes, "setting up a costly object counts if it never ends") {
  SetUpCost& mapper = times.set_ups["ObjectMapper"];
  mapper = {repeat({Kind::Cpu, "shop.Mail.encode"}, 10, 100).ns * 3 / 4, {0, 1, 2, 3, 4, 5}};
  CHECK(judge().empty());
  for (int second = 0; second < 30; ++second) mapper.seconds.insert(second);
  REQUIRE(judge() == Kinds{"busy_cpu"});
  CHECK(findings[0].summary.ends_with("75% goes to setting up one ObjectMapper after another"));
  repeat({Kind::Cpu, "shop.Mail.sign"}, 10, 100);
  CHECK(judge().empty());
}

}  // namespace
}  // namespace jstk
