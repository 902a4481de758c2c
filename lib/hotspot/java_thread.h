// One of HotSpot's JavaThread structures. Safe in a signal handler.
#pragma once

#include "hotspot/heap.h"

namespace jstk {

// Where a thread left Java code. `pc` may be zero, and is then the word below `sp`.
struct Anchor {
  Address sp = 0;
  Address pc = 0;
  Address fp = 0;

  [[nodiscard]] bool is_set() const { return sp != 0; }
  bool operator==(const Anchor&) const = default;
};

template <Memory M>
Anchor anchor_at(M& memory, const ThreadLayout& layout, Address address) {
  return {memory.word(address + layout.anchor_sp), memory.word(address + layout.anchor_pc),
          memory.word(address + layout.anchor_fp)};
}

template <Memory M>
class JavaThread {
 public:
  JavaThread(M& memory, const Layout& layout, Address address)
      : memory_(memory), layout_(layout), address_(address) {}

  Anchor anchor() { return anchor_at(memory_, layout_.thread, address_ + layout_.thread.anchor); }
  std::int32_t state() { return memory_.i32(address_ + layout_.thread.state); }

  bool is_in_java() { return (state() & ~layout_.thread.transition_bit) == layout_.thread.in_java; }
  bool is_blocked() { return (state() & ~layout_.thread.transition_bit) == layout_.thread.blocked; }
  // Blocked or in native code, or on the way back. Its anchor is then complete, or it has no Java frames.
  bool is_outside_jvm() {
    const std::int32_t stable = state() & ~layout_.thread.transition_bit;
    return stable == layout_.thread.blocked || stable == layout_.thread.in_native;
  }
  Address deoptimizing_frames() { return field(layout_.deoptimization.thread_list); }
  Address pending_monitor() { return field(layout_.thread.pending_monitor); }
  Address waiting_monitor() { return field(layout_.thread.waiting_monitor); }

  Range stack() {
    const Address base = field(layout_.thread.stack_base);
    return {base - field(layout_.thread.stack_size), base};
  }

  std::int32_t tid() {
    const Address os_thread = field(layout_.thread.os_thread);
    return os_thread == 0 ? 0 : memory_.i32(os_thread + layout_.thread.os_thread_id);
  }

  // The java.lang.Thread of the platform thread.
  Address object() {
    if (layout_.thread.object_is_handle) return handle(layout_.thread.object);
    return Heap<M>(memory_, layout_.heap).root(address_ + layout_.thread.object);
  }

  Address virtual_thread() {
    if (layout_.thread.virtual_thread == kAbsent) return 0;
    const Address carrier = object();
    // JDK 21 lets a mounted thread pose as its carrier for a moment, but does not tell JVMTI.
    for (const Offset offset : {layout_.thread.virtual_thread, layout_.thread.jvmti_virtual_thread}) {
      const Address thread = handle(offset);
      if (thread != 0 && thread != carrier && memory_.word(thread + layout_.heap.thread_eetop) == 0)
        return thread;
    }
    return 0;
  }

 private:
  Address field(Offset offset) { return memory_.word(address_ + offset); }

  Address handle(Offset offset) {
    const Address slot = field(offset);
    return slot == 0 ? 0 : Heap<M>(memory_, layout_.heap).root(slot);
  }

  M& memory_;
  const Layout& layout_;
  Address address_;
};

}  // namespace jstk
