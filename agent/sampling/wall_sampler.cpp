#include "core/dump/retry.h"
#include "core/records/json_writer.h"
#include "output/worker.h"
#include "sampling/samplers.h"
#include "sampling/thread_watch.h"

namespace jstk {
namespace {

using namespace std::chrono_literals;

// Samples in a row that are alike make one record, of at most this much time.
constexpr Duration kLongestRun = 10s;

class WallRound {
 public:
  explicit WallRound(const SourceContext& context)
      : context_(context), stream_(*context.stream), watch_(context.jvm, stream_.options()) {}

  // Each thread gets a sample of this weight.
  void sample(std::uint32_t weight) {
    if (watch_.refresh()) adopt(watch_.threads());
    moved_.clear();
    moved_refs_.clear();
    for (Watched& thread : threads_) {
      const std::int64_t cpu_ns = thread_cpu_time(thread.ref.tid);
      if (cpu_ns >= 0 && (cpu_ns == thread.still_at_ns || is_still_blocking(thread))) {
        add(thread, weight);
      } else if (cpu_ns >= 0) {
        thread.still_at_ns = cpu_ns;
        moved_.push_back(&thread);
        moved_refs_.push_back(thread.ref);
      }
    }
    const Options& options = stream_.options();
    context_.capturer.capture_all(
        moved_refs_, stream_.depth(), CaptureDetail::NativeFrames, {options.signal, options.signal_sleepers},
        [&](std::size_t index, const Stack& stack) { take(*moved_[index], stack, weight); });
    if (Clock::now() >= next_flush_) {
      next_flush_ = Clock::now() + kLongestRun;
      write_all();
    }
    if (std::exchange(has_written_, false)) stream_.flush();
  }

  void write_all() {
    for (Watched& thread : threads_) {
      write_run(thread);
      // An old store is freed once no thread holds one of its stacks.
      if (thread.stack && !stream_.is_current(thread.stack)) thread.still_at_ns = -1;
    }
  }

 private:
  struct Watched {
    ThreadRef ref;
    // While its CPU clock shows this, the thread has not run and `stack` holds.
    std::int64_t still_at_ns = -1;
    EventStream::StackRef stack;
    std::string members;
    std::int64_t since_us = 0;
    std::uint32_t weight = 0;
    bool was_blocking = false;
  };

  // Asking it again would hold up each round for a second.
  [[nodiscard]] bool is_still_blocking(const Watched& thread) const {
    const Process& process = context_.jvm.process;
    return thread.was_blocking && process.blocks_signal(thread.ref.tid, stream_.options().signal) &&
           !process.sleep_of(thread.ref.tid);
  }

  void adopt(const std::vector<ThreadRef>& refs) {
    std::unordered_map<pid_t, Watched*> before;
    for (Watched& thread : threads_) before.emplace(thread.ref.tid, &thread);
    std::vector<Watched> now;
    for (const ThreadRef& ref : refs) {
      const auto known = before.find(ref.tid);
      const bool is_same = known != before.end() && known->second->ref == ref;
      now.push_back(is_same ? std::exchange(*known->second, {}) : Watched{.ref = ref});
    }
    for (Watched& gone : threads_) write_run(gone);
    threads_ = std::move(now);
  }

  void take(Watched& thread, const Stack& stack, std::uint32_t weight) {
    const WalkResult& walk = stack.result;
    ThreadLabel label{.tid = thread.ref.tid};
    const bool has_java_name =
        read_java_label(context_.jvm.vm, thread.ref.java_thread, may_be_virtual(walk), label);
    const bool is_settled = !is_passing(walk.end) && has_java_name == (thread.ref.java_thread != 0);
    if (!stack.sleep || !is_settled) thread.still_at_ns = -1;
    if (walk.end == WalkEnd::ThreadExited) return;
    thread.was_blocking = walk.end == WalkEnd::SignalBlocked;
    if (!has_java_name) {
      const std::string name = context_.jvm.process.thread_name(label.tid);
      label.name_size = static_cast<std::uint8_t>(name.copy(label.name.data(), label.name.size()));
    }
    std::string members = stream_.thread_members(label);
    if (stack.sleep && !members.empty()) JsonWriter(members).key("asleep").boolean(true);
    EventStream::StackRef stored = stream_.intern(stack.frames, walk.end, label.is_virtual);
    if (stored != thread.stack || members != thread.members) write_run(thread);
    thread.stack = std::move(stored);
    thread.members = std::move(members);
    add(thread, weight);
  }

  static void add(Watched& thread, std::uint32_t weight) {
    if (thread.weight == 0) thread.since_us = unix_time_us();
    thread.weight += weight;
  }

  void write_run(Watched& thread) {
    const std::uint32_t weight = std::exchange(thread.weight, 0);
    if (weight == 0 || thread.members.empty()) return;
    stream_.write_sample(thread.since_us, thread.members, "wall", weight, *thread.stack);
    has_written_ = true;
  }

  const SourceContext& context_;
  EventStream& stream_;
  ThreadWatch watch_;
  std::vector<Watched> threads_;
  std::vector<Watched*> moved_;
  std::vector<ThreadRef> moved_refs_;
  Clock::time_point next_flush_ = Clock::now() + kLongestRun;
  bool has_written_ = false;
};

class WallSampler : public Source {
 public:
  void start(const SourceContext& context) override {
    worker_.start("wall", [self = shared(this), context] { self->run(context); });
  }

  void finish(Counts& /*totals*/) override { worker_.stop(); }

 private:
  void run(const SourceContext& context) {
    const Duration interval = context.stream->options().wall.value_or(1s);
    const pid_t own_tid = gettid();
    WallRound round(context);
    Clock::time_point due = Clock::now();
    for (Clock::time_point earliest = due; worker_.pause_until(std::max(due, earliest));) {
      // A late round stands for those that it has missed.
      const Clock::time_point now = Clock::now();
      const std::int64_t weight = 1 + (now - due) / interval;
      due += weight * interval;
      const std::int64_t cpu_before = thread_cpu_time(own_tid);
      round.sample(static_cast<std::uint32_t>(weight));
      // However many threads there are, this takes at most a quarter of a processor.
      earliest = now + 4 * Duration(thread_cpu_time(own_tid) - cpu_before);
    }
    round.write_all();
  }

  Worker worker_;
};

}  // namespace

std::shared_ptr<Source> make_wall_sampler() { return std::make_shared<WallSampler>(); }

}  // namespace jstk
