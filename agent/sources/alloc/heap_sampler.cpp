#include "sources/alloc/heap_sampler.h"

#include "recording/own_stack_recorder.h"
#include "recording/sampling.h"
#include "sources/alloc/allocation_feed.h"
#include "sources/alloc/live_objects.h"
#include "sources/alloc/unsampled_buffers.h"
#include "support/worker.h"

namespace jstk {
namespace {

class HeapSampler : public Source, public AllocationSubscriber {
 public:
  void start(const SourceContext& context) override {
    context_ = std::make_unique<SourceContext>(context);
    recorder_ = std::make_unique<OwnStackRecorder>(context);
    interval_ = context.stream->options().alloc.value_or(1);
    const bool wants_live = context.stream->options().live;
    if (wants_live && !context.jvm.vm.facts().samples_allocations) {
      context.stream->notify(LogLevel::Error,
                             "live needs JDK 11 or later, so only alloc is recorded; 'jcmd PID "
                             "GC.class_histogram' shows what is in the heap");
    } else if (wants_live) {
      live_ = std::make_unique<LiveObjects>(context.jvm.vm);
      survivors_ = Survivors::start(*context.stream, {"alloc", "live", "class", "objects"}, *live_);
    }
    // A census may take long, and needs a thread of its own.
    if (live_) worker_.start("live", [self = shared(this)] { self->follow_objects(); });
    context.stream->add_chore([self = weak_from_this(), this] {
      if (const auto alive = self.lock(); alive && !is_finished_) record_unsampled_buffers();
    });
  }

  void connect(const JvmAccess& jvm) override {
    place_ = subscribe_to_allocations(*context_, jvm, shared(this));
    note_unsampled_buffers(jvm);
  }

  void finish(Counts& totals) override {
    worker_.stop();
    record_unsampled_buffers();
    is_finished_ = true;
    if (survivors_) survivors_->finish();
    if (context_->jvm.vm.facts().samples_allocations || seen_bytes_ + unseen_bytes_ == 0) return;
    const std::uint64_t unseen = unseen_bytes_;
    totals.emplace_back("unseen_bytes", unseen);
    if (unseen > seen_bytes_ / 20)
      context_->stream->notify(
          LogLevel::Warn,
          std::to_string(100 * unseen / (unseen + seen_bytes_)) +
              "% of the allocated bytes have no samples, since this JDK does not tell of all that code "
              "allocates before it is fully compiled; start the JVM with -XX:-FastTLABRefill, or use G1");
  }

  void disconnect(const JvmAccess& jvm) override {
    if (place_) unsubscribe_from_allocations(jvm, *place_, this);
    if (live_) live_->close(jvm.jni);
  }

 private:
  void follow_objects() {
    do {
      live_->look_at_heap();
      survivors_->tend();
    } while (worker_.pause_until(Clock::now() + std::chrono::milliseconds(500)));
  }

  void note_unsampled_buffers(const JvmAccess& jvm) {
    auto unsampled =
        std::make_unique<UnsampledBuffers>(context_->jvm.vm, jvm.handles.java_thread_of(jvm.jni));
    const std::lock_guard lock(unsampled_mutex_);
    unsampled_ = std::move(unsampled);
  }

  void record_unsampled_buffers() {
    if (const std::lock_guard lock(unsampled_mutex_); unsampled_)
      unsampled_->look(std::bind_front(&HeapSampler::record_unseen, this));
    find_unseen_allocations();
  }

  void on_unseen(const ThreadRef& thread, std::uint64_t bytes) override {
    if (is_finished_) return;
    unseen_bytes_ += bytes;
    record_unseen(thread, bytes);
  }

  // They have neither a stack nor a class, but without them the other rows' shares would be wrong.
  void record_unseen(const ThreadRef& thread, std::uint64_t bytes) const {
    const std::uint64_t weight = sampled_weight(bytes, interval_);
    ThreadLabel label{.tid = thread.tid};
    if (weight == 0) return;
    if (!read_java_label(context_->jvm.vm, thread.java_thread, false, label)) label.set_name("unknown");
    // They may have changed meanwhile.
    label.set_labels({});
    FieldBuilder fields;
    fields.key("of").text("alloc").key("class").text("unknown").key("bytes").integer(
        static_cast<std::int64_t>(weight));
    RawEvent{.type = "unseen", .time_us = unix_time_us(), .thread = label.bytes(), .fields = fields.view()}
        .push_to(context_->stream->ring());
  }

  void on_allocation(const SampledAllocation& allocation, std::uint64_t weight) override {
    if (is_finished_) return;
    seen_bytes_ += allocation.weight;
    if (const std::lock_guard lock(unsampled_mutex_); unsampled_)
      unsampled_->note_sample(
          gettid(), allocation.weight,
          [this](const ThreadRef& thread, std::uint64_t bytes) { record_unseen(thread, bytes); });
    if (weight == 0) return;
    const std::uint32_t factor =
        live_ ? live_->draw_factor(allocation.class_name, allocation.size, weight) : 0;
    const std::int64_t time_us = steady_time_us();
    const std::uint64_t token = factor != 0 ? live_->watch(allocation.jni, allocation.object, time_us) : 0;
    FieldBuilder fields;
    fields.key("class")
        .text(allocation.class_name)
        .key("size")
        .integer(static_cast<std::int64_t>(allocation.size));
    fields.key("bytes")
        .integer(static_cast<std::int64_t>(weight))
        .key("objects")
        .integer(count_for(weight, allocation.size));
    RawEvent event{.type = "alloc",
                   .token = token,
                   .token_factor = factor,
                   .token_time_us = time_us,
                   .fields = fields.view()};
    event.hides_jvm_frames = true;
    if (!recorder_->record(allocation.frame, event) && token != 0) live_->forget(token);
  }

  std::unique_ptr<SourceContext> context_;
  std::unique_ptr<OwnStackRecorder> recorder_;
  std::uint64_t interval_ = 0;
  std::atomic<bool> is_finished_{false};
  std::optional<std::size_t> place_;
  std::atomic<std::uint64_t> seen_bytes_{0};
  std::atomic<std::uint64_t> unseen_bytes_{0};
  std::mutex unsampled_mutex_;
  std::unique_ptr<UnsampledBuffers> unsampled_;
  std::unique_ptr<LiveObjects> live_;
  std::shared_ptr<Survivors> survivors_;
  Worker worker_;
};

}  // namespace

std::shared_ptr<Source> make_heap_sampler() { return std::make_shared<HeapSampler>(); }

}  // namespace jstk
