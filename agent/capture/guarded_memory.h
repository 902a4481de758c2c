// Loads from this process that survive a bad address. Safe in a signal handler.
//
// Each load lists itself in a table together with a few instructions that yield zero. When it faults, the
// handler in fault_guard.cpp finds it there and goes on at those, so a good load costs one instruction.
#pragma once

#include "core/walk/memory.h"

// The `?` keeps a piece in the section group of an inline function, so the linker drops both together.
#define JSTK_GUARDED_LOAD(instruction)                  \
  Address value;                                        \
  asm volatile("1: " instruction                        \
               "\n2:\n"                                 \
               ".pushsection .text.recovery, \"ax?\"\n" \
               "3: movl $0, %k0\n"                      \
               "movb $1, %1\n"                          \
               "jmp 2b\n"                               \
               ".popsection\n"                          \
               ".pushsection jstk_guards, \"a?\"\n"     \
               ".balign 4\n"                            \
               ".long 1b - ., 3b - .\n"                 \
               ".popsection"                            \
               : "=&r"(value), "+m"(faulted)            \
               : "p"(address))

namespace jstk {

class GuardedMemory {
 public:
  [[gnu::always_inline]] std::uint8_t u8(Address address) {
    JSTK_GUARDED_LOAD("movzbl %a2, %k0");
    return static_cast<std::uint8_t>(value);
  }
  [[gnu::always_inline]] std::uint16_t u16(Address address) {
    JSTK_GUARDED_LOAD("movzwl %a2, %k0");
    return static_cast<std::uint16_t>(value);
  }
  [[gnu::always_inline]] std::int32_t i32(Address address) {
    JSTK_GUARDED_LOAD("movl %a2, %k0");
    return static_cast<std::int32_t>(value);
  }
  [[gnu::always_inline]] Address word(Address address) {
    JSTK_GUARDED_LOAD("movq %a2, %0");
    return value;
  }

  static bool copy(Address address, void* out, std::size_t size);

  bool faulted = false;
};

static_assert(Memory<GuardedMemory>);

}  // namespace jstk
