#include "evidence/stalls.h"

#include <algorithm>
#include <set>

namespace jstk {
namespace {

constexpr std::int64_t kShortLimitNs = 30000000000;
// Enough to tell whether any of them gets on.
constexpr std::size_t kMaxCauses = 256;

}  // namespace

Stalls::Stalls(const DumpSeries& dumps, std::int64_t least_ns)
    : dumps_(dumps),
      least_ns_(least_ns),
      pools_(dumps.thread_count()),
      peers_(pools_.size()),
      causes_(pools_.size()),
      waiters_(pools_.size()),
      is_excused_(pools_.size()),
      is_stuck_(pools_.size()),
      serves_(dumps.dump().health.listeners > 0) {
  const std::uint32_t count = dumps.thread_count();
  for (const Pool& pool : dumps.dump().pools) {
    for (const std::int64_t id : pool.workers) {
      if (const auto worker = dumps.graph().find(id); worker && !pool.is_scheduler) pools_[*worker] = &pool;
    }
  }
  for (const Peer& peer : dumps.dump().peers) {
    if (const auto waiter = dumps.graph().find(peer.thread_id)) peers_[*waiter] = &peer;
  }
  for (std::uint32_t i = 0; i < count; ++i) waited_ns_.push_back(measure_wait(i));
  for (std::uint32_t i = 0; i < count; ++i) {
    const ThreadDump& thread = dumps.thread(i);
    has_worker_ = has_worker_ || is_working(i);
    const StackSummary& stack = dumps.stack(i);
    has_life_ =
        has_life_ || (stack.own_frames > 0 && (dumps.cpu_share(i) > 0 || stack.wait == MethodRole::Sleeps) &&
                      !(stack.is_main && stack.is_idle()) && thread.state != "BLOCKED");
    has_virtual_worker_ = has_virtual_worker_ || (thread.is_virtual && is_working(i));
    serves_ = serves_ ||
              (thread.io && thread.io->action == "accept" && dumps.stack(i).wait == MethodRole::AwaitsWork);
    if (has_stalled(i) && dumps.stack(i).is_in_request && stalled_requests_.size() < kMaxCauses)
      stalled_requests_.push_back(i);
    if (stack.loads_entry && loaders_.size() < kMaxCauses) loaders_.push_back(i);
  }
  for (std::uint32_t i = 0; i < count; ++i) {
    causes_[i] = find_causes(i);
    for (const std::uint32_t cause : causes_[i]) waiters_[cause].push_back(i);
  }
  for (std::uint32_t i = 0; i < count; ++i)
    is_excused_[i] = has_stalled(i) && (gets_help(i) || (ends_soon(i) && !has_victims(i)));
  spread_to_waiters(is_excused_);

  // What a stuck thread waits for is stuck too, however harmless it would look by itself.
  Threads stuck;
  for (std::uint32_t i = 0; i < count; ++i) {
    if (has_stalled(i) && !is_excused_[i] && is_suspect(i)) stuck.push_back(i);
  }
  while (!stuck.empty()) {
    const std::uint32_t thread = stuck.back();
    stuck.pop_back();
    if (is_stuck_[thread]) continue;
    is_stuck_[thread] = true;
    std::ranges::copy_if(causes_[thread], std::back_inserter(stuck), [&](std::uint32_t cause) {
      return has_stalled(cause) && !dumps.stack(cause).is_idle();
    });
  }
}

std::int64_t Stalls::measure_wait(std::size_t thread) const {
  const ThreadDump& now = dumps_.thread(thread);
  const StackSummary& stack = dumps_.stack(thread);
  const ThreadProgress& progress = dumps_.progress().of(thread);
  const bool is_asleep = now.state != "RUNNABLE" || !now.system_call.empty();
  if (now.id == 0 || now.carried_id != 0 || !dumps_.shows_what_lasts() || dumps_.dump().health.is_stopped)
    return 0;
  const std::int64_t asleep_ns = is_asleep ? dumps_.asleep_ns(thread) : 0;
  if (stack.poll == CallSite::Loop::None || stack.poll_depth >= progress.levels.size()) return asleep_ns;
  // An untimed wait in a loop is woken only when something has happened.
  const ThreadProgress::Level& loop = progress.levels[progress.levels.size() - 1 - stack.poll_depth];
  const std::size_t polls =
      dumps_.count_readings(thread, [&](const ThreadDump& then, const StackSummary& its) {
        return its.poll == stack.poll && (then.state != "WAITING" || its.wait == MethodRole::Resolves);
      });
  if (loop.dumps < DumpSeries::kUsualLength || polls + 1 < DumpSeries::kUsualLength) return asleep_ns;
  // Failures allocate their exceptions.
  const std::int64_t allocated_us = stack.poll == CallSite::Loop::Retry ? 0 : progress.no_allocation_since_us;
  return std::max(asleep_ns,
                  dumps_.ns_since(std::max(
                      {loop.since_us, progress.same_task_since_us,
                       stack.may_repeat || stack.is_in_request || stack.is_in_task ? allocated_us : 0})));
}

std::int64_t Stalls::waited_ns(const Threads& threads) const {
  std::int64_t least = threads.empty() ? 0 : INT64_MAX;
  for (const std::uint32_t thread : threads) least = std::min(least, waited_ns_[thread]);
  return least;
}

bool Stalls::ends_soon(std::size_t thread) const {
  const ThreadDump& now = dumps_.thread(thread);
  const StackSummary& stack = dumps_.stack(thread);
  if (!is_timed(now)) return false;
  // A loop waits again and again, but may also be passed through again and again.
  if (stack.poll != CallSite::Loop::None && dumps_.asleep_ns(thread) < least_ns_)
    return stack.may_repeat && stack.poll == CallSite::Loop::Guard && stack.wait != MethodRole::Logs;
  return stack.wait != MethodRole::Resolves &&
         (now.time_left_ns < 0 ? 0 : now.time_left_ns) + waited_ns_[thread] < kShortLimitNs;
}

bool Stalls::is_working(std::size_t thread) const {
  const auto has_work = [](const ThreadDump& then, const StackSummary& stack) {
    return !stack.is_idle() && (stack.own_frames > 0 || stack.is_in_task) && then.carried_id == 0;
  };
  return !has_stalled(thread) && 2 * dumps_.count_readings(thread, has_work) > dumps_.all().size();
}

Threads Stalls::workers_of(const std::string& pool) const {
  const std::vector<Pool>& pools = dumps_.dump().pools;
  const auto found = std::ranges::find(pools, pool, &Pool::name);
  return pool.empty() || found == pools.end() ? Threads()
                                              : dumps_.graph().pool(found - pools.begin()).providers;
}

Threads Stalls::find_causes(std::uint32_t thread) const {
  const ThreadDump& waiter = dumps_.thread(thread);
  Threads causes = dumps_.graph().blockers(thread);
  if (!causes.empty() || !has_stalled(thread)) return causes;
  const auto add = [&](std::int64_t id) {
    if (const auto other = dumps_.graph().find(id)) causes.push_back(*other);
  };
  if (waiter.wait) causes = workers_of(waiter.wait->queued_in);
  for (const Provider& provider : waiter.providers) {
    if (provider.has_call) add(provider.id);
  }
  if (causes.empty() && waiter.wait) causes = workers_of(waiter.wait->known_to);
  // A stack does not show which entry of a cache a thread loads, so any loader may be the one.
  if (causes.empty() && dumps_.stack(thread).awaits_entry)
    std::ranges::remove_copy(loaders_, std::back_inserter(causes), thread);
  // A client inside the JVM waits for the JVM's own server.
  const Peer* peer = peers_[thread];
  if (peer != nullptr && peer->is_this_jvm && peer->activity != Peer::Activity::NotAccepted && waiter.io &&
      waiter.io->kind == "socket" && !dumps_.stack(thread).is_in_request)
    causes = stalled_requests_;
  causes.resize(std::min(causes.size(), kMaxCauses));
  return causes;
}

// The main thread of a server waits for good, and that of a batch waits for the others.
bool Stalls::may_just_linger(std::size_t thread) const {
  const StackSummary& stack = dumps_.stack(thread);
  if (stack.rest == CallSite::Rest::Work || stack.is_in_task || stack.is_in_request || stack.is_exiting)
    return false;
  const bool awaits_others = stack.wait == MethodRole::AwaitsThreads ||
                             stack.wait == MethodRole::AwaitsLatch ||
                             stack.wait == MethodRole::AwaitsSignal ||
                             stack.wait == MethodRole::AwaitsResult || stack.wait == MethodRole::Sleeps;
  return awaits_others && (stack.is_main || stack.wait == MethodRole::AwaitsThreads);
}

bool Stalls::gets_help(std::size_t thread) const {
  const ThreadDump& waiter = dumps_.thread(thread);
  const StackSummary& stack = dumps_.stack(thread);
  const Threads& causes = causes_[thread];
  const auto moves = [this](std::uint32_t other) { return !has_stalled(other); };
  if (!dumps_.graph().blockers(thread).empty() ? std::ranges::all_of(causes, moves)
                                               : std::ranges::any_of(causes, moves))
    return true;
  // Another tool's dump shows neither who could end such a wait, nor what a child does.
  if (dumps_.dump().via == kViaText && causes.empty() && !stack.is_in_request && !stack.is_exiting &&
      (stack.wait == MethodRole::AwaitsProcess || (stack.waits_inside() && has_life_)))
    return true;
  for (const Provider& provider : waiter.providers) {
    const auto other = dumps_.graph().find(provider.id);
    // A scheduled pool is awaited for good, and is hardly ever seen at work.
    if (other && (is_working(*other) || (stack.wait == MethodRole::AwaitsThreads && moves(*other))))
      return true;
  }
  if (const Peer* peer = peers_[thread];
      peer != nullptr && !peer->is_this_jvm && (!waiter.io || waiter.io->kind != "socket")) {
    if (dumps_.ns_since(dumps_.progress().asleep_since_us(*peer)) < least_ns_ &&
        (!waiter.io || waiter.io->action == "read"))
      return true;
    if (peer->activity == Peer::Activity::Serves && stack.rest != CallSite::Rest::Work) return true;
  }
  if (may_just_linger(thread)) {
    const auto lives_on = [this](std::uint32_t other) {
      return dumps_.stack(other).is_idle() &&
             (is_timed(dumps_.thread(other)) || dumps_.thread(other).state == "RUNNABLE");
    };
    if (serves_ || std::ranges::any_of(causes, lives_on)) return true;
  }
  // The search for providers sees no flags, no virtual threads, and little of the depths of a library.
  if (!causes.empty() || !stack.waits_inside() || (waiter.wait && !blockers_of(waiter.wait).empty()))
    return false;
  const bool may_be_unseen = stack.is_main || !waiter.wait || stack.own_frames == 0 ||
                             !dumps_.dump().has_providers || waiter.tid == 0;
  return (may_be_unseen && !stack.is_in_request && stack.poll != CallSite::Loop::Retry && has_worker_) ||
         has_virtual_worker_;
}

bool Stalls::has_victims(std::size_t thread) const {
  const StackSummary& stack = dumps_.stack(thread);
  if (stack.wait == MethodRole::Sleeps && stack.poll == CallSite::Loop::None) return false;
  const Threads& waiters = waiters_[thread];
  const bool holds_lock = std::ranges::any_of(waiters, [&](std::uint32_t waiter) {
    return !dumps_.graph().blockers(waiter).empty() && waits_for_lock(dumps_.thread(waiter));
  });
  return holds_lock ||
         (stack.is_in_request && (dumps_.thread(thread).io || stack.poll != CallSite::Loop::None ||
                                  (pools_[thread] != nullptr && pools_[thread]->queued > 0)));
}

bool Stalls::is_suspect(std::size_t thread) const {
  const ThreadDump& now = dumps_.thread(thread);
  const StackSummary& stack = dumps_.stack(thread);
  if (stack.is_idle() || (now.io && now.io->action == "accept")) return false;
  if (stack.is_in_request || stack.is_exiting) return true;
  if (stack.wait == MethodRole::Sleeps && stack.poll == CallSite::Loop::None) return false;
  // Without the bytecodes, these look the same as a loop that waits for its next piece of work.
  if (dumps_.dump().via == kViaText && waiters_[thread].empty() &&
      (stack.wait == MethodRole::Takes || stack.wait == MethodRole::AwaitsSignal ||
       stack.wait == MethodRole::AwaitsPermit ||
       (stack.wait == MethodRole::Reads && !stack.has_sent_request())))
    return false;
  // A native library has its own loops, and its own ways to be idle.
  if (stack.wait == MethodRole::None && !now.wait)
    return (now.io && now.io->action != "read") || now.system_call == "openat" ||
           (now.io && now.io->kind == "file" && stack.own_frames > 0);
  // The task of a batch that has finished as slow ones before is not late yet.
  if (now.completed_tasks > 0 && pools_[thread] != nullptr && pools_[thread]->queued > 0 &&
      waited_ns_[thread] < kShortLimitNs &&
      (now.elapsed_ns - waited_ns_[thread]) / now.completed_tasks > waited_ns_[thread] / 2)
    return false;
  return stack.own_frames > 0 ||
         (!stack.waits_inside() && stack.wait != MethodRole::AwaitsProcess &&
          (stack.wait != MethodRole::Reads || stack.is_in_task)) ||
         stack.wait >= MethodRole::Borrows;
}

void Stalls::spread_to_waiters(std::vector<bool>& marked) const {
  Threads open;
  for (std::uint32_t i = 0; i < marked.size(); ++i) {
    if (marked[i]) open.push_back(i);
  }
  while (!open.empty()) {
    const std::uint32_t thread = open.back();
    open.pop_back();
    for (const std::uint32_t waiter : waiters_[thread]) {
      if (!marked[waiter]) open.push_back(waiter);
      marked[waiter] = true;
    }
  }
}

Threads Stalls::behind(const Threads& roots) const {
  Threads reached = roots;
  std::set<std::uint32_t> seen(roots.begin(), roots.end());
  for (std::size_t i = 0; i < reached.size(); ++i) {
    for (const std::uint32_t waiter : waiters_[reached[i]]) {
      if (!dumps_.stack(waiter).is_idle() && seen.insert(waiter).second) reached.push_back(waiter);
    }
  }
  return {reached.begin() + static_cast<std::ptrdiff_t>(roots.size()), reached.end()};
}

std::vector<Threads> Stalls::closed_chains() const {
  std::vector<bool> is_done(causes_.size());
  for (std::size_t i = 0; i < is_done.size(); ++i)
    is_done[i] = causes_[i].empty() || !has_stalled(i) || is_excused_[i];
  spread_to_waiters(is_done);
  std::vector<Threads> chains;
  for (std::uint32_t start = 0; start < is_done.size(); ++start) {
    Threads path;
    std::uint32_t next = start;
    for (; !is_done[next] && (is_stuck_[start] || !path.empty()); next = causes_[next][0]) {
      is_done[next] = true;
      path.push_back(next);
    }
    Threads cycle(std::ranges::find(path, next), path.end());
    if (cycle.empty()) continue;
    // Other cycles among the same threads are the same deadlock.
    for (const std::uint32_t waiter : behind(cycle)) is_done[waiter] = true;
    chains.push_back(std::move(cycle));
  }
  return chains;
}

}  // namespace jstk
