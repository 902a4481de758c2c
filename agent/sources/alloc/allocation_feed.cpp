#include "sources/alloc/allocation_feed.h"

#include <mutex>

#include "base/error.h"
#include "capture/own_stack.h"
#include "model/method_pattern.h"
#include "recording/shared_gates.h"
#include "runtime/jvm_names.h"
#include "runtime/own_environment.h"
#include "sources/alloc/buffer_sampling.h"
#include "sources/alloc/sample_correction.h"
#include "sources/alloc/thread_buffer.h"

namespace jstk {
namespace {

constinit SharedGates<AllocationSubscriber> subscribers;
// By place. Zero where there is no subscriber.
constinit std::array<std::atomic<std::uint64_t>, kMostSharers> subscribed_intervals{};

class AllocationFeed : public std::enable_shared_from_this<AllocationFeed> {
 public:
  AllocationFeed(const Vm& vm, const ThreadHandles& handles) : vm_(vm), handles_(handles) {}

  void start(const SourceContext& context, const JvmAccess& jvm, std::uint64_t interval) {
    interval_ = interval;
    if (!vm_.facts().samples_allocations) {
      buffers_ = BufferSampling::start(context, jvm,
                                       std::bind_front(&AllocationFeed::on_full_buffer, shared_from_this()));
      return;
    }
    if (vm_.facts().defers_allocation_samples) layout_.emplace(vm_.tables);
    jvmti_.open(jvm.vm, shared_from_this());
    const auto callback = [](jvmtiEnv* own, JNIEnv* jni, jthread, jobject object, jclass klass, jlong size) {
      OwnEnvironment::tell<&AllocationFeed::on_sampled_object>(own, JSTK_OWN_FRAME, jni, object, klass, size);
    };
    if (sample_allocations(jvmti_.get(), static_cast<jint>(interval), callback)) return;
    jvmti_.close();
    throw Error("another profiler is sampling allocations, and the JVM allows only one; end that one first");
  }

  void set_interval(std::uint64_t interval) {
    if (interval == interval_) return;
    interval_ = interval;
    buffers_ ? buffers_->set_interval(interval)
             : set_sampling_interval(jvmti_.get(), static_cast<jint>(interval));
  }

  void stop(const JvmAccess& jvm) {
    jvmti_.close();
    // It refers back to the feed.
    if (buffers_) std::exchange(buffers_, nullptr)->stop(jvm);
  }

  void find_unseen() const {
    if (buffers_) buffers_->find_unseen(tell_unseen);
  }

 private:
  static void tell_unseen(const ThreadRef& thread, std::uint64_t bytes) {
    subscribers.visit_each([&](AllocationSubscriber& subscriber, std::size_t /*place*/) {
      subscriber.on_unseen(thread, bytes);
    });
  }

  static void tell(const SampledAllocation& allocation, std::uint64_t interval) {
    subscribers.visit_each([&](AllocationSubscriber& subscriber, std::size_t place) {
      const std::uint64_t own = subscribed_intervals[place];
      if (own != 0)
        subscriber.on_allocation(allocation,
                                 own > interval ? sampled_weight(allocation.weight, own) : allocation.weight);
    });
  }

  // A thread draws the way to its next sample at each sample, so a new interval holds only from its next one
  // on.
  void on_sampled_object(OwnFrame frame, JNIEnv* jni, jobject object, jclass klass, jlong size) {
    static thread_local std::int64_t feed_start_us = 0;
    static thread_local std::uint64_t drawn_interval = 0;
    static thread_local SampleCorrection correction;
    const Address thread = handles_.java_thread_of(jni);
    const std::uint64_t now = interval_;
    const bool is_first = std::exchange(feed_start_us, start_us_) != start_us_;
    const std::uint64_t interval = is_first ? now : drawn_interval;
    drawn_interval = now;
    std::uint64_t weight = weight_of_sampled(size, interval);
    if (layout_) {
      const auto allocated = static_cast<std::uint64_t>(allocated_.of(thread));
      const bool is_hastened = vm_.facts().hastens_allocation_samples;
      if (is_first)
        correction = {interval, allocated - std::min<std::uint64_t>(allocated, size + interval), is_hastened};
      weight = correction.weigh(
          {static_cast<std::uint64_t>(size), allocated,
           std::cmp_less(size, std::min(own_word(thread, layout_->waste_limit_words) * kWord, interval / 16)),
           std::cmp_equal(own_word(thread, layout_->top) - own_word(thread, layout_->start), size)});
      if (now != interval) correction = {now, allocated, is_hastened};
    }
    if (weight != 0)
      tell({frame, class_name(jvmti_.get(), klass), static_cast<std::uint64_t>(size), weight, jni, object},
           interval);
  }

  void on_full_buffer(OwnFrame frame, Address klass, std::uint64_t size, std::uint64_t weight) {
    if (klass == 0)
      return tell_unseen({gettid(), own_java_thread(vm_.layout, reinterpret_cast<Address>(frame.link))},
                         weight);
    const std::string name = vm_.classes.name_of(klass);
    tell({frame, source_type(name.starts_with('[') ? name : "L" + name + ";"), size, weight}, interval_);
  }

  const Vm& vm_;
  const ThreadHandles& handles_;
  const AllocatedBytes allocated_{vm_};
  const std::int64_t start_us_ = unix_time_us();
  std::atomic<std::uint64_t> interval_{0};
  OwnEnvironment jvmti_;
  // Only where the JVM's samples need correcting.
  std::optional<ThreadBufferLayout> layout_;
  // Only before JDK 11.
  std::shared_ptr<BufferSampling> buffers_;
};

struct CurrentFeed {
  // Never held across a call into the JVM.
  std::mutex mutex;
  std::shared_ptr<AllocationFeed> feed;
};

// Never destroyed, since recordings may run until the process is gone.
CurrentFeed& current_feed() {
  static auto* const current = new CurrentFeed;
  return *current;
}

// Zero if nobody subscribes.
std::uint64_t shortest_interval() {
  std::uint64_t shortest = 0;
  for (const std::uint64_t interval : subscribed_intervals) {
    if (interval != 0 && (shortest == 0 || interval < shortest)) shortest = interval;
  }
  return shortest;
}

}  // namespace

std::size_t subscribe_to_allocations(const SourceContext& context, const JvmAccess& jvm,
                                     const std::shared_ptr<AllocationSubscriber>& subscriber) {
  const std::optional<std::size_t> place = subscribers.open(subscriber);
  if (!place) throw Error(too_many_sharers("alloc"));
  subscribed_intervals[*place] = context.stream->options().alloc.value_or(1);
  CurrentFeed& current = current_feed();
  if (current.feed) {
    current.feed->set_interval(shortest_interval());
    return *place;
  }
  try {
    auto feed = std::make_shared<AllocationFeed>(context.jvm.vm, jvm.handles);
    feed->start(context, jvm, shortest_interval());
    const std::lock_guard lock(current.mutex);
    current.feed = std::move(feed);
  } catch (const std::exception&) {
    unsubscribe_from_allocations(jvm, *place, subscriber.get());
    throw;
  }
  return *place;
}

void unsubscribe_from_allocations(const JvmAccess& jvm, std::size_t place, AllocationSubscriber* subscriber) {
  subscribed_intervals[place] = 0;
  subscribers.close(place, subscriber);
  CurrentFeed& current = current_feed();
  if (!current.feed) return;
  if (const std::uint64_t interval = shortest_interval(); interval != 0)
    return current.feed->set_interval(interval);
  std::unique_lock lock(current.mutex);
  const std::shared_ptr<AllocationFeed> feed = std::exchange(current.feed, nullptr);
  lock.unlock();
  feed->stop(jvm);
}

void find_unseen_allocations() {
  CurrentFeed& current = current_feed();
  const std::lock_guard lock(current.mutex);
  if (current.feed) current.feed->find_unseen();
}

}  // namespace jstk
