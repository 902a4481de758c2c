// Threads that have work wait, or run, for a tenth of a second and more at one place. A wait for another
// thread is told with the cause that it coincides with.
#pragma once

#include "evidence/evidence.h"
#include "findings/empty_connection_pool.h"
#include "findings/finding.h"
#include "findings/reconnecting.h"
#include "findings/slowdown.h"

namespace jstk {

struct Spike {
  static constexpr const char* kKind = "spike";
  static constexpr std::array kNeeds = {Need::Window};
  static constexpr bool kIsOptional = true;

  const Cause* cause = nullptr;
  const Cost* cost = nullptr;
  // The waits that it has held up.
  std::vector<std::pair<const Cause*, const Cost*>> followers;
  // It, or one of those, keeps a request or a task waiting.
  bool hurts = false;

  static void find(const Evidence& evidence, Findings& findings) {
    const TimeCosts& times = *evidence.times;
    constexpr std::int64_t kLeastNs = 1000000000;
    constexpr std::size_t kMostListed = 6;
    std::vector<Spike> found;
    for (const auto& [cause, cost] : times.all) {
      const bool is_told = std::ranges::any_of(findings.all, [&evidence, &cause = cause,
                                                              &cost = cost](const Finding& other) {
        return starves_in(cause, other, evidence) ||
               (other.as<Slowdown>() != nullptr && (other.as<Slowdown>()->cause == &cause ||
                                                    (cause.waits_inside() && lies_mostly_in(cost, other)))) ||
               (other.as<Reconnecting>() != nullptr && other.as<Reconnecting>()->cause == &cause);
      });
      // Steady work is no spike, and nobody waits for a thread that works in the background.
      const bool is_burst = cause.kind == Cause::Kind::Cpu && cost.serves && cost.long_count >= 2 &&
                            cost.ns < times.span_ns() / 10 * 7 &&
                            // Short tasks may come in a row, but then most of them do not.
                            cost.usual_length_ns() * cost.long_count >= cost.ns / 3;
      const bool is_wait = cause.kind == Cause::Kind::Wait && cause.means != "pause";
      // A pool whose tasks all take that long may be there for just that.
      const bool is_awaited =
          cost.is_in_request || cost.is_event_loop || is_stampede(cause, cost) ||
          (cost.serves && (!cost.is_steady() || cause.means == "lock" || cause.means == "pool"));
      if (!is_told && (is_burst || is_wait || cause.kind == Cause::Kind::Cpu) && !cost.spells.empty() &&
          !cause.place.starts_with('['))
        found.push_back({&cause,
                         &cost,
                         {},
                         is_burst || (is_wait && is_awaited &&
                                      (cost.long_count >= 2 || cost.usual_length_ns() >= kLeastNs))});
    }
    std::ranges::stable_sort(
        found, {}, [](const Spike& each) { return std::pair(each.cause->waits_inside(), -each.cost->ns); });
    for (Spike& each : found) each.hurts = each.hurts && !is_background_job(each, evidence);
    std::vector<Spike> leaders;
    for (const Spike& each : found) {
      const auto shares = [&](const Cost& other) {
        return each.cause->waits_inside() && each.cost->share_ending_with(other) >= 0.6;
      };
      const auto leads = [&](const Spike& other) {
        return (other.cost->serves || !other.cause->waits_inside()) && shares(*other.cost) &&
               other.cost->share_ending_with(*each.cost) >= 0.3;
      };
      // The clients of a lock's waiters finish with them too, but its owners take turns.
      auto leader = std::ranges::find_if(leaders, [&](const Spike& other) {
        return each.cause->means == "lock" && leads(other) && other.cost->takes_turns();
      });
      if (leader == leaders.end()) leader = std::ranges::find_if(leaders, leads);
      // A wait that a pause has made long is the pause's doing.
      const bool is_paused = std::ranges::any_of(times.all, [&](const auto& other) {
        return other.first.kind == Cause::Kind::Pause && each.cost->share_ending_with(other.second) >= 0.6 &&
               other.second.usual_length_ns() > each.cost->usual_length_ns() / 2;
      });
      if (is_paused) continue;
      // The event loop is the one that should not wait.
      if (leader == leaders.end() || each.cost->is_event_loop) {
        leaders.push_back(each);
      } else if (each.cost->serves || is_stampede(*each.cause, *each.cost)) {
        leader->followers.emplace_back(each.cause, each.cost);
        leader->hurts = leader->hurts || each.hurts;
      }
    }
    for (Spike& each : leaders) tell_with_its_obstacle(each, leaders, times);
    std::erase_if(leaders, [](const Spike& each) { return !each.hurts; });
    leaders.resize(std::min(leaders.size(), kMostListed));
    for (const Spike& each : leaders) findings.add(each, {});
  }

 private:
  // Threads that otherwise do short work all wait for one result at once. They serve somebody, in a pool or
  // not.
  static bool is_stampede(const Cause& cause, const Cost& cost) {
    return cause.means == "future" && cost.has_other_threads && !cost.is_of_main_thread &&
           !cost.is_steady() && cost.long_count >= 6 && !cost.takes_turns();
  }

  // A thread that polls has many short waits, and only the last ends with the work that is in its way.
  static void tell_with_its_obstacle(Spike& poller, std::vector<Spike>& all, const TimeCosts& times) {
    if (!poller.hurts || !poller.cause->may_poll() || poller.cost->is_event_loop) return;
    const auto obstacle = std::ranges::find_if(all, [&](const Spike& other) {
      const Cost& work = *other.cost;
      // A JFR file does not tell whether that is a client of this very JVM.
      if (other.cause->subject.starts_with("127.")) return false;
      // A request's long wait may have the same cause as the polling, but a long computation has its own.
      const bool is_apart = !work.serves || other.cause->kind == Cause::Kind::Cpu;
      // Work that goes on for most of the time coincides with anything.
      return is_apart && !other.cause->waits_inside() && work.long_count >= 3 &&
             work.ns < times.span_ns() / 3 && work.takes_turns() &&
             work.usual_length_ns() >= 2 * poller.cost->usual_length_ns() &&
             poller.cost->share_during(work) >= 0.85 && work.share_during(*poller.cost) >= 0.6;
    });
    if (obstacle == all.end()) return;
    obstacle->followers.emplace_back(poller.cause, poller.cost);
    obstacle->followers.insert(obstacle->followers.end(), poller.followers.begin(), poller.followers.end());
    obstacle->hurts = std::exchange(poller.hurts, false);
  }

  static bool starves_in(const Cause& cause, const Finding& other, const Evidence& evidence) {
    return cause.means == "pool" && other.as<EmptyConnectionPool>() != nullptr &&
           std::ranges::any_of(other.blocked, [&](std::uint32_t thread) {
             return place_of(evidence.dumps->dump(), evidence.dumps->thread(thread)) == cause.place;
           });
  }

  static bool lies_mostly_in(const Cost& cost, const Finding& stretch) {
    const auto is_inside = [&](const Spell& spell) {
      return spell.to_us() >= stretch.from_us && spell.from_us <= stretch.to_us;
    };
    return std::ranges::count_if(cost.spells, is_inside) * 10 >= std::ssize(cost.spells) * 8;
  }

  static bool never_rests(const DumpSeries& dumps, std::int64_t worker) {
    const auto is_full = [worker](const Pool& pool) {
      return !pool.is_scheduler && std::cmp_greater_equal(pool.busy, pool.workers.size()) &&
             std::ranges::count(pool.workers, worker) != 0;
    };
    const auto full = std::ranges::count_if(dumps.all(), [&](const DumpSeries::Reading& reading) {
      return std::ranges::any_of(reading.dump.pools, is_full);
    });
    return full * 4 >= std::ssize(dumps.all()) * 3;
  }

  // A pool's task that is meant to take long: its worker finishes no others, its pool never rests, or a
  // thread in the background does nothing but wait for it.
  static bool is_background_job(const Spike& spike, const Evidence& evidence) {
    const Cost& cost = *spike.cost;
    if (cost.is_in_request || cost.is_event_loop || spike.cause->waits_inside()) return false;
    if (evidence.times->has_patron(cost)) return true;
    if (spike.cause->kind != Cause::Kind::Cpu || !evidence.has(Need::TwoDumps)) return false;
    const DumpSeries& dumps = *evidence.dumps;
    for (std::size_t i = 0; i < dumps.thread_count(); ++i) {
      const ThreadDump* before =
          dumps.thread(i).name == cost.thread ? dumps.thread_in(dumps.all()[0], i) : nullptr;
      if (before == nullptr) continue;
      if (never_rests(dumps, dumps.thread(i).id)) return true;
      const std::int64_t finished = dumps.thread(i).completed_tasks - before->completed_tasks;
      return finished > 0 && finished <= 3 * (cost.long_count + 1);
    }
    return false;
  }
};

}  // namespace jstk
