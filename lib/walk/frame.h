// What a walk produces: raw frames, and the reason why it ended.
#pragma once

#include <array>
#include <cstddef>
#include <cstdint>

#include "base/address.h"

namespace jstk {

enum class WalkEnd : std::uint8_t {
  Root,
  DepthLimit,
  UnreadableMemory,
  BadFrame,
  UnknownCode,
  Deoptimizing,
  ContinuationSwitch,
  HeapMoving,
  NoUnwindInfo,
  UnwindTablePending,
  RegistersUnknown,
  ThreadExited,
  Timeout,
  SignalBlocked,
  SignalClash,
  NotStopped,
  NoStackRoom,
};

inline constexpr std::array kWalkEndNames = {
    "root",           "depth_limit",          "unreadable_memory",   "bad_frame",
    "unknown_code",   "deoptimizing",         "continuation_switch", "heap_moving",
    "no_unwind_info", "unwind_table_pending", "registers_unknown",   "thread_exited",
    "timeout",        "signal_blocked",       "signal_clash",        "not_stopped",
    "no_stack_room"};
static_assert(kWalkEndNames.size() == static_cast<std::size_t>(WalkEnd::NoStackRoom) + 1);

constexpr const char* name_of(WalkEnd end) { return kWalkEndNames[static_cast<std::size_t>(end)]; }
constexpr bool stopped_short(WalkEnd end) { return end != WalkEnd::Root && end != WalkEnd::DepthLimit; }

enum class FrameKind : std::uint8_t {
  Interpreted,
  C1,
  C2,
  Inlined,
  NativeMethod,
  Native,
  Stub,
  // Where native code called into Java.
  Entry,
  // Where a continuation's frames end and its carrier's begin.
  ContinuationEntry,
  // Not a frame: the Java frame before it has locked the object `subject`, which is zero if unknown.
  Monitor,
  // Native frames that could not be unwound; `subject` holds the WalkEnd.
  Gap,
  // `pc` is inside its instruction.
  Kernel,
};

constexpr bool is_java(FrameKind kind) { return kind <= FrameKind::NativeMethod; }

namespace frame_flag {
// `pc` is the next instruction to run, not a return address.
inline constexpr std::uint8_t kInterrupted = 1;
// The JVM recorded no position for this instruction; `bci` is that of a neighbour.
inline constexpr std::uint8_t kApproximate = 2;
// The method has removed its frame and is about to return.
inline constexpr std::uint8_t kReturning = 4;
}  // namespace frame_flag

// A jmethodID is opaque: an address in some releases, a count in others. Neither reaches the top bit, which
// marks an identity that is no jmethodID.
inline constexpr std::uint64_t kHashedIdentity = std::uint64_t{1} << 63U;
constexpr bool is_method_id(std::uint64_t identity) { return (identity & kHashedIdentity) == 0; }

// A position in a method's bytecodes.
enum class Bci : std::int32_t { First = 0, Native = -1 };
constexpr std::int32_t number_of(Bci bci) { return static_cast<std::int32_t>(bci); }

struct RawFrame {
  Address pc;
  // The Method, or a stub's name.
  Address subject;
  // Tells later whether `subject` is still the same thing: see Methods::identity. For native code it is the
  // library's fingerprint.
  std::uint64_t identity;
  Bci bci;
  FrameKind kind;
  std::uint8_t flags;

  [[nodiscard]] InstructionAddress instruction() const {
    return instruction_for(pc, (flags & frame_flag::kInterrupted) != 0);
  }
  bool operator==(const RawFrame&) const = default;
};

struct RawFrameHash {
  std::size_t operator()(const RawFrame& frame) const {
    return (frame.pc * 31 + frame.subject) * 31 + number_of(frame.bci);
  }
};

constexpr bool is_shown(const RawFrame& frame) {
  return frame.kind != FrameKind::ContinuationEntry && frame.kind != FrameKind::Monitor;
}

// The JVM blocks a thread at a safepoint too, not only in a wait.
enum class Blocking : std::uint8_t { Unknown, None, AtMonitor, Elsewhere };

struct WalkResult {
  WalkEnd end = WalkEnd::Root;
  // Only a walk with monitors tells.
  Blocking blocking = Blocking::Unknown;
  std::uint32_t count = 0;
  std::uint32_t continuation_entries = 0;
  // Java's id of the virtual thread that was mounted, or zero, and its object.
  std::int64_t virtual_thread_id = 0;
  Address virtual_thread = 0;
  // The addresses of objects hold as long as Heap::epoch is this; never if it is negative.
  std::int64_t heap_epoch = -1;
  // A walk that stopped short may have been inside a continuation whose entry it did not reach.
  bool may_be_in_continuation = false;
  // A native pc whose library or unwind rules were not yet known.
  InstructionAddress wanted_pc;
};

}  // namespace jstk
