// Of pools of threads, carriers and connections.
#pragma once

#include "findings/empty_connection_pool.h"
#include "findings/pinned_carriers.h"
#include "findings/starved_pool.h"
#include "wording/stall_phrases.h"
#include "wording/stall_words.h"
#include "wording/words.h"

namespace jstk {

inline Words words_for(const EmptyConnectionPool& empty, const Finding& finding, const Evidence& evidence) {
  const Dump& dump = evidence.dumps->dump();
  const ConnectionPool& pool = empty.pool;
  const std::size_t waiters = empty.is_read ? pool.waiters.size() : count_of(dump, finding.blocked);
  std::string summary =
      count_text(waiters, "thread") + (waiters == 1 ? " waits" : " wait") + " to borrow from " + pool.name +
      ", " +
      (empty.is_read ? std::to_string(pool.lent) +
                           (pool.limit == 0 ? "" : " of " + std::to_string(pool.limit)) + " lent"
                     : "which has nothing left");
  if (empty.is_read && pool.lent < pool.limit)
    return {"Exhausted", summary + ". It gets no new connection",
            "Find why the database does not take new connections"};
  const auto nested = std::ranges::count_if(
      pool.holders, [&](std::int64_t id) { return std::ranges::count(pool.waiters, id) != 0; });
  if (nested > 0)
    return {"Exhausted",
            summary + ". " + std::to_string(nested) + " of those threads already " +
                (nested == 1 ? "has" : "have") + " one",
            "A thread that takes a second connection while it has one can deadlock the pool. Use the first, "
            "or close it before"};
  if (finding.culprits.empty())
    return {"Exhausted",
            summary + (empty.is_read ? ". No other thread is using a connection"
                                     : ". No other thread is using a connection, so either they have leaked, "
                                       "or the waiting threads have them"),
            "Look for a path, such as an exception, that does not close its connection, and for code that "
            "takes a second while it has one"};
  return {"Exhausted",
          summary + ". What it has lent may be with " + names_text(dump, finding.culprits) + ". " +
              usual_activity_text(dump, finding.culprits),
          "Find why they keep their connections so long, or make the pool larger"};
}

inline Words words_for(const PinnedCarriers& pinned, const Finding& finding, const Evidence& evidence) {
  const Dump& dump = evidence.dumps->dump();
  const std::int64_t queued = dump.pools[pinned.pool].queued;
  return {"Pinned carriers",
          "Every carrier is held by a virtual thread that is blocked and cannot unmount, while " +
              count_text(queued, "other") + (queued == 1 ? " waits. " : " wait. ") +
              usual_activity_text(dump, finding.culprits),
          "Do not block inside native calls or static initializers, nor before JDK 24 inside synchronized. "
          "Until then, raise -Djdk.virtualThreadScheduler.parallelism"};
}

inline const char* advice_for_workers(const DumpSeries& dumps, const Pool& pool, const Finding& finding) {
  const auto any = [&](const auto& test) {
    return std::any_of(finding.culprits.begin(), finding.culprits.end(), test);
  };
  if (finding.is_proven || any([&](std::size_t i) {
        const Wait wait = dumps.thread(i).wait.value_or(Wait{});
        return wait.queued_in == pool.name || wait.known_to == pool.name;
      }))
    return "A task must not wait for another in its own pool. Give that one a pool of its own, or chain them";
  if (any([&](std::size_t i) { return !dumps.graph().blockers(i).empty(); }))
    return "They wait for other threads, so begin with the finding about those";
  const StackSummary& first = dumps.stack(finding.culprits[0]);
  if (first.is_idle()) return "Tasks that never end keep their workers. Give them threads of their own";
  if (first.waits_inside()) return advice_for_wait(first);
  if (any([&](std::size_t i) { return !is_timed(dumps.thread(i)); }))
    return "Find why what they wait for is slow, and give that wait a time limit";
  return "Find why what they wait for is slow. These waits have a time limit, which may be too long";
}

inline Words words_for(const StarvedPool& starved, const Finding& finding, const Evidence& evidence) {
  const Dump& dump = evidence.dumps->dump();
  const Pool& pool = dump.pools[starved.pool];
  const std::size_t workers = finding.culprits.size();
  return {"Starved pool",
          (workers == 1 ? "The only worker of the pool " + pool.name + " is"
                        : "All " + std::to_string(workers) + " workers of the pool " + pool.name + " are") +
              " stuck, while " + count_text(pool.queued, "task") +
              (pool.queued == 1 ? " waits. " : " wait. ") + usual_activity_text(dump, finding.culprits) +
              peer_text(finding.culprits[0], evidence),
          advice_for_workers(*evidence.dumps, pool, finding)};
}

}  // namespace jstk
