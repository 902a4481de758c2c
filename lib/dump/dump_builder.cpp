#include "dump/dump_builder.h"

#include <numeric>

#include "dump/deadlocks.h"
#include "dump/listed_threads.h"
#include "dump/native_waits.h"
#include "dump/unmounted_threads.h"
#include "dump/wait_links.h"
#include "dump/wait_providers.h"
#include "evidence/progress.h"
#include "evidence/stack_summary.h"
#include "evidence/wait_graph.h"
#include "hotspot/jvm_health.h"
#include "libraries/frame_roles.h"
#include "libraries/jdk_executors.h"
#include "os/system_calls.h"
#include "wording/diagnosis.h"

namespace jstk {
namespace {

// Every wait that a thread's state tells is at a monitor or in a native method.
bool shows_work(const Stack& stack) {
  const auto top = std::ranges::find_if(stack.frames, is_java, &RawFrame::kind);
  return top != stack.frames.end() &&
         (stack.result.blocking == Blocking::None ||
          (stack.result.blocking == Blocking::Elsewhere && top->kind != FrameKind::NativeMethod));
}

class DumpBuilder {
 public:
  DumpBuilder(JvmView& jvm, const Options& options, Duration patience)
      : jvm_(jvm),
        options_(options),
        // An ordinary safepoint is reached in far less time. The threads are listed after this wait.
        lagging_(jvm.process.is_frozen() ? jvm.safepoints.lagging_threads()
                                         : jvm.safepoints.lagging_for(std::chrono::milliseconds(100))),
        objects_(jvm.vm, patience),
        java_threads_(list_java_threads(jvm.vm)),
        waits_(objects_, java_threads_),
        frames_(jvm.vm, jvm.process, jvm.unwind) {}

  Dump build(StackSource& stacks, bool with_unmounted) {
    add_all(stacks, choose_threads(jvm_.process, objects_, java_threads_, options_));
    std::stable_sort(entries_.begin(), entries_.end(),
                     [](const Entry& a, const Entry& b) { return a.order < b.order; });

    Dump dump;
    for (Entry& entry : entries_) dump.threads.push_back(std::move(entry.thread));
    if (with_unmounted && jvm_.vm.can_read_unmounted_threads()) add_unmounted(dump);
    dump.frames = frames_.finish();
    std::vector<NativeWait> native_waits;
    for (Entry& entry : entries_) native_waits.push_back(std::move(entry.native_wait));
    add_native_waits(dump, native_waits, jvm_.process);
    link_waits(dump, [this](ThreadIdentity& other) { describe_unlisted(other); });
    confirm_ended_owners(dump.threads);
    add_call_sites(dump);
    add_pools(dump);
    if (options_.detail != DumpDetail::Stacks)
      add_wait_providers(dump, jvm_.vm, java_threads_, frames_, options_.detail == DumpDetail::Values,
                         patience_for_extras());
    name_periodic_thread(dump);
    dump.health = read_health(jvm_.vm);

    dump.deadlocks = find_deadlocks(
        dump.threads, [&](std::size_t index) { return reread_wait(index, dump.threads[index]); });
    dump.heap_unreadable = has_disturbed_threads_ || objects_.has_given_up();
    dump.turned_off = jvm_.vm.turned_off;
    if (!jvm_.safepoints.is_understood())
      dump.turned_off.emplace_back("the threads that hold up a safepoint (its test for one has changed)");
    return dump;
  }

 private:
  struct Entry {
    std::size_t order;
    ThreadRef source;
    ThreadDump thread;
    NativeWait native_wait;
  };

  // A thread whose locks or frozen frames a collection has moved is read again once that is over.
  void add_all(StackSource& stacks, std::vector<ThreadRef> threads) {
    constexpr unsigned kRounds = 32;
    std::vector<std::size_t> orders(threads.size());
    std::iota(orders.begin(), orders.end(), 0);
    for (unsigned round = 1; !threads.empty(); ++round) {
      std::vector<ThreadRef> disturbed;
      std::vector<std::size_t> disturbed_orders;
      const bool may_repeat = objects_.read_steadily([] {}) && round < kRounds;
      capture_listed(jvm_.vm, stacks, threads, options_.depth,
                     [&](std::size_t at, const ThreadRef& source, const Stack& stack) {
                       const std::size_t count = entries_.size();
                       if (add(orders[at], source, stack)) return;
                       has_disturbed_threads_ = has_disturbed_threads_ || !may_repeat;
                       if (!may_repeat) return;
                       entries_.resize(count);
                       disturbed.push_back(source);
                       disturbed_orders.push_back(orders[at]);
                     });
      threads = std::move(disturbed);
      orders = std::move(disturbed_orders);
    }
  }

  // False if a collection has spoilt a part of what it added.
  bool add(std::size_t order, const ThreadRef& source, const Stack& stack) {
    const WalkResult& walk = stack.result;
    if (walk.end == WalkEnd::ThreadExited) return true;
    const NativeWait native_wait = read_native_wait(jvm_.process, source.tid, stack.sleep);
    ThreadDump thread = describe_platform_thread(source, stack);
    std::span<const RawFrame> frames = stack.frames;
    std::optional<ThreadDump> mounted;
    if (walk.virtual_thread_id != 0 && (walk.continuation_entries != 0 || walk.end == WalkEnd::DepthLimit))
      mounted = split_off_virtual_thread(source, stack, thread, frames);
    const std::span<const RawFrame> mounted_frames = stack.frames.first(stack.frames.size() - frames.size());
    const bool are_locks_sure =
        add_monitors(frames, walk, thread) && (!mounted || add_monitors(mounted_frames, walk, *mounted));
    const bool is_whole =
        are_locks_sure && walk.end != WalkEnd::HeapMoving &&
        (walk.continuation_entries == 0 || objects_.heap.is_unchanged_since(walk.heap_epoch));

    // Naming may read files, so it comes after all that a collection could disturb.
    thread.frames = frames_.add(frames);
    entries_.push_back({order, source, std::move(thread), native_wait});
    if (mounted) {
      mounted->frames = frames_.add(mounted_frames);
      entries_.push_back({order, source, std::move(*mounted), native_wait});
    }
    return is_whole;
  }

  ThreadDump describe_platform_thread(const ThreadRef& source, const Stack& stack) {
    ThreadDump thread;
    const bool described = source.java_thread != 0 && describe(source, thread);
    if (!described) {
      thread = {};
      thread.name = jvm_.process.thread_name(source.tid);
      if (thread.name.empty()) thread.name = name_of_own_thread(jvm_.vm, source.tid, stack.thread_pointer);
      if (thread.name.empty()) thread.name = "thread " + std::to_string(source.tid);
      thread.state = stack.sleep ? "WAITING" : "RUNNABLE";
      thread.details_missing = source.java_thread != 0;
    }
    // The state is read after the walk, and by then a wait may have begun that the stack does not show.
    if (described && thread.state != "RUNNABLE" && shows_work(stack)) {
      thread.state = "RUNNABLE";
      thread.state_detail.clear();
      thread.wait.reset();
    }
    thread.tid = source.tid;
    thread.address = source.java_thread;
    thread.cpu_time_ns = stack.cpu_time_ns;
    thread.allocated_bytes = allocated_.of(source.java_thread);
    if (stack.sleep && stack.sleep->system_call >= 0)
      thread.system_call = system_call_name(stack.sleep->system_call);
    thread.holds_up_safepoint = std::find(lagging_.begin(), lagging_.end(), source) != lagging_.end();
    thread.end = name_of(stack.result.end);
    return thread;
  }

  // False if a collection has come between the walk and the reading of a lock.
  bool add_monitors(std::span<const RawFrame> frames, const WalkResult& walk, ThreadDump& thread) {
    std::uint32_t shown = 0;
    bool is_innermost = true;
    for (const RawFrame& frame : frames) {
      shown += is_shown(frame) ? 1 : 0;
      if (frame.kind != FrameKind::Monitor) continue;
      HeldMonitor held{shown - 1, lock_at(frame.subject, walk.heap_epoch)};
      const bool is_awaited = thread.wait && thread.wait->kind < Wait::Kind::Park &&
                              thread.wait->lock.address == held.lock.address;
      // A frame notes a monitor before it has got it.
      const bool is_wanted = thread.wait && thread.wait->kind == Wait::Kind::MonitorEnter &&
                             (is_awaited || (is_innermost && held.lock.address == 0));
      held.released = is_awaited;
      is_innermost = false;
      if (!is_wanted) thread.monitors.push_back(std::move(held));
    }
    return is_innermost || objects_.heap.is_unchanged_since(walk.heap_epoch);
  }

  Lock lock_at(Address reference, std::int64_t heap_epoch) {
    objects_.memory.faulted = false;
    Lock lock = reference == 0 ? Lock{} : objects_.lock_of(objects_.heap.locked_object(reference));
    const bool is_sure =
        reference != 0 && !objects_.memory.faulted && objects_.heap.is_unchanged_since(heap_epoch);
    return is_sure ? lock : Lock{0, "unknown"};
  }

  bool describe(const ThreadRef& source, ThreadDump& thread) {
    Address object = 0;
    return objects_.read_steadily([&] {
      object = live_thread_object(objects_, source);
      if (object == 0) return;
      describe_thread(objects_, object, thread);
      thread.wait = waits_.wait_of(source.java_thread, object, thread.state);
    }) && object != 0;
  }

  // The virtual thread's frames are those inside the outermost continuation; `frames` keeps the carrier's.
  ThreadDump split_off_virtual_thread(const ThreadRef& source, const Stack& stack, ThreadDump& carrier,
                                      std::span<const RawFrame>& frames) {
    const auto entry = std::find_if(frames.rbegin(), frames.rend(), [](const RawFrame& frame) {
      return frame.kind == FrameKind::ContinuationEntry;
    });
    const std::size_t own_count = entry == frames.rend() ? frames.size() : frames.rend() - entry;
    ThreadDump thread;
    // While mounted, it is the carrier's status that says what the virtual thread is doing.
    thread.state = std::exchange(carrier.state, "WAITING");
    thread.state_detail = std::exchange(carrier.state_detail, "");
    carrier.wait.reset();
    const bool described = objects_.read_steadily([&] {
      const Address object = objects_.heap.is_unchanged_since(stack.result.heap_epoch)
                                 ? stack.result.virtual_thread
                                 : objects_.thread_at(source.java_thread).virtual_thread();
      if (objects_.thread_id(object) != stack.result.virtual_thread_id) {
        objects_.memory.faulted = true;
        return;
      }
      describe_thread(objects_, object, thread);
      thread.wait = waits_.wait_of(source.java_thread, object, thread.state);
    });
    if (!described) {
      thread.name.clear();
      thread.wait.reset();
      thread.details_missing = true;
    }
    thread.id = stack.result.virtual_thread_id;
    thread.tid = source.tid;
    thread.is_virtual = thread.daemon = true;
    thread.carrier = carrier.name;
    carrier.carried_id = thread.id;
    thread.system_call = carrier.system_call;
    thread.holds_up_safepoint = std::exchange(carrier.holds_up_safepoint, false);

    thread.end = entry == frames.rend() ? carrier.end : name_of(WalkEnd::Root);
    frames = frames.subspan(own_count);
    return thread;
  }

  void add_unmounted(Dump& dump) {
    unmounted_.emplace(jvm_, objects_, waits_, java_threads_);
    dump.virtual_threads_missing = !unmounted_->append_to(dump.threads, options_, frames_);
    if (!unmounted_->has_hidden_owners()) return;
    waits_.other_owner_of = [this](Address object) { return unmounted_->owner_of(object); };
    for (std::size_t index = 0; index < dump.threads.size(); ++index) {
      std::optional<Wait>& wait = dump.threads[index].wait;
      if (!wait || wait->kind != Wait::Kind::MonitorEnter || wait->owner_id != 0) continue;
      if (std::optional<Wait> again = reread_wait(index, dump.threads[index])) wait = std::move(again);
    }
  }

  void describe_unlisted(ThreadIdentity& other) {
    if (identities_.empty() && !options_.wants_all_threads()) {
      for (const ThreadRef& source : java_threads_) {
        if (ThreadDump other; describe(source, other))
          identities_[other.id] = identities_[-source.tid] = {other.id, source.tid, other.name};
      }
    }
    if (const auto known = identities_.find(other.key()); known != identities_.end()) {
      other = known->second;
    } else if (other.id == 0) {
      const std::vector<pid_t> tids = jvm_.process.threads();
      other.has_ended = std::find(tids.begin(), tids.end(), other.tid) == tids.end();
      other.name =
          other.has_ended ? "thread " + std::to_string(other.tid) : jvm_.process.thread_name(other.tid);
    }
  }

  // A thread may have let go of its lock, and then ended, between two reads.
  void confirm_ended_owners(std::vector<ThreadDump>& threads) {
    for (std::size_t index = 0; index < threads.size(); ++index) {
      const std::vector<ThreadIdentity> before = blockers_of(threads[index].wait);
      const auto ended = std::find_if(before.begin(), before.end(), std::mem_fn(&ThreadIdentity::has_ended));
      if (ended == before.end()) continue;
      const std::vector<ThreadIdentity> now = blockers_of(reread_wait(index, threads[index]));
      if (std::any_of(now.begin(), now.end(),
                      [&](const ThreadIdentity& other) { return other.key() == ended->key(); }))
        continue;
      Wait& wait = *threads[index].wait;
      wait = {.kind = wait.kind, .lock = wait.lock, .purpose = wait.purpose};
    }
  }

  // They are not worth a long wait, and reading thousands of threads may never fit between two collections.
  [[nodiscard]] Duration patience_for_extras() const {
    return jvm_.process.is_frozen() ? Duration() : std::chrono::milliseconds(300);
  }

  // Of the frames that tell whether a thread is idle, and in which loop a running one is.
  void add_call_sites(Dump& dump) {
    constexpr std::size_t kMaxFrames = 16;
    std::vector<FrameRole> roles(dump.frames.size());
    std::ranges::transform(dump.frames, roles.begin(), role_of);
    std::vector<bool> is_done(roles.size());
    for (const ThreadDump& thread : dump.threads) {
      const FrameRole last_role = is_running(thread) ? FrameRole::Jdk : FrameRole::Framework;
      std::size_t count = 0;
      for (const std::uint32_t frame : thread.frames) {
        if (roles[frame] > last_role || ++count > kMaxFrames || is_done[frame]) continue;
        is_done[frame] = true;
        frames_.describe_call(frame, dump.frames[frame]);
      }
    }
  }

  void add_pools(Dump& dump) {
    const auto awaits_task = [](const ThreadDump& thread) {
      return thread.wait && thread.wait->purpose == Wait::Purpose::Future && thread.wait->blockers.empty();
    };
    const bool with_waiters = std::any_of(dump.threads.begin(), dump.threads.end(), awaits_task);
    FoundPools found;
    JavaObjects objects(jvm_.vm, patience_for_extras());
    if (!objects.read_steadily([&] { found = find_pools(objects, java_threads_, with_waiters); })) return;
    for (ThreadDump& thread : dump.threads) {
      if (awaits_task(thread) && found.awaited.contains(thread.id))
        thread.wait->queued_in = found.pools[found.awaited[thread.id]].name;
      if (const auto done = found.completed.find(thread.id); done != found.completed.end())
        thread.completed_tasks = done->second;
    }
    dump.pools = std::move(found.pools);
    count_busy_workers(dump);
  }

  // Jetty keeps no count of its own that leaves out its selectors and acceptors.
  static void count_busy_workers(Dump& dump) {
    const auto lacks_count = [](const Pool& pool) { return !pool.library.empty() && pool.busy == 0; };
    if (std::ranges::none_of(dump.pools, lacks_count)) return;
    const std::vector<StackSummary> stacks = summarise_stacks(dump);
    const WaitGraph graph(dump.threads);
    for (Pool& pool : dump.pools) {
      if (!lacks_count(pool)) continue;
      for (const std::int64_t id : pool.workers) {
        const std::optional<std::uint32_t> worker = graph.find(id);
        pool.busy += worker && stacks[*worker].is_in_task && !stacks[*worker].is_idle() ? 1 : 0;
      }
    }
  }

  // The kernel cuts its name, and JDK 8 gives it none. jstack's readers take it for the end of the list.
  static void name_periodic_thread(Dump& dump) {
    for (ThreadDump& thread : dump.threads) {
      if (thread.id == 0 &&
          (thread.name == "VM Periodic Tas" || has_method(dump, thread, "", "WatcherThread::run()")))
        thread.name = kPeriodicThreadName;
    }
  }

  std::optional<Wait> reread_wait(std::size_t index, const ThreadDump& before) {
    if (index >= entries_.size()) return unmounted_->reread_wait(before.id);
    const ThreadRef& source = entries_[index].source;
    if (before.wait && before.wait->kind == Wait::Kind::Mutex) {
      const std::optional<Sleep> sleep = jvm_.process.sleep_of(source.tid);
      return sleep ? mutex_wait(*sleep, jvm_.process.memory()) : std::nullopt;
    }
    std::optional<Wait> wait;
    const bool steady = objects_.read_steadily([&] {
      wait.reset();
      const Address carrier = live_thread_object(objects_, source);
      const Address object =
          before.is_virtual ? objects_.thread_at(source.java_thread).virtual_thread() : carrier;
      if (carrier == 0 || objects_.thread_id(object) != before.id) return;
      ThreadDump now;
      describe_thread(objects_, carrier, now);
      wait = waits_.wait_of(source.java_thread, object, now.state);
    });
    return steady ? wait : std::nullopt;
  }

  JvmView& jvm_;
  const Options& options_;
  std::vector<ThreadRef> lagging_;
  JavaObjects objects_;
  std::vector<ThreadRef> java_threads_;
  LockWaits waits_;
  FrameTable frames_;
  const AllocatedBytes allocated_{jvm_.vm};
  // Of all Java threads, by id and by negated tid. It is read only if an owner is not in the dump.
  std::unordered_map<std::int64_t, ThreadIdentity> identities_;
  std::optional<UnmountedThreads> unmounted_;
  std::vector<Entry> entries_;
  bool has_disturbed_threads_ = false;
};

}  // namespace

Dump take_dump(JvmView& jvm, StackSource& stacks, const Options& options, std::string_view reason) {
  const std::int64_t time_us = unix_time_us();
  const bool is_for_command = reason == kCommandReason;
  // How long it waits for collections in all. A recording has an end to keep.
  const std::chrono::seconds patience(jvm.process.is_frozen() ? 0 : (is_for_command ? 30 : 4));
  Dump dump = DumpBuilder(jvm, options, patience).build(stacks, is_for_command);
  dump.time_us = time_us;
  dump.reason = reason;
  dump.jvm_version = jvm.vm.tables.release();
  if (is_for_command || reason == "attach" || reason == "exit")
    dump.flags = read_shareable_flags(jvm.vm.tables);
  // The command draws its own conclusions.
  if (!is_for_command) add_findings(dump);
  return dump;
}

}  // namespace jstk
