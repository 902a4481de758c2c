#include "evidence/stack_summary.h"

#include <utility>

#include "libraries/frame_roles.h"
#include "libraries/libraries.h"
#include "libraries/verbs.h"

namespace jstk {

FrameMeaning FrameMeaning::of(const Frame& frame) {
  if (frame.kind != Frame::Kind::Java)
    return {role_of(frame), MethodRole::None, jstk::is_native_sleep(frame)};
  FrameMeaning meaning{.role = role_of(frame),
                       .method = method_role(frame.class_name, frame.name),
                       .is_java = true,
                       .site = frame.site};
  if (meaning.role < FrameRole::Jdk && meaning.method == MethodRole::None)
    meaning.guess = role_by_name(frame.class_name, frame.name);
  return meaning;
}

StackSummary::StackSummary(const std::optional<Io>& io) {
  if (!io || io->action != "read") return;
  reads_pipe_ = io->kind == "pipe" || io->fd == 0;
  awaits_user_ = io->is_inbound || io->fd == 0;
  keeps_clients_waiting_ = io->backlog > 0;
}

void StackSummary::add(const FrameMeaning& frame) {
  is_asleep_ = is_asleep_ || frame.is_native_sleep;
  has_code_ = has_code_ || frame.role <= FrameRole::Native;
  if (!frame.is_java) return;
  if (java_frames_ < UINT16_MAX) ++java_frames_;
  if (frame.role > FrameRole::Jdk) return;
  is_main = frame.method == MethodRole::StartsProgram;
  is_in_request = is_in_request || frame.method == MethodRole::ServesRequest;
  is_event_loop = is_event_loop || frame.method == MethodRole::RunsEventLoop;
  is_exiting = is_exiting || frame.method == MethodRole::Exits;
  drains_log = drains_log || frame.method == MethodRole::DrainsLog;
  opens_connection =
      opens_connection || frame.method == MethodRole::Opens || frame.method == MethodRole::Connects;
  loads_entry = loads_entry || frame.method == MethodRole::LoadsEntry;
  awaits_entry = awaits_entry || frame.method == MethodRole::AwaitsEntry;
  awaits_transaction = awaits_transaction || frame.method == MethodRole::AwaitsTransaction;
  if (is_in_task) return;
  if (frame.method != MethodRole::None)
    add_known_method(frame.method == MethodRole::ReadsFile && reads_pipe_ ? MethodRole::Reads : frame.method);
  if (frame.role == FrameRole::Jdk || is_in_task || code_frames_ == UINT16_MAX) return;
  ++code_frames_;
  if (frame.role < FrameRole::Framework) ++own_frames;
  if (wait == MethodRole::None) return;
  add_guess(frame);
  // A method that jstk knows to wait is part of the wait.
  const bool is_part_of_wait = frame.method != MethodRole::None && frame.method < MethodRole::Borrows;
  if (frame.site && !is_in_service_ && !is_part_of_wait) add_call(*frame.site);
}

void StackSummary::add_known_method(MethodRole method) {
  const bool is_waiting = wait != MethodRole::None;
  switch (method) {
    case MethodRole::RunsTask: is_in_task = true; break;
    case MethodRole::Matches: is_matching = true; break;
    case MethodRole::AwaitsStop: awaits_stop_ = true; break;
    case MethodRole::Requests: has_work_in_hand_ = true; break;
    case MethodRole::Borrows:
    case MethodRole::Logs:
      if (waits_inside() && wait != MethodRole::AwaitsWork &&
          (wait != MethodRole::Sleeps || poll != CallSite::Loop::None))
        wait = method;
      break;
    case MethodRole::AwaitsWork:
      if (own_frames == 0 || is_waiting) wait = means = method;
      break;
    default:
      // The methods of queues and locks also return at once, so they count only above a wait.
      const bool may_return =
          method == MethodRole::Takes || method == MethodRole::Puts || method == MethodRole::Locks;
      const bool is_settled = wait == MethodRole::AwaitsWork || wait >= MethodRole::Borrows ||
                              (is_waiting && method == MethodRole::Locks && wait != MethodRole::AwaitsSignal);
      if (method >= MethodRole::Borrows || method == MethodRole::ReadsFile || own_frames != 0 || is_settled ||
          (may_return && !is_waiting))
        break;
      wait = means = method;
      // It wakes up for each try and each name server.
      if (method == MethodRole::Resolves || code_frames_ != 0) {
        poll = CallSite::Loop::Guard;
        poll_depth = java_frames_ - 1;
      }
  }
}

// The application's own queues, pools and futures are made of the JDK's waits.
void StackSummary::add_guess(const FrameMeaning& frame) {
  constexpr std::uint16_t kMaxWrappers = 3;
  const bool is_plain = wait == MethodRole::AwaitsSignal || (wait == MethodRole::Sleeps && frame.site &&
                                                             frame.site->innermost == CallSite::Loop::Guard);
  const bool is_wrapper = !is_in_service_ && code_frames_ <= kMaxWrappers;
  if (frame.guess == MethodRole::AwaitsStop) {
    awaits_stop_ = awaits_stop_ || (is_wrapper && waits_inside());
  } else if (frame.guess == MethodRole::Requests || frame.guess == MethodRole::AwaitsWork) {
    // A loop that reads may be a download or a subscription. The innermost name that tells decides.
    if (wait != MethodRole::Reads || std::exchange(has_named_read_, true)) return;
    has_work_in_hand_ = has_work_in_hand_ || frame.guess == MethodRole::Requests;
  } else if (frame.guess == MethodRole::AwaitsPermit && is_wrapper &&
             (wait == MethodRole::Takes || wait == MethodRole::AwaitsPermit)) {
    if (wait == MethodRole::Takes) wait = MethodRole::Borrows;
    has_work_in_hand_ = true;
  } else if (frame.guess != MethodRole::None && is_wrapper && is_plain) {
    wait = frame.guess;
    has_work_in_hand_ = true;
  }
}

void StackSummary::add_call(const CallSite& site) {
  using Loop = CallSite::Loop;
  has_sites_ = true;
  if (poll == Loop::None && !may_repeat && (site.innermost == Loop::Guard || site.innermost == Loop::Retry) &&
      wait != MethodRole::Reads) {
    poll = site.innermost;
    poll_depth = java_frames_ - 1;
  }
  if (site.borrows && wait == MethodRole::Takes) wait = MethodRole::Borrows;
  const bool pauses_in_work = wait == MethodRole::Sleeps &&
                              (poll == Loop::Retry || (poll == Loop::None && rest == CallSite::Rest::Work));
  // A method that starts some work, and ends in a wait, may only be keeping the program alive.
  const bool awaits_answer = site.follows_request && wait != MethodRole::Sleeps &&
                             wait != MethodRole::AwaitsLatch && wait != MethodRole::AwaitsThreads;
  has_work_in_hand_ =
      has_work_in_hand_ || site.borrows || pauses_in_work || site.follows_input || awaits_answer;
  awaits_stop_ = awaits_stop_ || site.awaits_stop;
  may_repeat = may_repeat || site.outermost >= Loop::Counted;
  is_in_service_ = site.outermost == Loop::Service;
  rest = std::max(rest, site.outermost >= Loop::Counted ? CallSite::Rest::Work : site.rest);
}

bool StackSummary::is_idle() const {
  if (!has_code_) return is_asleep_;
  if (is_in_request || is_exiting || wait == MethodRole::None) return false;
  if (awaits_stop_ && waits_inside()) return true;
  if (wait == MethodRole::AwaitsWork) return true;
  if (wait == MethodRole::Reads && awaits_user_) return !keeps_clients_waiting_;
  if (!has_sites_) return is_idle_by_depth();
  if (has_work_in_hand_) return false;
  switch (wait) {
    case MethodRole::Reads:
      return is_in_service_ || (rest == CallSite::Rest::Nothing && (reads_pipe_ || !is_in_task));
    case MethodRole::Sleeps:
      return is_in_service_ || (poll == CallSite::Loop::None && rest != CallSite::Rest::Work && !is_in_task);
    case MethodRole::Takes:
    case MethodRole::AwaitsSignal:
    case MethodRole::AwaitsPermit: return is_in_service_ || (rest == CallSite::Rest::Nothing && !is_in_task);
    case MethodRole::AwaitsLatch:
    case MethodRole::AwaitsThreads: return rest == CallSite::Rest::Nothing && !is_in_task;
    default: return false;
  }
}

// For the JDK's own threads, and for files that have no call sites.
bool StackSummary::is_idle_by_depth() const {
  switch (wait) {
    // A task may be a consumer's whole loop.
    case MethodRole::Takes: return !is_in_task || own_frames <= 2;
    // A thread's own loop pauses between its rounds.
    case MethodRole::Sleeps: return own_frames == 0 || (own_frames == 1 && !is_in_task);
    case MethodRole::AwaitsSignal: return own_frames == 0 || (own_frames == 1 && !is_in_task) || is_main;
    case MethodRole::Reads: return code_frames_ == 0 && !has_work_in_hand_;
    case MethodRole::AwaitsLatch:
    case MethodRole::AwaitsThreads: return is_main;
    default: return false;
  }
}

std::pair<const char*, const char*> purpose_of_wait(MethodRole wait) {
  switch (wait) {
    case MethodRole::Sleeps: return {"sleep", "a sleep"};
    case MethodRole::Takes: return {"queue", "an element of a queue"};
    case MethodRole::Puts: return {"queue", "room in a queue"};
    case MethodRole::Logs: return {"queue", "room in the log's queue"};
    case MethodRole::AwaitsSignal: return {"condition", "a condition"};
    case MethodRole::AwaitsPermit: return {"pool", "a permit"};
    case MethodRole::Borrows: return {"pool", "a pool"};
    case MethodRole::AwaitsLatch:
    case MethodRole::AwaitsBarrier:
    case MethodRole::AwaitsThreads: return {"threads", "other threads"};
    case MethodRole::AwaitsResult: return {"future", "a future"};
    case MethodRole::AwaitsProcess: return {"process", "a child process"};
    case MethodRole::Locks: return {"lock", "a lock"};
    case MethodRole::Resolves: return {"lookup", "a name lookup"};
    case MethodRole::Connects: return {"socket", "a new connection"};
    case MethodRole::Reads:
    case MethodRole::Writes: return {"socket", "a socket"};
    default: return {"", ""};
  }
}

std::vector<StackSummary> summarise_stacks(const Dump& dump) {
  std::vector<FrameMeaning> meanings(dump.frames.size());
  std::transform(dump.frames.begin(), dump.frames.end(), meanings.begin(), FrameMeaning::of);
  std::vector<StackSummary> stacks;
  stacks.reserve(dump.threads.size());
  for (const ThreadDump& thread : dump.threads) {
    StackSummary& stack = stacks.emplace_back(thread.io);
    for (const std::uint32_t frame : thread.frames) stack.add(meanings[frame]);
  }
  return stacks;
}

std::string place_of(const Dump& dump, const ThreadDump& thread) {
  const std::vector<std::size_t> telling = telling_frames(dump, thread);
  if (telling.empty()) return {};
  const Frame& frame = dump.frames[thread.frames[telling[0]]];
  if (frame.kind == Frame::Kind::Java) return frame.class_name + "." + frame.name;
  return frame.name.empty() ? frame.library : frame.name;
}

}  // namespace jstk
