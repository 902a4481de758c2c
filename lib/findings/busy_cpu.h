// The JVM uses most of its processors, one method takes nearly half of one, or most of its work is needless.
#pragma once

#include "evidence/evidence.h"
#include "findings/deoptimizing.h"
#include "findings/finding.h"
#include "findings/spinning.h"
#include "findings/uncompiled.h"

namespace jstk {

struct BusyCpu {
  static constexpr const char* kKind = "busy_cpu";
  static constexpr std::array kNeeds = {Need::Window};
  static constexpr bool kIsOptional = true;

  // The heaviest first.
  std::vector<std::pair<const Cause*, const Cost*>> places;

  // On average, how many threads run or wait for a processor. Zero unless that is much more than they get.
  double demand = 0;
  // Null unless most of the time goes to that.
  const std::pair<const NeedlessWork, NeedlessCost>* needless = nullptr;

  static void find(const Evidence& evidence, Findings& findings) {
    const TimeCosts& times = *evidence.times;
    BusyCpu busy;
    // One piece of work may be spread over the methods that one method calls.
    std::map<std::string, std::int64_t> by_caller;
    std::int64_t java_ns = 0;
    for (const auto& [cause, cost] : times.all) {
      if (cause.kind != Cause::Kind::Cpu) continue;
      busy.places.emplace_back(&cause, &cost);
      if (cause.place.starts_with('[')) continue;
      java_ns += cost.ns;
      // A background job that rests between its runs keeps up, and keeps nobody waiting.
      if (cost.long_count >= 2 && cost.ns < times.span_ns() / 10 * 7 && times.has_patron(cost)) continue;
      by_caller[cause.place] += cost.ns;
      if (const std::string caller = cost.usual_caller(); !caller.empty()) by_caller[caller] += cost.ns;
    }
    std::ranges::stable_sort(busy.places, std::greater(), [](const auto& place) { return place.second->ns; });
    busy.places.resize(std::min<std::size_t>(busy.places.size(), 3));
    const auto span = static_cast<double>(times.span_ns());
    const bool is_full = times.processors > 0 && static_cast<double>(times.total_ns(Cause::Kind::Cpu)) >=
                                                     0.6 * times.processors * span;
    const bool is_told = std::ranges::any_of(findings.all, [](const Finding& other) {
      return other.as<Spinning>() != nullptr || other.as<Uncompiled>() != nullptr ||
             other.as<Deoptimizing>() != nullptr;
    });
    const bool has_hot_method = std::ranges::any_of(
        by_caller, [span](const auto& sum) { return static_cast<double>(sum.second) >= 0.45 * span; });
    if (evidence.has(Need::Activities)) busy.demand = evidence.activities->running_threads();
    // Other processes, or the JIT's threads, may leave it too little to reach those marks.
    const bool is_starved = busy.demand >= 0.7 && static_cast<double>(java_ns) < busy.demand * span * 0.7;
    if (!is_starved) busy.demand = 0;
    // A healthy program does such work only for a moment.
    for (const auto& each : times.needless) {
      if (each.second.ns >= std::max(java_ns / 2, times.span_ns() / 20) &&
          std::ssize(each.second.seconds) >= std::max<std::int64_t>(times.span_ns() / 1000000000, 5))
        busy.needless = &each;
    }
    const bool is_busy = is_full || has_hot_method || is_starved;
    if (!is_told && !busy.places.empty() && (is_busy || busy.needless != nullptr))
      findings.add(busy, {.is_proven = is_busy});
  }
};

}  // namespace jstk
