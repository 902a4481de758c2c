// The JVM begins to sample a thread only at its next allocation buffer, and the present one may hold
// megabytes. Only the thread itself can safely end its buffer, so for the others this counts what goes into
// theirs.
#pragma once

#include <atomic>
#include <functional>
#include <unordered_map>

#include "capture/guarded_memory.h"
#include "hotspot/java_threads.h"
#include "sources/alloc/thread_buffer.h"

namespace jstk {

class UnsampledBuffers {
 public:
  using Tell = std::function<void(const ThreadRef&, std::uint64_t bytes)>;

  // Just after sampling has been turned on, by the thread `self`, which is in native code.
  UnsampledBuffers(const Vm& vm, Address self) : vm_(vm), layout_(vm.tables), allocated_(vm) {
    // As the JVM does it: the buffer looks full, and the real end is kept in the next word.
    const bool has_sampler = vm.facts().samples_allocations;
    if (has_sampler) {
      // A collection may take the buffer away meanwhile.
      const std::atomic_ref end(own_word(self, layout_.end));
      Address old_end = end;
      end.compare_exchange_strong(old_end, std::atomic_ref(own_word(self, layout_.top)));
    }
    GuardedMemory memory;
    for (const ThreadRef& thread : list_java_threads(vm)) {
      const Address top = memory.word(thread.java_thread + layout_.top);
      const Address end = memory.word(thread.java_thread + layout_.end);
      const bool has_sampling_point =
          has_sampler && end != memory.word(thread.java_thread + layout_.end + kWord);
      if (top < end && !has_sampling_point)
        buffers_[thread.tid] = {thread, top, end, allocated_.of(thread.java_thread)};
    }
  }

  // What a sample stands for has gone into later buffers. The thread may end before the next look.
  void note_sample(pid_t tid, std::uint64_t weight, const Tell& tell) {
    const auto entry = buffers_.find(tid);
    if (entry == buffers_.end()) return;
    entry->second.allocated += static_cast<std::int64_t>(weight);
    if (!is_in_use(entry->second) && settle(entry->second, tell)) buffers_.erase(entry);
  }

  // Often. Tells of the bytes that have gone into each buffer since the last call.
  void look(const Tell& tell) {
    for (auto entry = buffers_.begin(); entry != buffers_.end();)
      entry = settle(entry->second, tell) ? buffers_.erase(entry) : std::next(entry);
  }

 private:
  struct Buffer {
    ThreadRef thread;
    Address top;
    Address end;
    std::int64_t allocated;
  };

  [[nodiscard]] bool is_in_use(const Buffer& buffer) const {
    return GuardedMemory().word(buffer.thread.java_thread + layout_.end) == buffer.end;
  }

  // Returns true if nothing more can go into it.
  bool settle(Buffer& buffer, const Tell& tell) const {
    GuardedMemory memory;
    const Address thread = buffer.thread.java_thread;
    const bool is_same = is_in_use(buffer);
    const std::int64_t allocated = allocated_.of(thread);
    if (JavaThread<GuardedMemory>(memory, vm_.layout, thread).tid() != buffer.thread.tid) return true;
    // Of a buffer that is gone, it is known only that the thread has not put more into it than this.
    const Address top =
        std::clamp(is_same ? memory.word(thread + layout_.top)
                           : buffer.top + std::max<std::int64_t>(allocated - buffer.allocated, 0),
                   buffer.top, buffer.end);
    if (top != buffer.top) tell(buffer.thread, top - buffer.top);
    buffer.top = top;
    buffer.allocated = allocated;
    return !is_same;
  }

  const Vm& vm_;
  const ThreadBufferLayout layout_;
  const AllocatedBytes allocated_;
  std::unordered_map<pid_t, Buffer> buffers_;
};

}  // namespace jstk
