#include "sources/waits/startup_sampler.h"

#include "base/text.h"
#include "libraries/class_origins.h"
#include "libraries/frame_roles.h"
#include "model/startup_step.h"
#include "model/struct_fields.h"
#include "os/control_groups.h"
#include "runtime/class_handles.h"
#include "runtime/own_environment.h"
#include "sources/waits/long_wait.h"
#include "support/worker.h"

namespace jstk {
namespace {

bool loads_a_class(const Frame& frame) {
  if (frame.kind != Frame::Kind::Java)
    return frame.name.starts_with("SystemDictionary::") ||
           frame.name.starts_with("InstanceKlass::link_class");
  return frame.class_name.ends_with("ClassLoader") &&
         (frame.name == "loadClass" || frame.name.starts_with("defineClass"));
}

// Of a stack that runs, or with `is_asleep` waits. A class's jar is not known until it is loaded.
StartupStep step_of(const NumberedStack& stack, bool is_asleep) {
  StartupStep step{is_asleep ? StartupStep::Kind::Wait : StartupStep::Kind::Run};
  FrameRole best = FrameRole::Native;
  for (const NumberedFrame* numbered : stack.frames) {
    const auto frame = struct_from<Frame>(numbered->fields);
    const FrameRole role = role_of(frame);
    if (numbered == stack.frames[0] && frame.mode == "interpreted") step.interpreted_ns = 1;
    if (step.kind != StartupStep::Kind::Init && loads_a_class(frame))
      return {.kind = StartupStep::Kind::Load, .interpreted_ns = step.interpreted_ns};
    if (frame.name == "<clinit>" && (step.kind != StartupStep::Kind::Init || role < best)) {
      step.kind = StartupStep::Kind::Init;
      step.name = frame.class_name;
      best = role;
    } else if (step.kind != StartupStep::Kind::Init && role < best) {
      step.name = frame.class_name + "." + frame.name;
      best = role;
    }
  }
  return step;
}

// Such as "guava.jar".
std::string short_source(std::string_view path) {
  while (path.ends_with('/') || path.ends_with('!')) path.remove_suffix(1);
  if (path.empty() || path.starts_with("/java.") || path.starts_with("/jdk.")) return "the JDK";
  return std::string(path.ends_with(".jar") ? path.substr(path.rfind('/') + 1) : path);
}

class StartupSampler : public Source {
 public:
  [[nodiscard]] bool uses_ring() const override { return false; }
  [[nodiscard]] bool needs_jvmti() const override { return false; }
  void start(const SourceContext& context) override { context_.emplace(context); }

  // At launch, this comes on the main thread.
  void connect(const JvmAccess& jvm) override {
    if (!jvm.is_launch || !context_->stream->options().wants_all_threads()) return;
    main_ = {gettid(), jvm.handles.java_thread_of(jvm.jni)};
    origins_.emplace(context_->jvm.vm);
    jvmti_.open(jvm.vm, shared(this));
    jvmtiEventCallbacks callbacks{};
    callbacks.ClassLoad = [](jvmtiEnv* own, JNIEnv*, jthread, jclass klass) {
      OwnEnvironment::tell<&StartupSampler::on_class>(own, klass);
    };
    callbacks.ThreadEnd = [](jvmtiEnv* own, JNIEnv*, jthread) {
      OwnEnvironment::tell<&StartupSampler::on_main_ended>(own);
    };
    set_callbacks(jvmti_.get(), callbacks);
    jthread self = nullptr;
    if (jvmti_->GetCurrentThread(&self) != JVMTI_ERROR_NONE) return;
    for (const jvmtiEvent event : {JVMTI_EVENT_CLASS_LOAD, JVMTI_EVENT_THREAD_END})
      jvmti_->SetEventNotificationMode(JVMTI_ENABLE, event, self);
    worker_.start("startup", [owner = shared(this)] { owner->run(); });
  }

  void finish(Counts& /*totals*/) override { worker_.stop(); }
  void disconnect(const JvmAccess& /*jvm*/) override { jvmti_.close(); }

 private:
  void on_main_ended() { has_main_ended_ = true; }

  // Only the class in whose loading a sample has fallen costs anything.
  void on_class(jclass klass) {
    if (!wants_source_.load(std::memory_order_relaxed)) return;
    std::string source = short_source(origins_->steady_source_of(klass_of(context_->jvm.vm, klass)));
    const std::lock_guard lock(mutex_);
    source_ = std::move(source);
    wants_source_ = false;
  }

  // The gaps grow with the time, so there are about 2,000 samples at most.
  void run() {
    using namespace std::chrono_literals;
    WaitLedger waits(*context_);
    const std::int64_t quota = read_cpu_quota(Process::self());
    const Clock::time_point start = Clock::now();
    std::int64_t runnable_ns = time_without_processor();
    for (Clock::time_point last = start;
         last < start + 2min && worker_.pause_until(last + std::max<Duration>(10ms, (last - start) / 500)) &&
         !has_main_ended_;) {
      std::optional<StartupStep> step = look(waits);
      if (has_main_ended_) break;
      if (!step) step = steps_.empty() ? StartupStep() : steps_.back();
      const Clock::time_point now = Clock::now();
      step->time_us = context_->stream->unix_time_us_at(last);
      step->duration_ns = (now - std::exchange(last, now)).count();
      const std::int64_t runnable_before_ns = std::exchange(runnable_ns, time_without_processor());
      step->runnable_ns = std::max<std::int64_t>(runnable_ns - runnable_before_ns, 0);
      step->interpreted_ns =
          step->interpreted_ns == 0 ? 0 : std::max<std::int64_t>(step->duration_ns - step->runnable_ns, 0);
      step->cpu_quota = quota;
      idle_time_ =
          step->kind == StartupStep::Kind::Idle ? idle_time_ + Duration(step->duration_ns) : Duration();
      add(std::move(*step));
      if (idle_time_ > 6s) break;
    }
    wants_source_ = false;
    write(0);
  }

  [[nodiscard]] std::int64_t time_without_processor() const {
    return number_after(Process::self().read_thread(main_.tid, "schedstat"), " ", 0);
  }

  // Empty if its stack is not to be had just now.
  std::optional<StartupStep> look(WaitLedger& waits) {
    const std::optional<Sleep> sleep = context_->jvm.process.sleep_of(main_.tid);
    const std::optional<ThreadSample> sampled =
        sleep ? sample_waiter(*context_, main_) : take_sample(*context_, main_);
    if (!sampled || !sampled->stack) return std::nullopt;
    // Its wait for the shutdown hooks must not pass for the rest that ends the start.
    if (std::ranges::any_of(sampled->stack->frames, [](const NumberedFrame* frame) {
          return frame->fields.text("class") == "java.lang.Shutdown";
        }))
      has_main_ended_ = true;
    LongWait wait;
    const bool is_idle = sleep && waits.examine(wait, sampled, sleep, false);
    StartupStep step = step_of(*sampled->stack, is_idle || wait.state == LongWait::State::Recorded);
    if (step.kind == StartupStep::Kind::Wait && is_idle) step.kind = StartupStep::Kind::Idle;
    if (step.kind != StartupStep::Kind::Load)
      std::tie(step.means, step.subject) = std::tie(wait.kind, wait.subject);
    return step;
  }

  void add(StartupStep step) {
    if (const std::lock_guard lock(mutex_); !wants_source_) {
      for (StartupStep& earlier : steps_) {
        if (earlier.kind == StartupStep::Kind::Load && earlier.name.empty()) earlier.name = source_;
      }
      wants_source_ = step.kind == StartupStep::Kind::Load && step.name.empty();
    }
    if (steps_.empty() || !steps_.back().extend(step)) steps_.push_back(std::move(step));
    // A JVM that is killed for its slow start must not take them along.
    if (steps_.back().end_us() - steps_[0].time_us > 1000000)
      write(steps_.size() > 1 && wants_source_ ? 1 : 0);
  }

  void write(std::size_t kept) {
    for (const StartupStep& step : std::span(steps_).first(steps_.size() - kept)) {
      FieldBuilder fields;
      context_->stream->write({"startup", step.time_us, add_fields(fields, step).view()});
    }
    steps_.erase(steps_.begin(), steps_.end() - static_cast<std::ptrdiff_t>(kept));
  }

  std::optional<SourceContext> context_;
  ThreadRef main_;
  OwnEnvironment jvmti_;
  Worker worker_;
  std::atomic<bool> has_main_ended_{false};
  // Those that are still to be written.
  std::vector<StartupStep> steps_;
  Duration idle_time_{};

  // For the main thread.
  std::optional<ClassOrigins> origins_;
  std::mutex mutex_;
  std::atomic<bool> wants_source_{false};
  std::string source_;
};

}  // namespace

std::shared_ptr<Source> make_startup_sampler() { return std::make_shared<StartupSampler>(); }

}  // namespace jstk
