// Of the use of the processor.
#pragma once

#include "findings/findings.h"
#include "wording/phrases.h"
#include "wording/time_phrases.h"
#include "wording/units.h"
#include "wording/words.h"

namespace jstk {

inline std::pair<std::string, std::string> work_and_advice(const NeedlessWork& work) {
  switch (work.kind) {
    case NeedlessWork::Kind::SetUp: break;
    case NeedlessWork::Kind::ClassPathSearch:
      return {"searching the class path", "Look each class or resource up once, and remember the misses too"};
    case NeedlessWork::Kind::StackWalk:
      return {"walking the stack",
              "Ask for the stack less often. A log pattern with the caller's class, method or line asks for "
              "it every time"};
    case NeedlessWork::Kind::HashCollision:
      return {"searching among keys whose hashes collide",
              "Give the keys' class a hashCode that tells them apart"};
  }
  const std::string object(work.object);
  return {"setting up one " + object + " after another", "Make that " + object + " once, and keep it"};
}

inline Words words_for(const BusyCpu& busy, const Finding& /*finding*/, const Evidence& evidence) {
  const std::int64_t total = evidence.times->total_ns(Cause::Kind::Cpu);
  Words words{"Busy CPU",
              "The JVM uses " + processors_text(total, evidence.times->span_ns()) + " of a processor",
              "'jstk record PID --cpu -o profile.html' shows the stacks"};
  words.places.emplace();
  for (const auto& [cause, cost] : busy.places) {
    if (!words.places->empty() && cost->ns < total / 10) break;
    words.summary += (words.places->empty() ? ". Of that, " : "; ") + share_text(cost->ns, total) +
                     " goes to " + cause->place + through_text(*cost);
    words.places->push_back(cause->place);
  }
  if (words.places->size() == 1) words.summary += caller_text(*busy.places[0].first, *busy.places[0].second);
  if (busy.needless != nullptr) {
    const auto [work, advice] = work_and_advice(busy.needless->first);
    words.summary += ". In all, " + share_text(busy.needless->second.ns, total) + " goes to " + work;
    words.advice = advice + ". " + words.advice;
  }
  if (busy.demand * static_cast<double>(evidence.times->span_ns()) > 1.2 * static_cast<double>(total))
    words.summary += ". It would use " + processors_text(busy.demand) +
                     ", but the machine, other processes or a quota leave it no more";
  if (const std::string flag =
          flag_among(evidence, {"-XX:TieredStopAtLevel=0", "-XX:TieredStopAtLevel=1",
                                "-XX:TieredStopAtLevel=2", "-XX:TieredStopAtLevel=3", "-Xint"});
      !flag.empty()) {
    words.summary += ". " + flag + " keeps all code from the optimising compiler";
    words.advice = "Leave that flag out. " + words.advice;
  }
  return words;
}

inline Words words_for(const BusyThreads& busy, const Finding& finding, const Evidence& evidence) {
  const Dump& dump = evidence.dumps->dump();
  return {
      "Busy CPU",
      names_text(dump, finding.culprits) + " used " + processors_text(busy.cpu_share) +
          " of a processor, and each dump shows " + (finding.culprits.size() == 1 ? "it" : "them") +
          in_place_text(dump, dump.threads[finding.culprits[0]]),
      "If that should have finished, look for a loop that cannot end. 'jstk why PID' tells that from work"};
}

inline Words words_for(const Uncompiled& code, const Finding& /*finding*/, const Evidence& evidence) {
  Words words{"Uncompiled",
              code.cause->place + " stays in the interpreter, and takes " +
                  share_text(code.cost->ns, evidence.times->total_ns(Cause::Kind::Cpu)) +
                  " of the JVM's processor time",
              "Look for -Xint, -XX:CompileCommand=exclude, a warning that the code cache is full, or a "
              "debugger's breakpoint in it",
              {{code.cause->place}}};
  if (code.cost->is_huge_method) {
    words.summary += ". It has more than the 8,000 bytes of bytecode that the JIT takes";
    words.advice = "Split the method, or set -XX:-DontCompileHugeMethods";
  } else if (code.is_code_cache_full) {
    words.summary += ". The code cache of " + size_text(evidence.memory->last().code_max) + " is full";
    words.advice = "Raise -XX:ReservedCodeCacheSize, and restart";
  }
  return words;
}

inline Words words_for(const Deoptimizing& code, const Finding& /*finding*/, const Evidence& evidence) {
  return {"Deoptimizing",
          "The JVM keeps leaving the compiled code of " + code.cause->place + ", which takes " +
              share_text(code.cost->ns, evidence.times->total_ns(Cause::Kind::Cpu)) +
              " of its processor time",
          "Look for a rare branch or exception that has become common. A restart, or a newer JDK, compiles "
          "it anew",
          {{code.cause->place}}};
}

}  // namespace jstk
