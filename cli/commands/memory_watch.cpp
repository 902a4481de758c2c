#include "commands/memory_watch.h"

#include <future>
#include <set>
#include <thread>

#include "attach/agent_client.h"
#include "attach/live_heap.h"
#include "base/error.h"
#include "commands/own_recording.h"
#include "findings/findings.h"
#include "memory/live_memory.h"
#include "os/process_view.h"
#include "report/leak_origins.h"
#include "views/output.h"

namespace jstk {
namespace {

// More would take longer than anybody expects of an answer that was not asked for.
constexpr std::int64_t kMaxHeap = 512 << 20;

template <typename... Rules>
bool has_finding(const Findings& findings) {
  return std::ranges::any_of(
      findings.all, [](const Finding& finding) { return ((finding.as<Rules>() != nullptr) || ...); });
}

std::string options_for_origins(Duration duration) {
  return "dump=off,events=none,nativemem=128k,unclosed,duration=" +
         std::to_string(std::chrono::ceil<std::chrono::milliseconds>(duration).count()) + "ms";
}

// Those of a recording hold its descriptors for a moment after its last record.
void await_end_of_agents_threads(const Process& process, const std::set<pid_t>& earlier) {
  using namespace std::chrono_literals;
  const auto is_of_recording = [&](pid_t tid) {
    return !earlier.contains(tid) && process.thread_name(tid).starts_with(kOwnThreadPrefix);
  };
  const Clock::time_point deadline = Clock::now() + 1s;
  while (Clock::now() < deadline && std::ranges::any_of(process.threads(), is_of_recording))
    std::this_thread::sleep_for(5ms);
}

std::vector<LeakOrigin> record_origins(pid_t pid, const JvmChoice& choice, Duration duration) {
  std::vector<ProfileKind> kinds;
  std::ranges::copy_if(kProfileKinds, std::back_inserter(kinds), &ProfileKind::is_census);
  const ReportSettings settings{.app_packages = choice.app_packages};
  CallTree tree;
  ProfileSet records(settings, tree, kinds);
  // A Target is for one thread.
  Target target(pid);
  const std::vector<pid_t> threads = target.process().threads();
  record_into(records, target, options_for_origins(duration), choice.agent_library);
  await_end_of_agents_threads(target.process(), {threads.begin(), threads.end()});
  return find_leak_origins(tree, records.all());
}

}  // namespace

void MemoryWatch::take_reading() {
  constexpr std::size_t kMaxDetails = 10;
  MemoryReport reading =
      read_live_memory(target_.process(), target_.remote(), target_.view().vm, kMaxDetails);
  if (!target_.is_readable()) throw Error("the JVM has exited");
  if (!series.all().empty()) {
    const MemoryReport& first = series.all()[0];
    reading.base_time_us = first.time_us;
    for (MemoryPart& part : reading.parts) part.grown_bytes = part.bytes - first.part(part.name).bytes;
  }
  series.add(std::move(reading));
}

// What the agent takes must not pass for the program's growth. So it is loaded before the first reading, and
// has stopped recording before the last.
void MemoryWatch::watch(Duration duration, bool records) {
  constexpr int kGaps = 3;
  const auto attempt = [this](const auto& step) {
    try {
      step();
      return true;
    } catch (const Error& error) {
      tell_user(std::string("the code that allocates is not shown, because ") + error.what());
      lacks_origins = true;
      return false;
    }
  };
  records = records && !choice_.force && attempt([&] {
              Target target(target_.pid);
              prepare_to_record(target, options_for_origins(duration), choice_.agent_library);
              // libunwind opens a pipe at its first use, and keeps it.
              if (series.all().size() == 1)
                dump_by_agent(target, "", DumpDetail::Stacks, std::chrono::seconds(2));
            });
  if (records && series.all().size() == 1) {
    series = {};
    take_reading();
  }
  const Clock::time_point start = Clock::now();
  std::future<std::vector<LeakOrigin>> origins;
  if (records) origins = std::async(record_origins, target_.pid, choice_, duration);
  for (int gap = 1; gap <= kGaps; ++gap) {
    std::this_thread::sleep_until(start + duration * gap / kGaps);
    if (gap == kGaps && records) origins.wait();
    take_reading();
  }
  series.origins_span_ns = duration.count();
  if (records) attempt([&] { series.last().origins = origins.get(); });
}

bool MemoryWatch::is_suspect(const DumpSeries* dumps) {
  series.assumes_growth = true;
  const Findings findings = apply_rules({.dumps = dumps, .memory = &series});
  series.assumes_growth = false;
  return has_finding<DescriptorLeak, ThreadLeak, DirectBufferLeak, NativeLeak>(findings);
}

bool MemoryWatch::wants_origins(const DumpSeries* dumps) const {
  const auto grows = [this](std::int64_t MemoryReport::*figure) {
    return series.last().*figure > series.all()[0].*figure;
  };
  const Findings findings = apply_rules({.dumps = dumps, .memory = &series});
  return (has_finding<DescriptorLeak>(findings) && grows(&MemoryReport::descriptors)) ||
         (has_finding<ThreadLeak>(findings) && grows(&MemoryReport::threads)) ||
         (has_finding<DirectBufferLeak, NativeLeak>(findings) && grows(&MemoryReport::resident_bytes)) ||
         (series.is_large(series.last().part(MemoryPart::Name::MallocUsed).bytes) &&
          std::ranges::any_of(series.all(), [this](const MemoryReport& then) {
            return std::abs(series.last().malloc_used_reserved - then.malloc_used_reserved) >= 256 << 10;
          }));
}

bool MemoryWatch::wants_heap(const DumpSeries& dumps) const {
  return ThreadLeak::wants_heap(dumps, series) && series.last().heap_used <= kMaxHeap &&
         !has_finding<ThreadLeak>(apply_rules({.dumps = &dumps, .memory = &series}));
}

std::string MemoryWatch::class_to_search(const DumpSeries* dumps) const {
  const Findings findings = apply_rules({.dumps = dumps, .memory = &series});
  for (const Finding& finding : findings.all) {
    if (const auto* leak = finding.as<ClassLeak>(); leak != nullptr && leak->loaders.count > 1)
      return leak->loaders.name;
  }
  const auto is_large = [this](MemoryPart::Name part) {
    return series.is_large(series.last().part(part).bytes);
  };
  if (has_finding<DirectBufferLeak>(findings) || is_large(MemoryPart::Name::Direct))
    return std::string(kBufferClasses);
  return is_large(MemoryPart::Name::MallocUsed) ? std::string(kZlibClasses) : "";
}

void MemoryWatch::find_holders(const DumpSeries* dumps, Duration max_pause) {
  const std::string wanted = class_to_search(dumps);
  if (wanted.empty() || series.last().heap_used > kMaxHeap) return;
  try {
    HeapReport heap =
        read_live_heap(target_, {.class_name = wanted}, {max_pause, !choice_.force, choice_.agent_library},
                       [](std::uint64_t /*objects*/) {});
    series.paths = std::move(heap.paths);
    series.soft_loaders = heap.soft_loaders;
    series.searched_class = wanted;
  } catch (const Error& error) {
    tell_user(error.what());
  }
}

}  // namespace jstk
