// The main thread took a second or more to get the program going. In a long recording that is of no interest.
#pragma once

#include <algorithm>
#include <map>

#include "findings/finding.h"

namespace jstk {

struct SlowStart {
  static constexpr const char* kKind = "slow_start";
  static constexpr std::array kNeeds = {Need::Life};
  static constexpr bool kIsOptional = true;

  // The sums of those that are alike, the longest first.
  std::vector<StartupStep> steps;
  std::int64_t total_ns = 0;
  std::int64_t boot_ns = 0;
  std::int64_t compiling_ns = 0;

  static void find(const Evidence& evidence, Findings& findings) {
    constexpr std::int64_t kLeastNs = 1000000000;
    constexpr std::int64_t kLongestRecordingUs = 900000000;
    const JvmLife& life = *evidence.life;
    const std::span<const StartupStep> steps = steps_to_steady_state(life);
    if (steps.empty() || life.last_us - life.start_us > kLongestRecordingUs) return;
    SlowStart start{
        .boot_ns = std::clamp<std::int64_t>(steps[0].time_us - life.start_us, 0, kLongestRecordingUs) * 1000};
    std::map<std::tuple<StartupStep::Kind, std::string, std::string>, StartupStep> sums;
    std::int64_t own_ns = 0;
    std::int64_t resting_ns = 0;
    for (const StartupStep& step : steps) {
      const auto [sum, is_new] = sums.try_emplace({step.kind, step.name, step.subject}, step);
      if (!is_new) sum->second.extend(step);
      start.total_ns += step.duration_ns;
      resting_ns += is_rest(step) ? step.duration_ns : 0;
      // A busy machine is not the program's fault, but a quota may be.
      own_ns += step.duration_ns - (step.cpu_quota == 0 ? step.runnable_ns : step.runnable_ns / 2);
    }
    if (own_ns < kLeastNs) return;
    start.total_ns += start.boot_ns;
    for (const auto& [what, sum] : sums) start.steps.push_back(sum);
    std::ranges::stable_sort(start.steps, std::greater(), &StartupStep::duration_ns);
    for (const auto& [time_us, ns] : life.compiling)
      start.compiling_ns += time_us < steps.back().end_us() ? ns : 0;
    // While the main thread rested, the program may have been up already.
    findings.add(start, {.is_proven = resting_ns < start.total_ns / 2,
                         .from_us = life.start_us,
                         .to_us = steps.back().end_us()});
  }
};

}  // namespace jstk
