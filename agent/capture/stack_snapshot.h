// A copy of what a walk reads of its own thread. A sample that meets native code without unwind rules takes
// one, so that it can be walked again once they are read. Safe in a signal handler.
#pragma once

#include <span>

#include "capture/guarded_memory.h"
#include "core/walk/native_unwinder.h"

namespace jstk {

// A library that was there at the time of the snapshot. Another may have its address by the next walk.
struct MappedLibrary {
  Range code;
  Address fingerprint = 0;
};

// The bytes of the two ranges follow it, and then the libraries.
struct StackSnapshot {
  static constexpr std::size_t kMaxSize = 256U << 10U;

  Registers registers;
  Range stack;
  // HotSpot's JavaThread, or empty.
  Range thread;

  [[nodiscard]] std::size_t libraries_offset() const { return sizeof *this + stack.size() + thread.size(); }

  // The part of `buffer` that it has filled: none, if there is too much.
  [[nodiscard]] std::span<const std::byte> take(UnwindIndex& index, std::span<std::byte> buffer) const {
    if (stack.end <= stack.begin || stack.size() > buffer.size() - sizeof *this - thread.size()) return {};
    __builtin_memcpy(buffer.data(), this, sizeof *this);
    const bool is_whole =
        GuardedMemory::copy(stack.begin, &buffer[sizeof *this], stack.size()) &&
        (thread.size() == 0 ||
         GuardedMemory::copy(thread.begin, &buffer[sizeof *this + stack.size()], thread.size()));
    if (!is_whole) return {};
    std::size_t size = libraries_offset();
    GuardedMemory memory;
    NativeUnwinder<GuardedMemory>(memory, index).for_each_mapped([&](const UnwindLibrary& library) {
      const MappedLibrary mapped{library.code, library.fingerprint};
      if (buffer.size() - size < sizeof mapped) return;
      __builtin_memcpy(&buffer[size], &mapped, sizeof mapped);
      size += sizeof mapped;
    });
    return buffer.first(size);
  }
};

}  // namespace jstk
