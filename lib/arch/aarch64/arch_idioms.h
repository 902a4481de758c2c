// What single instructions mean in the code of HotSpot and of C compilers. Safe in a signal handler.
#pragma once

#include "arch_decode.h"
#include "arch_leaf_caller.h"
#include "arch_model.h"
#include "base/memory.h"

namespace jstk::idiom {

// Unwind rules need the frame pointer only in a function that also restores its stack pointer from it, so its
// way out tells nothing.
inline bool pushes_frame_pointer(const Instruction& /*in*/) { return true; }
inline bool pops_frame_pointer(const Instruction& /*in*/) { return false; }
// The interpreter's barriers make and remove small frames of their own with the same instructions.
inline bool removes_frame(const Instruction& /*in*/) { return false; }
// A method entry fills its frame from the stack pointer, and reads it only when it is finished.
inline bool uses_frame(const Instruction& in, bool is_in_method_entry) {
  const bool transfers =
      in.operation == Operation::Load || (in.operation == Operation::Store && !is_in_method_entry);
  return transfers && in.base == Fp && in.immediate < 0;
}

inline bool stores_to_thread(const Instruction& in, Offset field) {
  return in.operation == Operation::Store && in.base == kThreadRegister && in.index == kNoRegister &&
         in.immediate == field;
}
// The field of the thread from which it loads the stack pointer, by way of the scratch register, or kAbsent.
inline Offset field_of_new_stack_pointer(const Instruction& in) {
  const bool loads =
      in.loads_word() && in.first == X8 && in.base == kThreadRegister && in.index == kNoRegister;
  return loads ? static_cast<Offset>(in.immediate) : kAbsent;
}
inline unsigned stored_register(const Instruction& in) { return in.first; }

// Of a direct jump, branch or call: from the next instruction to its target.
inline std::int64_t distance(const Instruction& in) { return in.immediate - in.length; }
inline bool calls_across_a_jump(const Instruction& /*call*/) { return false; }
// As C1 does to unlock a monitor.
inline bool calls_by_jumping(const Instruction& in) { return in.follows_link; }
// A direct call reaches only 128 MB.
inline bool calls_far(const Instruction& call) { return call.preparation == Preparation::BuiltTarget; }

// The poll before a return runs without a frame, and does not count.
template <Memory M>
bool polls_inside_frame(const Instruction& in, M& memory, Address next) {
  return in.operation == Operation::Load && in.first == Zero && !in.wide &&
         decode(memory.i32(next)).flow != Flow::Return;
}
// JDK 21 and later plant it after the calls of a deoptimized method.
inline bool is_deoptimization_trap(const Instruction& in) { return in.bits == 0xd4ade001; }

// Or invokes a method. Its frame is whole either way.
inline bool dispatches_bytecode(const Instruction& in) {
  return (in.loads_word() && in.base == kDispatchTable && in.index != kNoRegister) ||
         (in.flow == Flow::IndirectJump && (in.preparation == Preparation::LoadedFromMethod ||
                                            in.preparation == Preparation::LoadedFromTable));
}

// Kinds of indirect jump.
inline bool jumps_through_memory(const Instruction& jump) {
  return jump.preparation == Preparation::LoadedTarget || jump.preparation == Preparation::LoadedFromTable ||
         jump.preparation == Preparation::LoadedFromMethod;
}
inline bool jumps_through_plt(const Instruction& jump) { return jump.base == X16 || jump.base == X17; }
inline bool rethrows_from_interpreter(const Instruction& jump) { return jump.base == X1; }
inline bool jumps_to_resolved_call(const Instruction& jump) {
  return jump.base == X8 && jump.preparation == Preparation::RestoredLink;
}
// To skip some of the rounds of an unrolled loop, which follows.
inline bool jumps_into_loop(const Instruction& jump) {
  return jump.preparation == Preparation::ComputedTarget;
}
inline bool jumps_far(const Instruction& jump) { return jump.preparation == Preparation::BuiltTarget; }

// There is no such instruction.
template <Memory M>
MaybeWord frame_pointer_before_leave(M& /*memory*/, const Registers& /*registers*/) {
  return std::nullopt;
}

// The kernel does not show a sleeping thread's link register.
template <Memory M>
bool recover_return_address(M& memory, Registers& registers) {
  const Address found = registers.has(Lr) ? 0 : LeafCaller<M>(memory, registers.pc).find(registers.sp());
  if (found != 0) registers.set(Lr, found);
  return found != 0;
}

}  // namespace jstk::idiom
