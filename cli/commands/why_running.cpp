// `jstk why` on a JVM that runs.
#include <future>
#include <thread>

#include "base/error.h"
#include "commands/dump_taker.h"
#include "commands/memory_watch.h"
#include "commands/time_watch.h"
#include "commands/why_answer.h"
#include "findings/findings.h"
#include "views/source_lines.h"
#include "wording/diagnosis.h"

namespace jstk {
namespace {

// A heap that is only full of garbage is emptier at some reading.
bool is_heap_nearly_full(const DumpSeries& dumps) {
  const std::vector<Finding> findings = apply_rules({&dumps}).all;
  return std::ranges::any_of(findings,
                             [](const Finding& finding) { return finding.as<GcPressure>() != nullptr; }) ||
         std::ranges::all_of(dumps.all(), [](const DumpSeries::Reading& reading) {
           return reading.dump.health.heap_used > reading.dump.health.heap_max / 4 * 3;
         });
}

// The gaps vary, so that they do not keep step with the program, and dumps take at most a fifth of the time.
void note_activities(DumpTaker& taker, Clock::time_point until, Activities& activities) {
  using namespace std::chrono_literals;
  constexpr std::size_t kMostDumps = 400;
  for (Duration cost{}; activities.dumps < kMostDumps;) {
    const Clock::time_point next =
        Clock::now() + std::max<Duration>(60ms + activities.dumps * 37 % 100 * 1ms, 4 * cost);
    if (next + cost > until) return;
    std::this_thread::sleep_until(next);
    activities.add(taker.take());
    cost = Clock::now() - next;
  }
}

// Readings that take long count for more, and fewer are taken.
void take_readings(DumpTaker& taker, Duration duration, DumpSeries& dumps, Activities* activities,
                   const std::function<void(Duration)>& after_first) {
  using namespace std::chrono_literals;
  constexpr auto kGaps = static_cast<int>(DumpSeries::kUsualLength - 1);
  const Clock::time_point start = Clock::now();
  dumps.add(taker.take());
  const bool has_attached = dumps.dump().via == "attach";
  // The first reading may have had to attach. Half of the time at least is spent watching.
  const Clock::time_point first = Clock::now();
  const Duration rest = std::max(duration - (first - start), duration / 2);
  after_first(rest);
  for (int gap = 1; gap <= kGaps && (gap == 1 || Clock::now() < first + rest + 10s); ++gap) {
    if (activities != nullptr) note_activities(taker, first + rest * gap / kGaps, *activities);
    std::this_thread::sleep_until(first + rest * gap / kGaps);
    dumps.add(taker.take());
  }
  // On a busy machine a reading may take a second, and shows the time of its start.
  while (Duration(dumps.watched_ns()) < 5s && Clock::now() < first + 15s && needs_longer_watch(dumps)) {
    std::this_thread::sleep_for(
        std::clamp<Duration>(Duration(Stalls::kUsualLeastNs - dumps.watched_ns()), 100ms, 330ms));
    dumps.add(taker.take());
  }
  if (has_attached) dumps.dump().via = "attach";
}

void judge_memory(MemoryWatch& memory, const DumpSeries& dumps, const WhyCommand& command) {
  using namespace std::chrono_literals;
  if (memory.series.all().empty()) return;
  if (memory.is_suspect(&dumps)) memory.watch(1500ms, false);
  if (memory.wants_origins(&dumps)) memory.watch(2s, true);
  memory.find_holders(&dumps, command.max_pause);
}

}  // namespace

void ask_running_jvm(const WhyCommand& command, Answer& answer) {
  DumpTaker taker(command.jvm);
  DumpSeries dumps;
  MemoryWatch memory(taker.target(), command.jvm);
  const bool judges_time = command.duration >= std::chrono::seconds(5);
  const bool is_page = answer.settings.output().is_interactive;
  std::future<TimeCosts> sampling;
  take_readings(taker, command.duration, dumps, judges_time ? &answer.activities : nullptr,
                [&](Duration rest) {
                  if ((judges_time || is_page) && !command.jvm.force)
                    sampling = std::async(std::launch::async, sample_times, std::ref(answer.records),
                                          taker.target().pid, command.jvm, rest);
                });
  try {
    if (sampling.valid()) answer.times = sampling.get();
    if (!judges_time) answer.times = {};
  } catch (const Error& error) {
    answer.faults.push_back(std::string("there are no samples of waits and CPU time, because ") +
                            error.what());
  }
  try_memory([&] {
    if (taker.target().is_readable()) memory.take_reading();
    judge_memory(memory, dumps, command);
  });
  const auto read_heap = [&](const Checkpoint& progress) {
    return read_live_heap(taker.target(), question_of(command),
                          {command.max_pause, !command.jvm.force, command.jvm.agent_library}, progress);
  };
  const bool has_heap = (command.reads_heap || is_heap_nearly_full(dumps) || memory.wants_heap(dumps)) &&
                        add_heap(dumps.dump(), read_heap);
  if (!memory.series.all().empty()) dumps.dump().memory = memory.series.last();
  const Evidence evidence{
      .dumps = &dumps, .memory = &memory.series, .times = &answer.times, .activities = &answer.activities};
  const Findings findings = apply_rules(evidence);
  if (!findings.all.empty()) add_source_lines(dumps.dump(), taker.target().remote(), false);
  note_findings(findings, dumps, evidence);
  const std::int64_t used_ns = dumps.dump().health.cpu_time_ns - dumps.all()[0].dump.health.cpu_time_ns;
  answer.watch = {.duration_ns = dumps.watched_ns(),
                  .cpu_share = static_cast<double>(used_ns) /
                               static_cast<double>(std::max<std::int64_t>(dumps.span_ns(), 1)),
                  .activities = &answer.activities,
                  .times = &answer.times};
  // Samples leave out the agent's threads, which have taken many dumps.
  if (answer.times.span_ns() > 0)
    answer.watch.cpu_share = static_cast<double>(answer.times.total_ns(Cause::Kind::Cpu)) /
                             static_cast<double>(answer.times.span_ns());
  for (std::uint32_t i = 0; i < dumps.thread_count(); ++i)
    answer.watch.thread_shares.push_back(dumps.cpu_share(i));
  answer.dump = std::move(dumps.dump());
  answer.is_complete = has_heap || !command.reads_heap;
}

}  // namespace jstk
