// What a stack says of its thread: where it waits, and in the middle of what. Dumps and profiles share this,
// so "idle" means the same in all views.
#pragma once

#include <optional>
#include <vector>

#include "libraries/library.h"
#include "model/dump.h"

namespace jstk {

// What matters of one frame.
struct FrameMeaning {
  FrameRole role = FrameRole::None;
  MethodRole method = MethodRole::None;
  bool is_native_sleep = false;
  bool is_java = false;
  // What its name suggests, if no library knows it.
  MethodRole guess = MethodRole::None;
  std::optional<CallSite> site;

  static FrameMeaning of(const Frame& frame);
};

class StackSummary {
 public:
  StackSummary() = default;
  // A dump also tells what the thread reads from.
  explicit StackSummary(const std::optional<Io>& io);

  // Innermost first.
  void add(const FrameMeaning& frame);

  // It has no work, and waits for some.
  [[nodiscard]] bool is_idle() const;
  // It only waits for another thread, a queue or the like, and not for the world outside.
  [[nodiscard]] bool waits_inside() const {
    return wait != MethodRole::None && (wait < MethodRole::Reads || wait > MethodRole::Resolves) &&
           wait != MethodRole::AwaitsProcess;
  }

  // By the names of its methods, or by their bytecodes.
  [[nodiscard]] bool has_sent_request() const { return has_work_in_hand_; }

  // What the wait is for.
  MethodRole wait = MethodRole::None;
  // What it is made of: the same, but by the methods that jstk knows to wait, and no further.
  MethodRole means = MethodRole::None;
  // The most that any of its methods still has to do.
  CallSite::Rest rest = CallSite::Rest::Nothing;
  // The loop in which it wakes up to look again, and the number of Java frames inside that loop's frame.
  CallSite::Loop poll = CallSite::Loop::None;
  std::uint16_t poll_depth = 0;
  // A loop brings it to the same wait for each piece of work.
  bool may_repeat = false;
  bool is_in_task = false;
  bool is_in_request = false;
  bool is_event_loop = false;
  bool is_exiting = false;
  bool is_matching = false;
  bool drains_log = false;
  bool opens_connection = false;
  bool loads_entry = false;
  bool awaits_entry = false;
  bool awaits_transaction = false;
  // The stack starts with the program's main method.
  bool is_main = false;
  // The frames of the application and of unknown libraries, inside the task if there is one.
  std::uint16_t own_frames = 0;

 private:
  void add_known_method(MethodRole method);
  void add_guess(const FrameMeaning& frame);
  void add_call(const CallSite& site);
  [[nodiscard]] bool is_idle_by_depth() const;

  std::uint16_t java_frames_ = 0;
  // Those that are not the JDK's.
  std::uint16_t code_frames_ = 0;
  bool has_code_ = false;
  bool is_asleep_ = false;
  bool has_sites_ = false;
  bool is_in_service_ = false;
  bool has_work_in_hand_ = false;
  bool awaits_stop_ = false;
  bool has_named_read_ = false;
  bool reads_pipe_ = false;
  // From a client, or from the standard input.
  bool awaits_user_ = false;
  bool keeps_clients_waiting_ = false;
};

// The `kind` and the `for` of a wait's record. Both are empty if the stack shows no wait.
std::pair<const char*, const char*> purpose_of_wait(MethodRole wait);

// One for each thread.
std::vector<StackSummary> summarise_stacks(const Dump& dump);

// The launcher's thread has this name once the main method has returned.
inline bool has_left_main(const ThreadDump& thread) { return thread.name == "DestroyJavaVM"; }

// The application's innermost method, such as "com.shop.Stock.ask", or nothing.
std::string place_of(const Dump& dump, const ThreadDump& thread);

}  // namespace jstk
