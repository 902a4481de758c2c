// A copy of what a walk reads of its own thread. A sample that meets native code without unwind rules takes
// one, so that it can be walked again once they are read. Safe in a signal handler.
#pragma once

#include <span>

#include "capture/guarded_memory.h"
#include "core/walk/x86_registers.h"

namespace jstk {

// The bytes of the two ranges follow it.
struct StackSnapshot {
  static constexpr std::size_t kMaxSize = 256U << 10U;

  Registers registers;
  Range stack;
  // HotSpot's JavaThread, or empty.
  Range thread;

  // The part of `buffer` that it has filled: none, if there is too much.
  [[nodiscard]] std::span<const std::byte> take(std::span<std::byte> buffer) const {
    if (stack.end <= stack.begin || stack.size() > buffer.size() - sizeof *this - thread.size()) return {};
    __builtin_memcpy(buffer.data(), this, sizeof *this);
    const bool is_whole =
        GuardedMemory::copy(stack.begin, &buffer[sizeof *this], stack.size()) &&
        (thread.size() == 0 ||
         GuardedMemory::copy(thread.begin, &buffer[sizeof *this + stack.size()], thread.size()));
    return buffer.first(is_whole ? sizeof *this + stack.size() + thread.size() : 0);
  }
};

}  // namespace jstk
