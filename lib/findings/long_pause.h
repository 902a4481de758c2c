// The JVM stops all threads for long, or for a good part of the time. A pause that the program asks for
// counts sooner, since it is easy to avoid. So do short ones, if the collector never rests between them.
#pragma once

#include "evidence/evidence.h"
#include "findings/finding.h"
#include "findings/slowdown.h"
#include "libraries/frame_roles.h"

namespace jstk {

struct LongPause {
  static constexpr const char* kKind = "long_pause";
  static constexpr std::array kNeeds = {Need::Window};
  static constexpr bool kIsOptional = true;

  const Cause* cause = nullptr;
  const Cost* cost = nullptr;
  // The code that has caused most of them, or has kept the JVM from stopping. Null if unknown.
  const Cause* caller = nullptr;
  // The collector's CPU time. Zero unless that is the trouble, and not the pauses.
  std::int64_t collector_ns = 0;

  static void find(const Evidence& evidence, Findings& findings) {
    const TimeCosts& times = *evidence.times;
    for (const auto& [cause, cost] : times.all) {
      if (cause.kind != Cause::Kind::Pause) continue;
      const bool is_asked_for = cause.subject == "System.gc()" || cause.means == "reach";
      const bool is_long = std::ranges::any_of(cost.spells, [&](const Spell& spell) {
        return spell.length_ns >= (is_asked_for ? 20000000 : 200000000);
      });
      const bool is_told = std::ranges::any_of(findings.all, [&cause = cause](const Finding& other) {
        return other.as<Slowdown>() != nullptr && other.as<Slowdown>()->cause == &cause;
      });
      if (is_told || (!is_long && cost.ns < times.span_ns() / 10)) continue;
      LongPause pause{&cause, &cost};
      double most = 0;
      for (const auto& [other, theirs] : times.all) {
        const double weight =
            static_cast<double>(theirs.ns) *
            (cause.means == "reach" ? (other.kind == Cause::Kind::Lagging ? 1 : 0)
                                    : (other.means == "pause" ? theirs.share_ending_with(cost) : 0));
        if (weight <= most) continue;
        most = weight;
        pause.caller = &other;
      }
      findings.add(pause, {.is_proven = true});
    }
    find_busy_collector(times, findings);
  }

 private:
  // One cycle on a large heap may take seconds, so there must be many. Any other finding, such as a full
  // heap, tells more.
  static void find_busy_collector(const TimeCosts& times, Findings& findings) {
    LongPause most;
    for (const auto& [cause, cost] : times.all) {
      if (cause.kind == Cause::Kind::Cpu && cause.place == kCollectorPlace) most.collector_ns += cost.ns;
      if (cause.kind != Cause::Kind::Pause || cause.means != "gc") continue;
      if (most.cost != nullptr && most.cost->count() >= cost.count()) continue;
      most.cause = &cause;
      most.cost = &cost;
    }
    const bool is_frequent = most.cost != nullptr &&
                             most.cost->count() >= std::max<std::int64_t>(times.span_ns() / 1000000000, 10);
    const bool is_busy =
        most.collector_ns >= std::max(times.span_ns() / 4, times.total_ns(Cause::Kind::Cpu) / 3 * 2);
    if (is_frequent && is_busy && findings.all.empty()) findings.add(most, {.is_proven = true});
  }
};

}  // namespace jstk
