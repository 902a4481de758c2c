// Reads Java objects. The caller checks with Heap::epoch that no collection moved them meanwhile.
#pragma once

#include <map>
#include <thread>

#include "core/os/clock.h"
#include "core/records/dump.h"
#include "core/vmstructs/vm.h"
#include "core/walk/java_thread.h"

namespace jstk {

class JavaObjects {
 public:
  explicit JavaObjects(const Vm& vm) : vm(vm), memory(vm.source()), heap(memory, vm.layout.heap) {}
  JavaObjects(const JavaObjects&) = delete;
  JavaObjects& operator=(const JavaObjects&) = delete;
  ~JavaObjects() = default;

  // Repeats `read` until no collection has disturbed it. Returns false if that did not happen in time.
  // The time to wait for a pause to end is shared by all calls, so that a long one delays a dump only once.
  template <typename Read>
  bool read_steadily(const Read& read) {
    constexpr auto kPoll = std::chrono::microseconds(500);
    for (;;) {
      memory.faulted = false;
      vm.source().refresh();
      const std::int64_t epoch = heap.epoch();
      if (epoch >= 0) read();
      if (heap.is_unchanged_since(epoch)) return !memory.faulted;
      if (patience_ <= Duration::zero()) return false;
      const Clock::time_point before = Clock::now();
      std::this_thread::sleep_for(kPoll);
      patience_ -= Clock::now() - before;
    }
  }

  // Empty for null.
  std::string text_of(Address string);
  Lock lock_of(Address object);
  // What the field of that name refers to. Zero also if `object` is null or has no such field.
  Address reference_named(Address object, std::string_view field);
  void renew_patience() { patience_ = kPatience; }
  std::int64_t thread_id(Address thread) {
    return thread == 0 ? 0 : static_cast<std::int64_t>(memory.word(thread + vm.layout.heap.thread_id));
  }
  JavaThread<SourceMemory> thread_at(Address address) { return {memory, vm.layout, address}; }

  const Vm& vm;
  SourceMemory memory;
  Heap<SourceMemory> heap;

 private:
  static constexpr Duration kPatience = std::chrono::milliseconds(300);

  Duration patience_ = kPatience;
  std::map<std::pair<Address, std::string_view>, Offset> fields_;
};

}  // namespace jstk
