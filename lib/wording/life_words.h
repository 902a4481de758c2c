// Of a JVM's start and end.
#pragma once

#include "findings/findings.h"
#include "libraries/frame_roles.h"
#include "wording/words.h"

namespace jstk {

inline std::string process_text(const JvmLife& life) {
  return life.jvm.pid == 0 ? "The JVM"
                           : "Process " + std::to_string(life.jvm.pid) +
                                 (life.jvm.application.empty() ? "" : " (" + life.jvm.application + ")");
}

// Adds the thread and the application's innermost method.
inline void add_crash_place(Words& words, const CrashReport& crash) {
  const auto best =
      std::ranges::min_element(crash.frames, {}, [](const Frame& frame) { return role_of(frame); });
  const bool has_place = best != crash.frames.end() && best->kind == Frame::Kind::Java;
  if (has_place) words.places->push_back(best->class_name + "." + best->name);
  if (!crash.compiled_method.empty()) {
    words.summary += ". The JIT was compiling " + crash.compiled_method;
    words.places->push_back(crash.compiled_method);
  } else if (!crash.thread.empty()) {
    words.summary +=
        ". The thread was \"" + crash.thread + "\"" + (has_place ? ", in " + words.places->back() : "");
  }
  words.other_culprit = crash.thread;
}

inline std::string advice_for_fault(const CrashReport& crash) {
  const std::string library = crash.fault ? crash.fault->library : "";
  const bool uses_unsafe = std::ranges::any_of(crash.frames, [](const Frame& frame) {
    return frame.class_name.ends_with(".Unsafe") || frame.name.starts_with("Unsafe_");
  });
  if (crash.lacks_native_memory)
    return "Give the process more memory or threads, or lower -Xmx. 'jstk memory PID' shows what takes it";
  if (crash.was_sent) return "Find who sends that signal";
  if (!crash.compiled_method.empty())
    return "Update the JDK, or keep the JIT from that method with -XX:CompileCommand=exclude";
  if (crash.signal == "SIGBUS")
    return "Look for a mapped file that has been cut short or replaced, or for a full disk";
  if (uses_unsafe) return "Look for memory that is used through Unsafe after it was freed, or beyond its end";
  if (crash.fault && crash.fault->kind == Frame::Kind::Native && !library.empty() &&
      !is_plumbing(*crash.fault))
    return "The fault is in " + library + ". Update it, or check what it is given; -Xcheck:jni may tell more";
  return "Look for native code or Unsafe that has damaged memory, and otherwise update the JDK";
}

inline Words words_for(const FatalError& /*error*/, const Finding& /*finding*/, const Evidence& evidence) {
  const CrashReport& crash = evidence.life->crash;
  Words words{"Crash", process_text(*evidence.life), advice_for_fault(crash), std::vector<std::string>()};
  if (crash.lacks_native_memory) {
    words.summary += " ran out of native memory";
  } else if (crash.signal.empty()) {
    words.summary += " ended with a fatal error";
  } else {
    words.summary += crash.was_sent ? " was sent " + crash.signal
                                    : " crashed with " + crash.signal +
                                          (crash.address.empty() ? "" : " at the address " + crash.address);
  }
  if (const auto& fault = crash.fault; fault && !crash.was_sent) {
    words.summary +=
        fault->kind == Frame::Kind::Java
            ? " in " + fault->class_name + "." + fault->name
            : " in " + (fault->name.empty() || fault->library.empty() ? fault->name : fault->name + " of ") +
                  fault->library;
  }
  if (!crash.message.empty()) words.summary += ": " + crash.message;
  if (!crash.was_sent) add_crash_place(words, crash);
  if (crash.signal.empty() && crash.message.empty())
    words.advice = "Give its hs_err file or its core file to 'jstk why'";
  return words;
}

inline Words words_for(const OutOfMemory& found, const Finding& /*finding*/, const Evidence& evidence) {
  const JvmLife& life = *evidence.life;
  const JvmLife::MemoryError error = life.out_of_memory.value_or(JvmLife::MemoryError());
  const std::string what = life.crash.java_memory.empty() ? error.message : life.crash.java_memory;
  Words words{"Out of memory",
              process_text(life) + (found.has_ended_it ? " ended with" : " threw") + " an OutOfMemoryError" +
                  (what.empty() ? "" : ": " + what),
              "'jstk heap' shows who holds the heap of a running JVM, a core file or a heap dump",
              std::vector<std::string>()};
  if (!life.crash.java_memory.empty()) {
    add_crash_place(words, life.crash);
  } else if (!error.thread.empty()) {
    words.summary +=
        ". The thread was \"" + error.thread + "\"" + (error.place.empty() ? "" : ", in " + error.place);
    words.other_culprit = error.thread;
    if (!error.place.empty()) words.places->push_back(error.place);
  }
  if (what.find("etaspace") != std::string::npos || what.find("class space") != std::string::npos ||
      what.find("thread") != std::string::npos)
    words.advice = "'jstk memory PID' shows which class loaders and threads take the room";
  return words;
}

inline Words words_for(const Killed& /*killed*/, const Finding& /*finding*/, const Evidence& evidence) {
  return {
      "Killed",
      process_text(*evidence.life) + " stops without an end, as after SIGKILL or when its machine goes down",
      "Look in the logs of the kernel and of whatever runs it, for a memory limit or a failed health check"};
}

// Such as "1.2 s waiting: 1.0 s in shop.Config.read for 10.0.0.7:80". Empty if that is next to nothing.
inline std::pair<std::int64_t, std::string> startup_part_text(const SlowStart& start, StartupStep::Kind kind,
                                                              const char* doing) {
  std::int64_t sum_ns = 0;
  std::vector<std::string> largest;
  for (const StartupStep& step : start.steps) {
    if (std::min(step.kind, StartupStep::Kind::Wait) != kind) continue;
    sum_ns += step.duration_ns;
    if (largest.size() < 3 && step.duration_ns > start.total_ns / 25 && !step.name.empty())
      largest.push_back(duration_text(step.duration_ns) +
                        (kind == StartupStep::Kind::Load ? " from " : " in ") + step.name +
                        (step.subject.empty() ? "" : " for " + step.subject));
  }
  return {sum_ns,
          duration_text(sum_ns) + " " + doing + (largest.empty() ? "" : " (" + join(largest, ", ") + ")")};
}

inline Words words_for(const SlowStart& start, const Finding& /*finding*/, const Evidence& evidence) {
  using Kind = StartupStep::Kind;
  std::vector<std::pair<std::int64_t, std::string>> parts = {
      startup_part_text(start, Kind::Load, "loading classes"),
      startup_part_text(start, Kind::Init, "in static initialisers"),
      startup_part_text(start, Kind::Wait, "waiting"),
      startup_part_text(start, Kind::Run, "running code"),
      {start.boot_ns, duration_text(start.boot_ns) + " to boot the JVM"}};
  std::ranges::stable_sort(parts, std::greater());
  std::vector<std::string> texts;
  for (const auto& [ns, text] : parts) {
    if (ns > start.total_ns / 50) texts.push_back(text);
  }
  const StartupStep& worst = start.steps[0];
  Words words{"Slow start", "The start took " + long_duration_text(start.total_ns) + ": " + join(texts, "; "),
              "Do that work later, or beside the rest", std::vector<std::string>()};
  std::int64_t interpreted_ns = 0;
  std::int64_t runnable_ns = 0;
  for (const StartupStep& step : start.steps) {
    interpreted_ns += step.interpreted_ns;
    runnable_ns += step.runnable_ns;
    if (step.kind != Kind::Load && !step.name.empty() && step.duration_ns > start.total_ns / 10)
      words.places->push_back(step.name + (step.kind == Kind::Init ? ".<clinit>" : ""));
  }
  // The application's own method may only call a library.
  const std::string& spot = evidence.life->hot_spot;
  if (worst.kind < Kind::Wait && !spot.empty() && !spot.ends_with(".main") && !spot.ends_with(".<clinit>") &&
      std::ranges::count(*words.places, spot) == 0) {
    words.summary += ". Most of the main thread's CPU time went to " + spot;
    if (!evidence.life->hot_spot_caller.empty())
      words.summary += ", called by " + evidence.life->hot_spot_caller;
    words.advice = "Leave that work out, or do it later or beside the rest";
  }
  if (std::ranges::max(parts).second.find("loading") != std::string::npos)
    words.advice = "Share the classes with -XX:SharedArchiveFile, or load fewer";
  if (worst.kind == Kind::Wait && worst.duration_ns > start.total_ns / 3)
    words.advice = "Find why that wait is so long, or let the rest start meanwhile";
  if (interpreted_ns > start.total_ns / 10)
    words.summary += ". The interpreter ran for " + duration_text(interpreted_ns) + " of that";
  if (start.compiling_ns > start.total_ns / 10)
    words.summary += ". The JIT used " + duration_text(start.compiling_ns) + " on its own threads";
  if (runnable_ns > start.total_ns / 5) {
    words.summary +=
        ". The main thread had no processor for " + duration_text(runnable_ns) +
        (worst.cpu_quota == 0 ? ""
                              : ", and the container is throttled to " +
                                    processors_text(static_cast<double>(worst.cpu_quota) / 1000) + " of one");
    if (runnable_ns > start.total_ns / 5 * 2)
      words.advice += ". It also needs more processor time while it starts, or -XX:TieredStopAtLevel=1";
  }
  return words;
}

}  // namespace jstk
