// The list of rules.
#pragma once

#include "findings/abandoned_future.h"
#include "findings/abandoned_lock.h"
#include "findings/blocked_child.h"
#include "findings/blocked_event_loop.h"
#include "findings/blocked_exit.h"
#include "findings/bottleneck.h"
#include "findings/busy_cpu.h"
#include "findings/busy_disk.h"
#include "findings/busy_threads.h"
#include "findings/circular_wait.h"
#include "findings/class_leak.h"
#include "findings/convoy.h"
#include "findings/crash.h"
#include "findings/dead_task.h"
#include "findings/deadlock.h"
#include "findings/deoptimizing.h"
#include "findings/descriptor_leak.h"
#include "findings/direct_buffers.h"
#include "findings/empty_connection_pool.h"
#include "findings/excess_processors.h"
#include "findings/fatal_error.h"
#include "findings/full_heap.h"
#include "findings/gc_pressure.h"
#include "findings/growing_memory.h"
#include "findings/kept_alive.h"
#include "findings/killed.h"
#include "findings/limit_reached.h"
#include "findings/long_pause.h"
#include "findings/lost_connections.h"
#include "findings/malloc_retention.h"
#include "findings/memory_limit.h"
#include "findings/native_leak.h"
#include "findings/out_of_memory.h"
#include "findings/oversized_heap.h"
#include "findings/pinned_carriers.h"
#include "findings/reconnecting.h"
#include "findings/safepoint_stall.h"
#include "findings/slow_start.h"
#include "findings/slowdown.h"
#include "findings/spike.h"
#include "findings/spinning.h"
#include "findings/stalled_allocation.h"
#include "findings/starved_pool.h"
#include "findings/stopped.h"
#include "findings/stuck.h"
#include "findings/thread_leak.h"
#include "findings/throttled.h"
#include "findings/uncompiled.h"
#include "findings/unresponsive.h"

namespace jstk {

// Calls `visit` with a null pointer to each rule, the gravest first.
template <typename... Rules>
struct RuleList {
  static void for_each(const auto& visit) { (visit(static_cast<const Rules*>(nullptr)), ...); }
};

using AllRules =
    RuleList<Crash, FatalError, Stopped, SafepointStall, Deadlock, AbandonedLock, CircularWait, BlockedChild,
             BlockedExit, FullHeap, StalledAllocation, ClassLeak, OutOfMemory, GcPressure, DescriptorLeak,
             ThreadLeak, DirectBufferLeak, NativeLeak, MallocRetention, MemoryLimit, LimitReached,
             AbandonedFuture, LostConnections, BlockedEventLoop, Spinning, EmptyConnectionPool,
             PinnedCarriers, StarvedPool, Convoy, Stuck, Slowdown, Killed, SlowStart, Uncompiled,
             Deoptimizing, Reconnecting, Spike, Bottleneck, LongPause, BusyDisk, BusyCpu, BusyThreads,
             DeadTask, Throttled, KeptAlive, Unresponsive, GrowingMemory, OversizedHeap, ExcessProcessors>;

// A finding comes after one that explains it, and otherwise in the order of the rules.
Findings apply_rules(const Evidence& evidence);
// Whether its rule cannot do without that.
bool rests_on(const Finding& finding, Need need);
// Whether some wait or loop would be a finding if it went on.
bool needs_longer_watch(const DumpSeries& dumps);
// Of a spike, which may fill only a little of a recording.
void date_by_spells(Finding& finding);

}  // namespace jstk
