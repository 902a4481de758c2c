// What single instructions mean in the code of HotSpot and of C compilers. Safe in a signal handler.
#pragma once

#include "arch_machine.h"

namespace jstk::idiom {

inline bool pushes_frame_pointer(const Instruction& in) { return in.is(0x55) && in.rm == Rbp; }
inline bool pops_frame_pointer(const Instruction& in) { return in.is(0x5d) && in.rm == Rbp; }
inline bool removes_frame(const Instruction& in) { return in.is(0xc9); }
// A method entry writes slots of a frame that it has not finished.
inline bool uses_frame(const Instruction& in, bool is_in_method_entry) {
  return in.base == Rbp && in.displacement < 0 && !is_in_method_entry;
}

inline bool stores_to_thread(const Instruction& in, Offset field) {
  return in.is(0x89) && in.base == kThreadRegister && in.index == kNoRegister && in.displacement == field;
}
// The field of the thread from which it loads the stack pointer, or kAbsent.
inline Offset field_of_new_stack_pointer(const Instruction& in) {
  const bool loads = in.is(0x8b) && in.reg == Rsp && in.base == kThreadRegister && in.index == kNoRegister;
  return loads ? static_cast<Offset>(in.displacement) : kAbsent;
}
inline unsigned stored_register(const Instruction& in) { return in.reg; }

// Of a direct jump, branch or call: from the next instruction to its target.
inline std::int64_t distance(const Instruction& in) { return in.immediate; }
// The interpreter does this to get a return address.
inline bool calls_across_a_jump(const Instruction& call) { return call.immediate == 5; }

inline bool calls_far(const Instruction& /*call*/) { return false; }

// The poll before a return runs without a frame, and does not count.
template <Memory M>
bool polls_inside_frame(const Instruction& in, M& memory, Address next) {
  return in.is(0x85) && in.has_memory_operand && in.reg == Rax && memory.u8(next) != 0xc3;
}
// JDK 21 and later plant it after the calls of a deoptimized method.
inline bool is_deoptimization_trap(const Instruction& in) { return in.map == 1 && in.opcode == 0xff; }

inline bool dispatches_bytecode(const Instruction& in) {
  return flow_of(in) == Flow::IndirectJump && in.index == Rbx;
}

inline bool calls_by_jumping(const Instruction& /*in*/) { return false; }

// Kinds of indirect jump.
inline bool jumps_through_memory(const Instruction& jump) { return jump.has_memory_operand; }
inline bool jumps_through_plt(const Instruction& jump) { return jump.pc_relative; }
inline bool rethrows_from_interpreter(const Instruction& jump) { return jump.rm == Rbx; }
inline bool jumps_to_resolved_call(const Instruction& jump) { return jump.rm == Rax; }
inline bool jumps_into_loop(const Instruction& /*jump*/) { return false; }
// Through the register that the assembler keeps for itself.
inline bool jumps_far(const Instruction& jump) { return jump.rm == R10; }

// No function has its return address in a register.
template <Memory M>
bool recover_return_address(M& /*memory*/, Registers& /*registers*/) {
  return false;
}

// The frame pointer of a short function that runs straight from its prologue to the present call, and then
// does `leave`. Such a way out uses the frame pointer, so only the way in tells where that is.
template <Memory M>
MaybeWord frame_pointer_before_leave(M& memory, const Registers& registers) {
  constexpr Address kMaxLength = 64;
  const Address end = registers.pc;
  if (!removes_frame(instruction_at(memory, end))) return std::nullopt;
  for (Address start = end - 1; end - start <= kMaxLength; --start) {
    Instruction in = instruction_at(memory, start);
    if (!in.is(0x89) || !in.wide || in.has_memory_operand || in.reg != Rsp || in.rm != Rbp) continue;
    Address fp = registers.sp();
    Address pc = start + in.length;
    for (; pc < end; pc += in.length) {
      in = instruction_at(memory, pc);
      const bool is_move = in.is(0x89) || in.is(0x8b) || in.is(0x8d) || in.is(0xc7) || in.is(0x31) ||
                           (in.map == 0 && (in.opcode & 0xf8U) == 0xb8);
      if ((in.is(0x81) || in.is(0x83)) && in.extension() == 5 && in.wide && !in.has_memory_operand &&
          in.rm == Rsp) {
        fp += in.immediate;
      } else if (flow_of(in) != Flow::Call &&
                 (!is_move || (written_registers(in) & (1U << Rsp | 1U << Rbp)) != 0)) {
        return std::nullopt;
      }
    }
    return pc == end ? MaybeWord(fp) : std::nullopt;
  }
  return std::nullopt;
}

}  // namespace jstk::idiom
