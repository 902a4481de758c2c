// Gets the stack of any thread of this process. Any thread may call, many at once, but no signal handler.
#pragma once

#include <csignal>
#include <mutex>

#include "capture/counters.h"
#include "capture/slot_pool.h"
#include "capture/thread_clock.h"
#include "core/dump/jvm_view.h"
#include "core/dump/stack_source.h"

namespace jstk {

struct CaptureSettings {
  int signal = SIGTRAP;
  bool signal_sleepers = false;
};

// One request for a stack, and then its answer.
class Capture {
 public:
  Capture(const ThreadRef& thread, std::uint32_t depth, bool native_frames)
      : thread_(thread), depth_(depth), native_frames_(native_frames) {}

  [[nodiscard]] const WalkResult& result() const { return result_; }
  [[nodiscard]] std::span<const RawFrame> frames() const {
    return lease_ ? lease_.slot().request.frames.first(result_.count) : std::span<const RawFrame>();
  }

 private:
  friend class Capturer;

  ThreadRef thread_;
  std::uint32_t depth_;
  bool native_frames_;
  SlotLease lease_;
  WalkResult result_;
  std::optional<Sleep> sleep_;
  // Set while a signal is on its way.
  std::optional<Clock::time_point> signalled_at_;
  unsigned retries_ = 0;
  unsigned rule_loads_ = 0;
};

class Capturer : public StackSource {
 public:
  explicit Capturer(JvmView& jvm);

  void configure(CaptureSettings settings) { settings_.store(settings); }
  [[nodiscard]] const CaptureCounters& counters() const { return counters_; }

  // The Java frames of the calling thread, which is in native code.
  Capture capture_self(Address java_thread, std::uint32_t depth);
  // The Java frames of another thread.
  Capture capture(const ThreadRef& thread, std::uint32_t depth);
  // Java and native frames. Running threads are signalled together, so that their waits for a processor
  // overlap.
  void capture_all(std::span<const ThreadRef> threads, std::uint32_t depth, const Receiver& receive) override;
  void capture_all(std::span<const ThreadRef> threads, std::uint32_t depth, bool native_frames,
                   const Receiver& receive);

 private:
  bool prepare(Capture& capture, SlotLease lease);
  void start(Capture& capture);
  void finish(Capture& capture);
  bool should_repeat(Capture& capture);
  void count(const Capture& capture);

  bool read_java_frames_in_place(Capture& capture);
  bool read_sleeper(Capture& capture);
  void send_signal(Capture& capture);
  void await_answer(Capture& capture);

  JvmView& jvm_;
  const pid_t pid_;
  std::atomic<CaptureSettings> settings_{};
  std::mutex install_mutex_;
  CaptureCounters counters_;
  StillnessWatch stillness_;
  SlotPool pool_;
};

}  // namespace jstk
