// Threads keep running in one loop, and show no sign of progress. Those at one place make one finding.
#pragma once

#include <algorithm>
#include <map>
#include <optional>

#include "findings/finding.h"
#include "findings/safepoint_stall.h"
#include "findings/stalled_allocation.h"
#include "libraries/frame_roles.h"

namespace jstk {

struct Spinning {
  static constexpr const char* kKind = "spinning";
  static constexpr std::array kNeeds = {Need::FourDumps, Need::OwnDumps};

  // Of all of them together.
  double cpu_share = 0;
  // The method that has the loop, or the application's that calls it.
  std::string method;

  static void find(const Evidence& evidence, Findings& findings) {
    const DumpSeries& dumps = *evidence.dumps;
    const std::vector<bool> named = findings.named_by<SafepointStall>(dumps);
    const std::vector<bool> stalled = findings.named_by<StalledAllocation>(dumps);
    std::map<std::string, Finding> groups;
    for (std::uint32_t i = 0; i < dumps.thread_count(); ++i) {
      if (!is_running(dumps.thread(i)) || named[i] || stalled[i] || dumps.thread(i).carried_id != 0) continue;
      const std::optional<Loop> loop = loop_of(evidence, i);
      if (!loop) continue;
      Finding& group = groups[loop->method];
      group.lasted_ns = group.culprits.empty() ? loop->lasted_ns : std::min(group.lasted_ns, loop->lasted_ns);
      group.culprits.push_back(i);
    }
    for (auto& [method, group] : groups) {
      Spinning spinning{.method = method};
      for (const std::uint32_t i : group.culprits) spinning.cpu_share += dumps.cpu_share(i);
      group.blocked = evidence.stalls().behind(group.culprits);
      findings.add(spinning, std::move(group));
    }
  }

 private:
  struct Loop {
    std::string method;
    std::int64_t lasted_ns;
  };

  // What the loop calls comes and goes, though it may be the application's code.
  static std::string method_around(const Dump& dump, const ThreadDump& thread, std::size_t loop) {
    const std::vector<std::size_t> telling = telling_frames(dump, thread);
    const auto own = std::ranges::find_if(telling, [&](std::size_t at) {
      return at >= loop && dump.frames[thread.frames[at]].kind == Frame::Kind::Java;
    });
    const Frame& frame = dump.frames[thread.frames[own == telling.end() ? loop : *own]];
    return frame.class_name + "." + frame.name;
  }

  // It keeps asking for something that is not there.
  static bool waits_busily(const DumpSeries& dumps, std::size_t i) {
    const auto is_asking = [&](const ThreadDump& /*thread*/, const StackSummary& stack) {
      return stack.wait != MethodRole::None;
    };
    return dumps.count_readings(i, is_asking) + 1 >= dumps.all().size();
  }

  // A read at the end of its stream goes through many methods, and none of that is work.
  static bool mostly_reads(const DumpSeries& dumps, std::size_t i) {
    const auto is_reading = [&](const ThreadDump& /*thread*/, const StackSummary& stack) {
      return stack.wait == MethodRole::Reads;
    };
    return dumps.count_readings(i, is_reading) * 2 >= dumps.all().size();
  }

  static std::optional<Loop> loop_of(const Evidence& evidence, std::size_t i) {
    // Real work goes in and out of many methods.
    constexpr std::size_t kMaxMovingFrames = 5;
    const DumpSeries& dumps = *evidence.dumps;
    const ThreadProgress& progress = dumps.progress().of(i);
    const StackSummary& stack = dumps.stack(i);
    const std::int64_t busy_us =
        std::max({progress.running_since_us, progress.same_task_since_us, progress.no_io_since_us});
    const std::int64_t barren_us = std::max(busy_us, progress.no_allocation_since_us);
    // Only then have the frames of one piece of work stayed as long as those of the loop around it.
    const bool has_run_throughout =
        progress.running_since_us <= dumps.all()[dumps.all().size() - DumpSeries::kUsualLength].dump.time_us;
    const bool has_rested =
        evidence.activities != nullptr && evidence.activities->last_rest_us(dumps.thread(i)) > busy_us;
    if (dumps.ns_since(busy_us) < evidence.least_ns || !has_run_throughout || has_rested ||
        (stack.own_frames == 0 && !stack.is_in_request && !stack.is_in_task && !stack.is_event_loop))
      return std::nullopt;

    // Outwards, to the first frame that has stayed and that is in a loop.
    std::size_t level = progress.levels.size();
    std::size_t moving = 0;
    std::optional<Loop> found;
    for (std::size_t at = 0; at < dumps.thread(i).frames.size(); ++at) {
      const Frame& frame = dumps.dump().frames[dumps.thread(i).frames[at]];
      if (frame.kind != Frame::Kind::Java) continue;
      const ThreadProgress::Level& stay = progress.levels[--level];
      if (dumps.ns_since(stay.since_us) < evidence.least_ns || stay.dumps < DumpSeries::kUsualLength) {
        // Whether the last reading falls into a read or between two is chance.
        if (stack.wait != MethodRole::Reads || role_of(frame) < FrameRole::Jdk) ++moving;
        continue;
      }
      const CallSite::Loop kind =
          frame.site ? frame.site->innermost
                     : (frame.mode == "native" ? CallSite::Loop::None : CallSite::Loop::Service);
      if (kind == CallSite::Loop::None && !stack.is_matching) continue;
      const bool only_asks = waits_busily(dumps, i);
      found = {method_around(dumps.dump(), dumps.thread(i), at),
               dumps.ns_since(std::max(stay.since_us, only_asks ? busy_us : barren_us))};
      const bool moves_much = moving > kMaxMovingFrames && !mostly_reads(dumps, i);
      const bool is_work =
          !stack.is_matching && !only_asks && (kind == CallSite::Loop::Counted || moves_much);
      return is_work || found->lasted_ns < evidence.least_ns ? std::nullopt : found;
    }
    return std::nullopt;
  }
};

}  // namespace jstk
