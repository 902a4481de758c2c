// Of threads that do not get on, and of a JVM that does not end.
#pragma once

#include <algorithm>

#include "findings/findings.h"
#include "wording/phrases.h"
#include "wording/stall_phrases.h"
#include "wording/units.h"
#include "wording/words.h"

namespace jstk {

inline const char* advice_for_io(const Io& io, const Peer* peer) {
  if (io.action == "lock") return "Find why that process keeps the lock, and use tryLock with a time limit";
  if (io.kind == "file") return "Look at that file's device or mount";
  if (io.action == "connect")
    return "Find why the server does not take the connection, and give the connect a time limit";
  if (io.action == "write") return "Find why the other end does not read. A blocking write has no time limit";
  if (io.is_inbound)
    return "A client has not sent its whole request. Give the read a time limit, and serve clients side by "
           "side";
  if (peer != nullptr && peer->is_this_jvm)
    return "Find why this JVM does not answer itself. If these threads are the ones that would, it is a "
           "deadlock";
  return "Find why the other side does not answer, and give the read a time limit";
}

inline const char* advice_for_wait(const StackSummary& stack) {
  if (stack.awaits_transaction)
    return "Look for a path that skips commit or rollback, or that waits while its transaction is open";
  if (stack.poll == CallSite::Loop::Retry) return "Find why every try fails, and limit the number of tries";
  switch (stack.wait) {
    case MethodRole::AwaitsPermit:
    case MethodRole::Borrows:
      return "Look for a path, such as an exception, that takes one and does not give it back, and for code "
             "that takes a second while it has one";
    case MethodRole::AwaitsLatch:
      return "Look for a path, such as an exception, that skips countDown, or for a count that is too high";
    case MethodRole::AwaitsBarrier: return "A party is missing. Look in the log for what ended it";
    case MethodRole::AwaitsResult:
      return "Look for a task that was dropped, or a path that never completes the future, and give the wait "
             "a time limit";
    case MethodRole::Puts:
    case MethodRole::Logs:
      return "Find what ended or stopped the queue's consumer. If that was a task, its exception is in its "
             "Future and not in the log";
    case MethodRole::Takes:
      return "Look in the log for what ended the queue's producer, and give the wait a time limit";
    case MethodRole::AwaitsThreads:
      return "Tell those threads to end, or shut their pool down, before waiting for them";
    case MethodRole::AwaitsProcess:
      return "Find why that process does not end, and give the wait a time limit";
    case MethodRole::Resolves: return "Check the name servers in /etc/resolv.conf. '--values' shows the name";
    case MethodRole::Locks:
      return "Look for a path, such as an exception, that skips the unlock, and for code that takes this "
             "lock twice";
    case MethodRole::Reads:
    case MethodRole::Writes:
    case MethodRole::Connects:
      return "Find why the other side does not answer, and give the call a time limit";
    case MethodRole::Sleeps:
      return stack.poll == CallSite::Loop::None ? "Check how the length of that sleep is computed"
                                                : "Find what should make that condition true";
    case MethodRole::None: return "See its native frames with 'jstk dump --all-frames'";
    default: return "Find what should send that signal. One that is sent before the wait begins is lost";
  }
}

inline Words words_for(const Stuck& stuck, const Finding& finding, const Evidence& evidence) {
  const Dump& dump = evidence.dumps->dump();
  const std::uint32_t first = finding.culprits[0];
  const ThreadDump& thread = dump.threads[first];
  const StackSummary& stack = evidence.dumps->stack(first);
  const bool is_one = count_of(dump, finding.culprits) == 1;
  Words words{
      .title = "Stuck",
      .summary =
          subject_text(finding.culprits, evidence) + (is_one ? " has" : " have") + " made no progress" +
          in_place_text(dump, thread) + " for " + long_duration_text(finding.lasted_ns) +
          (is_one ? ". It " : ". Each ") + activity_text(dump, thread) +
          (is_timed(thread) || stack.wait == MethodRole::Resolves || (thread.io && dump.via == kViaText)
               ? ""
               : ", with no time limit") +
          peer_text(first, evidence),
      .advice = thread.io && stack.wait != MethodRole::Resolves
                    ? advice_for_io(*thread.io, evidence.stalls().peer_of(first))
                    : advice_for_wait(stack)};
  if (stack.awaits_transaction) {
    words.summary += ". Another transaction has locked the same row, and is still open";
  } else if (!stuck.idle_causes.empty()) {
    words.summary += ". " + names_text(dump, stuck.idle_causes) + " could end that wait, but " +
                     (stuck.idle_causes.size() == 1 ? "is idle. " : "are idle. ") +
                     usual_activity_text(dump, stuck.idle_causes);
    words.shown = {first, stuck.idle_causes[0]};
  } else if (dump.has_providers && stack.waits_inside() && stack.wait != MethodRole::Sleeps &&
             thread.tid != 0) {
    words.summary += ". No thread was found that could end that wait";
  }
  words.summary += victims_text(finding, evidence);
  return words;
}

inline Words words_for(const CircularWait& /*wait*/, const Finding& finding, const Evidence& evidence) {
  constexpr std::size_t kMaxShown = 6;
  const DumpSeries& dumps = *evidence.dumps;
  const Threads& cycle = finding.culprits;
  const bool is_exit = std::ranges::any_of(cycle, [&](std::uint32_t i) { return dumps.stack(i).is_exiting; });
  const bool keeps_lock = std::ranges::any_of(cycle, [&](std::uint32_t i) {
    return waits_for_lock(dumps.thread(i)) && !dumps.graph().blockers(i).empty();
  });
  const bool is_in_cache =
      std::ranges::all_of(cycle, [&](std::uint32_t i) { return dumps.stack(i).awaits_entry; });
  return {
      .title = "Deadlock",
      .summary =
          (is_exit ? "The JVM cannot exit. " : "") + names_text(dumps.dump(), cycle) + " " +
          (cycle.size() == 1 ? activity_text(dumps.dump(), dumps.thread(cycle[0])) +
                                   ", and is itself the thread that would end that wait"
                             : "wait for each other") +
          (is_in_cache ? ". Each loads an entry of a cache, and asks for one that another loads" : "") +
          victims_text(finding, evidence),
      .advice =
          is_exit
              ? "A shutdown hook must not wait for the thread that calls System.exit. Call it from a "
                "thread of its own"
              : (keeps_lock
                     ? "Release the lock before waiting for a thread that needs it"
                     : (cycle.size() == 1
                            ? "The thread that empties a queue must not wait for that queue or for what is "
                              "in it. Move the wait to another thread"
                            : "Do not wait for a thread or a task that needs the waiter to get on first")),
      .shown = Threads(cycle.begin(),
                       cycle.begin() + static_cast<std::ptrdiff_t>(std::min(cycle.size(), kMaxShown)))};
}

inline Words words_for(const BlockedChild& blocked, const Finding& finding, const Evidence& evidence) {
  const Dump& dump = evidence.dumps->dump();
  const bool writes = blocked.child.activity == Peer::Activity::Writes;
  return {
      "Deadlock",
      name_text(dump.threads[finding.culprits[0]]) + " waits" +
          in_place_text(dump, dump.threads[finding.culprits[0]]) + " for " + peer_name(blocked.child) +
          ", which waits " +
          (writes
               ? "to write to its " + blocked.child.stream +
                     ". That pipe is full, and no thread of this JVM reads it"
               : "for input on its " + blocked.child.stream + ". No thread of this JVM writes to that pipe") +
          victims_text(finding, evidence),
      writes
          ? "Read the child's stdout and stderr while it runs, each in a thread of its own, or redirect them"
          : "Send the child its input, and close that stream"};
}

inline Words words_for(const BlockedEventLoop& /*loop*/, const Finding& finding, const Evidence& evidence) {
  const Dump& dump = evidence.dumps->dump();
  return {"Blocked event loop",
          (finding.culprits.size() == 1 ? "The event loop " : "The event loops ") +
              names_text(dump, finding.culprits) + " cannot serve other events. " +
              usual_activity_text(dump, finding.culprits) + victims_text(finding, evidence),
          "A handler must not wait. Move that call to another executor, or make it asynchronous"};
}

inline Words words_for(const BlockedExit& exit, const Finding& finding, const Evidence& evidence) {
  const Dump& dump = evidence.dumps->dump();
  return {.title = "Blocked exit",
          .summary =
              "The JVM is exiting, and waits for the shutdown hook " +
              name_text(dump.threads[exit.chain[0]]) +
              (exit.chain.size() == 1 ? "" : ", which waits for " + names_text(dump, finding.culprits)) +
              ". " + usual_activity_text(dump, finding.culprits) + peer_text(finding.culprits[0], evidence),
          .advice = "Stop what the hook waits for first, and give its wait a time limit"};
}

inline Words words_for(const KeptAlive& /*kept*/, const Finding& finding, const Evidence& evidence) {
  const bool is_one = finding.culprits.size() == 1;
  return {
      "Kept alive",
      "The main method has returned, but " + names_text(evidence.dumps->dump(), finding.culprits) +
          (is_one ? " is no daemon, and keeps" : " are no daemons, and keep") +
          " the JVM alive. No thread has work, or waits for any from outside",
      "Shut down the executor, timer or client that started them, in a finally block, or make them daemons"};
}

inline Words words_for(const StalledAllocation& stall, const Finding& finding, const Evidence& evidence) {
  const Dump& dump = evidence.dumps->dump();
  const std::string waiters =
      names_text(dump, finding.blocked) + (finding.blocked.size() == 1 ? " waits" : " wait");
  if (!stall.is_for_gc_locker)
    return {"Stalled allocation", waiters + " for the collector to free memory, since it does not keep up",
            "Raise -Xmx or -XX:ConcGCThreads, or see who allocates with 'jstk top'"};
  return {"Stalled allocation",
          waiters + " for a collection, which cannot start while native code holds an array (the GC locker)" +
              (finding.culprits.empty() ? ""
                                        : ". That is probably " + names_text(dump, finding.culprits) +
                                              in_place_text(dump, dump.threads[finding.culprits[0]])),
          "Do not block between GetPrimitiveArrayCritical and its release. Copy the array instead"};
}

inline Words words_for(const Unresponsive& /*jvm*/, const Finding& /*finding*/,
                       const Evidence& /*evidence*/) {
  return {"Unresponsive", "The JVM does not answer an attach, so it is stuck inside itself or on its way out",
          "See its own threads with 'jstk dump --force --all-frames'"};
}

}  // namespace jstk
