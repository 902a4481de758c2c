// How one JVM began, and how it ended.
#pragma once

#include <optional>
#include <span>
#include <vector>

#include "model/frame.h"
#include "model/jvm_identity.h"
#include "model/startup_step.h"

namespace jstk {

// What an hs_err file says. Each text is empty if the file lacks it.
struct CrashReport {
  // Such as "SIGSEGV".
  std::string signal;
  std::string address;
  // It came from another process, and so is no fault of the code that it hit.
  bool was_sent = false;
  // The JVM's own words, for a failed check or a lack of memory.
  std::string message;
  bool lacks_native_memory = false;
  // What the OutOfMemoryError said, under -XX:+CrashOnOutOfMemoryError.
  std::string java_memory;
  std::optional<Frame> fault;
  std::string thread;
  // What the JIT was compiling on that thread.
  std::string compiled_method;
  // Innermost first.
  std::vector<Frame> frames;
};

struct JvmLife {
  // `Silence` is a recording that stops short, of a JVM that is gone.
  enum class End : std::uint8_t { None, Exit, Crash, OutOfMemory, Silence };

  struct MemoryError {
    std::int64_t first_us = 0;
    std::int64_t last_us = 0;
    // These are of the last.
    std::string message;
    std::string thread;
    std::string place;
  };

  JvmIdentity jvm;
  std::int64_t start_us = 0;
  std::int64_t last_us = 0;
  End end = End::None;
  CrashReport crash;
  std::optional<MemoryError> out_of_memory;

  // No two that follow each other are alike.
  std::vector<StartupStep> startup;
  // The times and lengths of the JIT's CPU samples in that time.
  std::vector<std::pair<std::int64_t, std::int64_t>> compiling;
  // The innermost method that has most of the main thread's CPU time in the start, if any has.
  std::string hot_spot;
  std::string hot_spot_caller;
  // When a thread was first seen to serve a request.
  std::int64_t first_request_us = INT64_MAX;
  // When another thread began to run the application's code, and then kept at it.
  std::int64_t working_since_us = INT64_MAX;
};

// The program may run meanwhile, on other threads or not at all.
bool is_rest(const StartupStep& step);

// The steps until the JVM has settled down to waiting, or to what it does from then on.
std::span<const StartupStep> steps_to_steady_state(const JvmLife& life);

}  // namespace jstk
