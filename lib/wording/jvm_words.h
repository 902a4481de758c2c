// Of the JVM as a whole, and its use of processors and memory.
#pragma once

#include "findings/crash.h"
#include "findings/gc_pressure.h"
#include "findings/growing_memory.h"
#include "findings/limit_reached.h"
#include "findings/safepoint_stall.h"
#include "findings/spinning.h"
#include "findings/stopped.h"
#include "findings/throttled.h"
#include "wording/stall_phrases.h"
#include "wording/words.h"

namespace jstk {

inline Words words_for(const Crash& crash, const Finding& finding, const Evidence& evidence) {
  const ThreadDump& thread = evidence.dumps->thread(finding.culprits[0]);
  return {"Crash",
          "The process ended with " + thread.fatal_signal + ", which " + name_text(thread) + " got" +
              in_place_text(evidence.dumps->dump(), thread) +
              (crash.follows_out_of_memory ? " after an OutOfMemoryError" : "") +
              (thread.first_fault.empty() ? "" : ". The cause was " + thread.first_fault),
          "See its whole stack with 'jstk dump --core'"};
}

inline Words words_for(const Stopped& /*stopped*/, const Finding& /*finding*/, const Evidence& /*evidence*/) {
  return {"Stopped", "The process is stopped, by a signal or a debugger",
          "Send it SIGCONT, or detach the debugger"};
}

inline Words words_for(const SafepointStall& stall, const Finding& finding, const Evidence& evidence) {
  const bool has_place = !stall.is_pending && finding.culprits.size() == 1 && !stall.place.empty();
  Words words{.title = "Safepoint stall",
              .summary = (stall.is_pending ? "A safepoint is pending. It is held up by "
                                           : "A safepoint was held up for over 0.1 s by ") +
                         names_text(evidence.dumps->dump(), finding.culprits) +
                         (has_place ? " in " + stall.place : ""),
              .advice =
                  "All other Java threads stand still meanwhile. If it is a long loop, "
                  "-XX:+UseCountedLoopSafepoints lets the JVM stop it",
              .names_itself = true};
  if (!stall.place.empty()) words.places = {stall.place};
  // The stack of a thread that has moved on is no longer to blame.
  Threads& shown = words.shown.emplace();
  for (const std::uint32_t i : finding.culprits) {
    if (shown.size() < 2 && evidence.dumps->thread(i).holds_up_safepoint) shown.push_back(i);
  }
  return words;
}

inline Words words_for(const GcPressure& pressure, const Finding& /*finding*/, const Evidence& evidence) {
  const Health& health = evidence.dumps->dump().health;
  const std::string heap =
      std::to_string(health.heap_used >> 20) + " of " + std::to_string(health.heap_max >> 20) + " MB";
  const std::string pauses = "took " + percent_text(pressure.pause_share) + " of the time";
  if (!pressure.is_heap_full)
    return {"GC pressure", "Garbage collections " + pauses + ", with " + heap + " of the heap in use",
            "'jstk record PID --events=gc' shows their causes, and 'jstk top' who allocates"};
  return {"GC pressure",
          "The heap is full (" + heap + ")" +
              (pressure.pause_share >= 0.1 ? ", and garbage collections " + pauses : ""),
          "See what fills it with 'jstk heap', or raise -Xmx"};
}

inline Words words_for(const LimitReached& /*limit*/, const Finding& /*finding*/, const Evidence& evidence) {
  return {"Exhausted", "T" + evidence.dumps->dump().health.shortage.substr(1),
          "Raise that limit, and look for a leak if the use keeps growing"};
}

inline Words words_for(const Throttled& quota, const Finding& /*finding*/, const Evidence& /*evidence*/) {
  return {"Throttled",
          "The JVM's cgroup used up its CPU quota in " + std::to_string(quota.throttled_periods) + " of " +
              std::to_string(quota.periods) + " periods, and its threads were held back",
          "Raise the CPU limit, or see what uses it with 'jstk top'"};
}

inline Words words_for(const Spinning& spinning, const Finding& finding, const Evidence& evidence) {
  const Dump& dump = evidence.dumps->dump();
  const std::uint32_t first = finding.culprits[0];
  const bool is_one = finding.culprits.size() == 1;
  const bool is_matching = evidence.dumps->stack(first).is_matching;
  return {"Spinning",
          names_text(dump, finding.culprits) + (is_one ? " uses " : " use ") +
              processors_text(spinning.cpu_share) + " of a processor, and " + (is_one ? "stays" : "stay") +
              " in " + spinning.method + (is_matching ? ", matching a regular expression" : "") +
              victims_text(finding, evidence),
          is_matching ? "The expression probably backtracks without end. '--values' shows it"
                      : "If it should have finished, look for a loop that cannot end, or for a collection "
                        "that threads change without a lock. "
                        "'jstk record PID -d 5s --cpu' shows where the time goes"};
}

inline Words words_for(const GrowingMemory& growing, const Finding& /*finding*/, const Evidence& evidence) {
  const std::string& name = evidence.tree->name_of(growing.origin);
  const std::string place = evidence.tree->frames[growing.origin].role == FrameRole::Native
                                ? name
                                : name.substr(0, name.rfind(':'));
  const std::string profile = growing.profile->kind->name;
  return {
      "Growing memory",
      size_text(growing.memory.bytes) + " that " + place + " has allocated " +
          (profile == "live" ? "are still in the heap" : "outside the heap have not been freed") +
          ", and more is being added",
      "Unless it is a cache that is still filling, look for what keeps this memory. 'jstk report --profile " +
          profile + "' shows the stacks",
      std::vector{place}};
}

}  // namespace jstk
