// Of waits and pauses over time.
#pragma once

#include <fmt/format.h>

#include "base/text.h"
#include "evidence/attribution.h"
#include "findings/findings.h"
#include "libraries/fork_join.h"
#include "wording/excerpts.h"
#include "wording/heap_phrases.h"
#include "wording/phrases.h"
#include "wording/time_phrases.h"
#include "wording/units.h"
#include "wording/words.h"

namespace jstk {

inline constexpr const char* kAdviceForFullPool =
    "Give the pool more workers, or that work a pool of its own. A pool grows beyond its core size only when "
    "its queue is full, so never with an unbounded one";

inline constexpr const char* kAdviceForForkJoin =
    "Such a pool has a worker for each processor, and parallel streams and CompletableFuture share the "
    "common one. Give work that blocks an executor of its own";

inline std::string doing_text(const Activity& activity) {
  return activity_text(activity.reading->dump, activity.example()) +
         (activity.place.empty() ? "" : " in " + activity.place);
}

inline void add_holder(Words& words, const Activity* holder, const std::string& who) {
  if (holder == nullptr) return;
  words.summary += ". " + who + " mostly " + doing_text(*holder);
  words.places->insert(words.places->begin(), holder->place);
  words.excerpts.insert(words.excerpts.begin(), excerpt_of(holder->reading->dump, holder->example()));
}

// Returns false unless they wait to borrow from a pool that jstk can read.
inline bool add_lender(Words& words, const Activity& waiters) {
  const Dump& dump = waiters.reading->dump;
  const auto lender = std::ranges::find_if(dump.connection_pools, [&](const ConnectionPool& pool) {
    return std::ranges::count(pool.waiters, waiters.example().id) != 0;
  });
  if (lender == dump.connection_pools.end()) return false;
  words.summary += ". That is " + lender->name + ", with " + std::to_string(lender->lent) +
                   (lender->limit == 0 ? "" : " of " + std::to_string(lender->limit)) + " lent";
  words.advice = "Give connections back before other slow work, or raise that limit of the pool";
  add_holder(words, most_seen(waiters.holders), "A thread that has one");
  return true;
}

// Such as "com.shop.Search.rank waited 400 ms for 10.0.0.7:80".
inline std::string spell_text(const Cause& cause, std::int64_t length_ns) {
  const std::string length = long_duration_text(length_ns);
  if (cause.kind == Cause::Kind::Cpu) return cause.place + " ran for " + length + " without a break";
  if (cause.means == "task")
    return "tasks from " + cause.place + " waited " + length + " for " + cause.subject;
  return cause.place + (cause.caller.empty() ? "" : ", called by " + cause.caller + ",") +
         (cause.means == "sleep" ? " slept for " + length : " waited " + length + " for " + cause.subject);
}

inline std::string advice_for_cause(const Cause& cause) {
  if (cause.kind == Cause::Kind::Cpu)
    return "See what makes that work large. 'jstk record PID --cpu' shows its stacks";
  if (cause.kind == Cause::Kind::Pause)
    return "'jstk record PID --alloc' shows who allocates, and 'jstk heap PID' what stays";
  if (cause.means == "sleep")
    return "Look for a retry, a back-off or a limit on the rate, and for what sets it off";
  if (cause.means == "pool" || cause.means == "task")
    return "See what keeps the pool's members for so long, or make the pool larger";
  if (cause.means == "lock") return "'jstk record PID --lock' shows what the owner does meanwhile";
  if (cause.means == "file") return "See why the disk is slow, or do that away from the requests";
  return cause.waits_inside()
             ? "See what the thread that ends this wait is doing, and whether its pool has a queue"
             : "Find why the other side is slow, and give that call a time limit";
}

inline Words words_for(const Reconnecting& found, const Finding& /*finding*/, const Evidence& evidence) {
  const std::int64_t count = found.cost->count();
  return {"Reconnecting",
          found.cause->place + " waited for a new connection " + how_often_text(count) + " in " +
              long_duration_text(evidence.times->span_ns()) + ", for " +
              duration_text(found.cost->ns / count) + " each" + caller_text(*found.cause, *found.cost),
          "Keep connections and use them again. If there is a pool, raise the number that may stay idle "
          "(maxIdle), and see what closes them",
          {{found.cause->place}}};
}

inline Words words_for_full_pool(const std::string& name, const PoolLoad& load, const Activity* work) {
  Words words{
      "Bottleneck",
      "Up to " + count_text(std::ranges::max(load.queued), load.is_scheduler ? "virtual thread" : "task") +
          " waited for the " +
          (load.is_scheduler
               ? count_text(load.workers, "carrier")
               : count_text(load.workers, "worker") + " of the pool " +
                     (name.find('*') == std::string::npos && load.is_fork_join ? pool_of(name) : name)) +
          ", " +
          share_text(std::ssize(load.queued) - std::ranges::count(load.queued, 0), std::ssize(load.queued)) +
          " of the time",
      load.is_scheduler ? "A virtual thread keeps its carrier while it computes or is pinned. Give that work "
                          "platform threads of its own"
                        : kAdviceForFullPool,
      std::vector<std::string>()};
  if (load.has_overdue)
    words.advice =
        "Scheduled tasks start late meanwhile. Give the pool more workers, or that task a pool of its own";
  if (load.is_fork_join && !load.is_scheduler) words.advice = kAdviceForForkJoin;
  add_holder(words, work, load.is_scheduler ? "What they carry" : "A worker");
  return words;
}

// A monitor may be taken deep inside a library.
inline std::string library_place_text(const Dump& dump, const ThreadDump& waiter, const std::string& place) {
  const auto top = std::ranges::find(waiter.frames, Frame::Kind::Java,
                                     [&](std::uint32_t i) { return dump.frames[i].kind; });
  if (waiter.state != "BLOCKED" || top == waiter.frames.end()) return "";
  const std::string name = dump.frames[*top].class_name + "." + dump.frames[*top].name;
  return name == place ? "" : ", in " + name;
}

inline Words words_for(const Bottleneck& found, const Finding& /*finding*/, const Evidence& evidence) {
  if (found.pool != nullptr) return words_for_full_pool(found.pool->first, found.pool->second, found.holder);
  const Activity& waiters = *found.waiters;
  const Dump& dump = waiters.reading->dump;
  const ThreadDump& waiter = waiters.example();
  Words words{
      "Bottleneck",
      fmt::format("On average {:.1f} of {} threads stand in line{}: each {}",
                  static_cast<double>(waiters.sightings) / static_cast<double>(evidence.activities->dumps),
                  waiters.threads.size(), waiters.place.empty() ? "" : " in " + waiters.place,
                  activity_text(dump, waiter)) +
          library_place_text(dump, waiter, waiters.place),
      "Make that work shorter, or do it outside what the others wait for",
      {{waiters.place}}};
  words.excerpts = {excerpt_of(dump, waiter)};
  if (add_lender(words, waiters)) return words;
  if (waiter.wait && !waiter.wait->queued_in.empty()) {
    words.advice = is_fork_join_pool(waiter.wait->queued_in) ? kAdviceForForkJoin : kAdviceForFullPool;
    add_holder(words, found.holder, "A worker");
  } else {
    add_holder(words, found.holder, "The thread that holds them up");
  }
  return words;
}

inline Words words_for(const Spike& spike, const Finding& /*finding*/, const Evidence& evidence) {
  const Cost& cost = *spike.cost;
  Words words{"Spike",
              spell_text(*spike.cause, cost.usual_length_ns()) + ", " + how_often_text(cost.long_count) +
                  through_text(cost),
              advice_for_cause(*spike.cause),
              {{spike.cause->place}}};
  if (!cost.serves || cost.is_event_loop) {
    words.summary += ", on the thread \"" + cost.thread + (cost.has_other_threads ? "\" and others" : "\"");
  }
  const std::string runner = Cost::usual_of(cost.callers_of_runs);
  words.summary += runner.empty() ? caller_text(*spike.cause, cost) : ". Its caller is " + runner;
  if (cost.is_event_loop) {
    words.summary +=
        ". That thread serves other work in turn, as an event loop or a timer does, so all of that waits too";
    words.advice = "Hand that work to another pool";
  }
  if (evidence.activities != nullptr && spike.cause->waits_inside()) {
    const auto same = std::ranges::find_if(evidence.activities->all, [&](const auto& seen) {
      return seen.second.place == spike.cause->place && !seen.second.holders.empty();
    });
    if (same != evidence.activities->all.end() && !add_lender(words, same->second))
      add_holder(words, most_seen(same->second.holders), "The thread that it waits for");
  }
  for (const auto& [cause, theirs] :
       std::span(spike.followers).first(std::min<std::size_t>(spike.followers.size(), 2))) {
    words.summary += ". Meanwhile " + spell_text(*cause, theirs->usual_length_ns()) + ", " +
                     how_often_text(theirs->long_count) + caller_text(*cause, *theirs);
    if (std::ranges::count(*words.places, cause->place) == 0) words.places->push_back(cause->place);
    if (cause->means == "lock")
      words.advice =
          "Do that work in the background or outside the lock, so that others need not wait for it";
    else if (cause->may_poll())
      words.advice =
          "See what that work holds meanwhile, such as a transaction or a file lock, and give it "
          "back sooner";
    else if (cause->means == "future")
      words.advice =
          "Do that work in the background or ahead of time, so that others need not wait for its result";
  }
  return words;
}

// It is the likeliest to allocate much.
inline void add_busiest_code(Words& words, const TimeCosts& times) {
  const auto own_ns = [](const auto& each) {
    return each.first.kind == Cause::Kind::Cpu && !each.first.place.starts_with('[') ? each.second.ns : 0;
  };
  const auto busiest = std::ranges::max_element(times.all, {}, own_ns);
  if (own_ns(*busiest) > times.span_ns() / 50)
    words.summary +=
        ". Between the pauses, the busiest code is " + busiest->first.place + through_text(busiest->second);
}

inline void add_small_young_generation(Words& words, const Cost& collections, const Evidence& evidence) {
  if (evidence.dumps == nullptr || evidence.dumps->all().empty() || collections.count() < 20) return;
  const Health& health = evidence.dumps->dump().health;
  const std::int64_t freed = collections.freed_bytes / collections.count();
  if (freed == 0 || freed > health.heap_max / 20) return;
  words.summary += ". Each frees only " + size_text(freed) + " of a heap of " + size_text(health.heap_max);
  const std::string flag =
      flag_among(evidence, {"-Xmn", "-XX:MaxNewSize=", "-XX:NewRatio=", "-XX:MaxGCPauseMillis="});
  words.advice = flag.empty() ? "The young generation is small, or the heap is full. Raise -Xms, and see "
                                "what stays with 'jstk heap PID'"
                              : "The young generation is small, and " + flag +
                                    " sets its size. Raise that, or leave it out";
}

// A thread that asks for a safepoint's operation waits for the JVM's own thread to do it.
inline const Activity* asker_of_operation(const Activities& seen) {
  std::map<const Activity*, std::size_t> askers;
  for (const auto& [key, activity] : seen.all) {
    const auto asks = [&activity = activity](std::uint32_t frame) {
      return activity.reading->dump.frames[frame].name.starts_with("VMThread::");
    };
    if (std::ranges::any_of(activity.example().frames, asks)) askers[&activity] = activity.sightings;
  }
  return most_seen(askers);
}

inline Words words_for(const LongPause& pause, const Finding& /*finding*/, const Evidence& evidence) {
  const Cost& cost = *pause.cost;
  const std::string& why = pause.cause->subject;
  const std::string caller = pause.caller == nullptr ? "" : pause.caller->place;
  const std::int64_t count = cost.count();
  const std::int64_t longest =
      cost.spells.empty() ? 0 : std::ranges::max(cost.spells, {}, &Spell::length_ns).length_ns;
  Words words{
      longest < 50000000 && cost.ns >= evidence.times->span_ns() / 20 ? "Frequent pauses" : "Long pause",
      "The JVM stood still " + how_often_text(count) +
          (pause.cause->means == "reach"
               ? " while it waited for a thread to stop"
               : (pause.cause->means == "gc" && why != "System.gc()" ? " to collect garbage (" + why + ")"
                                                                     : " for " + why)) +
          (longest == 0 ? "" : ", for up to " + duration_text(longest)) + ". That is " +
          share_text(cost.ns, evidence.times->span_ns()) + " of the time",
      advice_for_cause(*pause.cause), std::vector<std::string>()};
  if (pause.collector_ns > 0) {
    words.title = "Busy collector";
    words.summary += ", and the collector's threads use " +
                     processors_text(pause.collector_ns, evidence.times->span_ns()) + " of a processor";
  }
  const bool is_humongous = why.find("Humongous") != std::string::npos;
  if (!caller.empty() && (pause.cause->means == "reach" || is_humongous || why == "System.gc()" ||
                          why.starts_with("Metadata"))) {
    words.summary +=
        pause.cause->means == "reach" ? ". That thread was in " + caller : ". It is caused by " + caller;
    words.places->push_back(caller);
  }
  if (words.places->empty() && pause.cause->means == "gc") {
    if (!is_humongous) add_small_young_generation(words, cost, evidence);
    add_busiest_code(words, *evidence.times);
  }
  if (why == "System.gc()") words.advice = "Remove that call, or set -XX:+ExplicitGCInvokesConcurrent";
  if (is_humongous) words.advice = "Allocate smaller arrays, use them again, or raise -XX:G1HeapRegionSize";
  if (pause.cause->means == "reach")
    words.advice = "Split that loop or that copy into smaller steps, or set -XX:+UseCountedLoopSafepoints";
  if (pause.cause->means == "operation") {
    const Activity* asker =
        evidence.activities == nullptr ? nullptr : asker_of_operation(*evidence.activities);
    words.advice = asker == nullptr ? "See which tool or code asks the JVM for that"
                                    : "Ask for that less often, or for less at a time";
    add_holder(words, asker, "The thread that asks for it");
  }
  if (cost.measured_ns > cost.ns / 2 && cost.cpu_ns < cost.measured_ns / 3) {
    words.summary +=
        ". The collector ran for only " + share_text(cost.cpu_ns, cost.measured_ns) + " of that" +
        (cost.major_faults > 100 ? ", and fetched " + grouped_text(cost.major_faults) + " pages from the disk"
                                 : "");
    words.advice = cost.major_faults > 100
                       ? "Keep the heap out of swap"
                       : "Look for a CPU quota, a busy machine, or a GC log on a slow disk";
  }
  return words;
}

inline Words words_for(const BusyDisk& busy, const Finding& /*finding*/, const Evidence& evidence) {
  const Activity& waits = *busy.activity;
  const std::optional<Io>& io = waits.example().io;
  const std::size_t dumps = evidence.activities->dumps;
  Words words{
      "Busy disk",
      waits.place + " waits for the disk " +
          share_text(static_cast<std::int64_t>(std::min(busy.sightings, dumps)),
                     static_cast<std::int64_t>(dumps)) +
          " of the time, mostly " +
          (io ? "to " + io->action + " " + (io->target.empty() ? "a file" : io->target)
              : "in the system call " + waits.example().system_call),
      io && io->action == "read"
          ? "Keep that data in memory, or read it in larger pieces"
          : "Write more between two syncs, as in one transaction for many rows, or do that in the background",
      {{waits.place}}};
  words.excerpts = {excerpt_of(waits.reading->dump, waits.example())};
  return words;
}

inline Words words_for(const Slowdown& slow, const Finding& /*finding*/, const Evidence& /*evidence*/) {
  const Cause& cause = *slow.cause;
  const std::int64_t span_ns = (slow.stretch.to_us - slow.stretch.from_us) * 1000;
  const std::string calm =
      ", against " + processors_text(slow.calm_ns, TimeCosts::kSlotUs * 1000) + " in calm times";
  const std::int64_t length_ns = slow.stretch.ns / std::max<std::int64_t>(slow.stretch.count, 1);
  Words words{"Slowdown",
              "",
              cause.kind == Cause::Kind::Wait && !cause.waits_inside()
                  ? advice_for_cause(cause)
                  : "'jstk report' with --from and --to shows the stacks of that time",
              {{cause.place}}};
  if (cause.kind == Cause::Kind::Pause) {
    words.summary = "The JVM stood still for " + cause.subject + " " + share_text(slow.stretch.ns, span_ns) +
                    " of the time" + calm;
    words.places->clear();
  } else if (cause.kind == Cause::Kind::Cpu) {
    words.summary = cause.place + " used " + processors_text(slow.stretch.ns, span_ns) + " of a processor" +
                    through_text(*slow.cost) + calm;
  } else {
    words.summary = spell_text(cause, length_ns) + ", " +
                    how_often_text(std::max<std::int64_t>(slow.stretch.count, 1)) + through_text(*slow.cost) +
                    (slow.calm_length_ns == 0 ? ". In calm times it seldom waits"
                                              : ". That is " + grouped_text(length_ns / slow.calm_length_ns) +
                                                    " times as long as in calm times");
  }
  for (const Cause* follower :
       std::span(slow.followers).first(std::min<std::size_t>(slow.followers.size(), 2))) {
    words.summary += ". Meanwhile " + follower->place + " waited for " + follower->subject;
    if (follower->means == "pool" && cause.means == "sleep")
      words.advice =
          "See whether that code keeps a connection, or another member of that pool, while it sleeps";
  }
  if (slow.other_times != 0)
    words.summary += ". The same happened " + grouped_text(slow.other_times) + " more times";
  return words;
}

}  // namespace jstk
