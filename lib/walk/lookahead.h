// Finds the frame of generated code that was stopped at an arbitrary instruction. Safe in a signal handler.
//
// HotSpot describes its frames only at calls and safepoints. Everywhere else, the code itself says how it
// will get to such a point, so this runs it forward on the model in arch_machine.h until it reaches a
// landmark, where the frame's shape is certain. All paths through correct code treat the stack alike, so
// at a conditional branch either way will do. Nothing here searches the stack or depends on the JDK.
#pragma once

#include <bitset>

#include "arch_idioms.h"
#include "walk/compiled_method.h"

namespace jstk {

struct Landmark {
  enum class Kind : std::uint8_t {
    // The code is not understood.
    None,
    // The code has no frame left; the machine's registers are now the caller's.
    Caller,
    // An interpreter frame is complete at the machine's frame pointer.
    InterpreterFrame,
    ContinuationSwitch,
  };

  Kind kind = Kind::None;
  // For Caller: its pc is known to be a call site, where its frame is complete.
  bool at_call_site = false;
};

struct LookaheadState {
  MachineState machine;
  std::bitset<1024> branches_seen;
};

template <Memory M>
class Lookahead {
 public:
  Lookahead(M& memory, const Layout& layout, PcDescHints& hints, LookaheadState& state, Address java_thread)
      : memory_(memory),
        layout_(layout),
        hints_(hints),
        code_(memory, layout),
        branches_seen_(state.branches_seen),
        java_thread_(java_thread),
        machine(memory, state.machine) {}

  // Code outside the code cache is followed only as far as a leaf function goes.
  Landmark run(const Registers& start) {
    branches_seen_.reset();
    for (unsigned attempt = 0; attempt < kMaxAttempts && budget_ > 0; ++attempt) {
      machine.start(start, java_thread_);
      in_native_ = !layout_.code.bounds.contains(start.pc);
      if (!in_native_ && java_thread_ != 0 && !start.has(kThreadRegister)) {
        machine.registers.set(kThreadRegister, java_thread_);
      }
      extent_ = {};
      has_passed_call_ = false;
      if (const Landmark landmark = follow_one_path(); landmark.kind != Landmark::Kind::None) return landmark;
    }
    return {};
  }

  // The frame pointer of a native function whose registers are unknown, if its way out pops that without
  // using it. A call that never returns may be followed by another function, which would push it first.
  MaybeWord find_frame_pointer(const Registers& start) {
    constexpr std::int64_t kMaxJump = 16384;
    branches_seen_.reset();
    for (unsigned attempt = 0; attempt < kMaxAttempts; ++attempt) {
      machine.start(start, 0);
      Address& pc = machine.registers.pc;
      while (budget_-- > 0 && machine.registers.has(kStackPointer)) {
        const Instruction in = instruction_at(memory_, pc);
        const Flow flow = flow_of(in);
        if (idiom::pops_frame_pointer(in)) return machine.get(kStackPointer);
        pc += in.length;
        if (flow == Flow::Call || flow == Flow::IndirectCall) {
          machine.registers.known &= kSurvivesCall;
        } else if (flow == Flow::Jump || flow == Flow::Branch) {
          // Rarely run parts of all functions lie together, far away.
          const bool is_near = idiom::distance(in) < kMaxJump && idiom::distance(in) > -kMaxJump;
          if (!is_near && flow == Flow::Jump) break;
          if (is_near && (flow == Flow::Jump || takes_branch(pc, in))) pc += idiom::distance(in);
        } else if (flow != Flow::Next || idiom::pushes_frame_pointer(in)) {
          break;
        } else {
          machine.execute(in);
        }
      }
    }
    return idiom::frame_pointer_before_leave(memory_, start);
  }

 private:
  static constexpr unsigned kMaxAttempts = 24;
  static constexpr int kMaxInstructions = 12000;

  // Empty to go on; a landmark of kind None for a dead end.
  using Outcome = std::optional<Landmark>;
  static constexpr Landmark kDeadEnd{};

  Landmark follow_one_path() {
    while (budget_-- > 0 && !machine.overflowed()) {
      const Address pc = machine.registers.pc;
      if (!in_native_ && !extent_.contains(pc)) {
        if (const Outcome outcome = enter_blob(pc)) return *outcome;
      }
      const Instruction instruction = instruction_at(memory_, pc);
      machine.registers.pc += instruction.length;
      if (const Outcome outcome = landmark_at(pc, instruction)) return *outcome;
      if (const Outcome outcome = execute(pc, instruction)) return *outcome;
    }
    return kDeadEnd;
  }

  Outcome enter_blob(Address pc) {
    blob_ = code_.find(pc);
    if (blob_.kind == BlobKind::None) {
      // A jump into a library is a tail call.
      return layout_.code.bounds.contains(pc) ? kDeadEnd : return_to(machine.take_return_address(), false);
    }
    if (blob_.kind == BlobKind::Continuation) return Landmark{Landmark::Kind::ContinuationSwitch};
    const bool is_thrown_into = blob_.kind == BlobKind::Interpreter && extent_.end != 0 &&
                                layout_.interpreter.kind_at(pc) == CodeletKind::ExceptionHandling;
    if (is_thrown_into) return return_to_thrower();
    extent_ = code_.extent(blob_.address);
    return std::nullopt;
  }

  Outcome landmark_at(Address pc, const Instruction& in) {
    if (in_native_) return std::nullopt;
    if (blob_.kind == BlobKind::Interpreter) return interpreter_landmark(pc, in);
    if (blob_.kind == BlobKind::Compiled) return compiled_landmark(pc, in);
    return anchor_landmark(in);
  }

  [[nodiscard]] bool stores_to_anchor(const Instruction& in, Offset field) const {
    return idiom::stores_to_thread(in, layout_.thread.anchor + field);
  }

  Outcome interpreter_landmark(Address pc, const Instruction& in) {
    const bool uses_frame =
        idiom::uses_frame(in, false) &&
        idiom::uses_frame(in, layout_.interpreter.kind_at(pc) == CodeletKind::MethodEntry);
    if (!idiom::dispatches_bytecode(in) && !idiom::removes_frame(in) && !uses_frame &&
        !stores_to_anchor(in, layout_.thread.anchor_fp))
      return std::nullopt;
    return machine.registers.has(kFramePointer) ? Landmark{Landmark::Kind::InterpreterFrame} : kDeadEnd;
  }

  Outcome compiled_landmark(Address pc, const Instruction& in) {
    const Flow flow = flow_of(in);
    const Address next = machine.registers.pc;
    const bool calls = flow == Flow::Call || flow == Flow::IndirectCall;
    if (!calls && !idiom::polls_inside_frame(in, memory_, next) && !idiom::is_deoptimization_trap(in))
      return std::nullopt;
    CompiledMethod<M> method(memory_, layout_, blob_.address);
    if (method.is_in_stubs(pc) || method.scope_at(calls ? next : pc, hints_) == 0) return std::nullopt;
    return leave_fixed_frame(machine.get(kStackPointer));
  }

  // A stub publishes its frame before it calls the JVM, and from there the JVM trusts the frame size.
  Outcome anchor_landmark(const Instruction& in) {
    if (!stores_to_anchor(in, layout_.thread.anchor_sp) || code_.frame_size(blob_.address) == 0)
      return std::nullopt;
    // The same instruction clears the anchor again, from a register that holds zero.
    if (machine.get(idiom::stored_register(in)).value_or(0) == 0) return std::nullopt;
    if (blob_.kind == BlobKind::Deoptimization && has_passed_call_) return kDeadEnd;
    // The safepoint handler fills in its return address after this point.
    if (blob_.kind == BlobKind::Safepoint) return std::nullopt;
    return leave_fixed_frame(machine.get(idiom::stored_register(in)));
  }

  Landmark leave_fixed_frame(MaybeWord sp) {
    if (!sp) return kDeadEnd;
    machine.registers.set(kStackPointer, *sp + code_.frame_size(blob_.address) - kLinkSize);
    const MaybeWord fp = machine.pop();
    if (!fp) return kDeadEnd;
    machine.registers.set(kFramePointer, *fp);
    machine.registers.known &= bit(kStackPointer) | bit(kFramePointer);
    return return_to(machine.pop(), blob_.kind == BlobKind::Compiled);
  }

  Landmark return_to(MaybeWord pc, bool at_call_site) {
    if (!pc || !machine.has_stack_pointer()) return kDeadEnd;
    machine.registers.pc = without_signature(*pc);
    return {Landmark::Kind::Caller, at_call_site};
  }

  Outcome execute(Address pc, const Instruction& in) {
    Address& next = machine.registers.pc;
    if (idiom::calls_by_jumping(in) && !in_native_ && blob_.kind == BlobKind::Compiled &&
        !CompiledMethod<M>(memory_, layout_, blob_.address).is_in_stubs(pc)) {
      const MaybeWord link = machine.take_return_address();
      machine.registers.known &= kSurvivesCall;
      return link ? go_to(*link) : kDeadEnd;
    }
    switch (flow_of(in)) {
      case Flow::Next: machine.execute(in); break;
      case Flow::Jump: next += idiom::distance(in); break;
      case Flow::Branch: next += takes_branch(pc, in) ? idiom::distance(in) : 0; break;
      case Flow::Call:
      case Flow::IndirectCall: return call(pc, in);
      case Flow::Return: return ret(in);
      case Flow::IndirectJump: return jump(in);
      case Flow::Trap: return kDeadEnd;
    }
    return std::nullopt;
  }

  // Forward branches lead out of loops and to calls. On later visits a coin decides, which finds the
  // way out of any loop and around any dead end.
  bool takes_branch(Address pc, const Instruction& in) {
    const std::size_t slot = pc % branches_seen_.size();
    if (!branches_seen_[slot]) {
      branches_seen_[slot] = true;
      return idiom::distance(in) > 0;
    }
    coin_ = coin_ * 1664525U + 1013904223U;
    return (coin_ >> 31U) != 0;
  }

  Outcome call(Address pc, const Instruction& in) {
    if (in_native_) return kDeadEnd;
    if (blob_.kind == BlobKind::Safepoint) return leave_safepoint_handler();
    const MaybeWord far_target = idiom::calls_far(in) ? machine.operand(in) : std::nullopt;
    if ((flow_of(in) == Flow::Call || far_target) && is_followed(pc, in)) {
      machine.note_return_address();
      machine.registers.pc = far_target.value_or(machine.registers.pc + idiom::distance(in));
    } else {
      machine.registers.known &= kSurvivesCall;
      has_passed_call_ = true;
    }
    return std::nullopt;
  }

  // A call to the next instruction only fetches the pc. The interpreter calls across a jump to get a return
  // address, and C1's exception handler never comes back.
  bool is_followed(Address pc, const Instruction& call) {
    if (blob_.kind == BlobKind::Interpreter && idiom::calls_across_a_jump(call)) return true;
    return idiom::distance(call) == 0 || (blob_.kind == BlobKind::Compiled &&
                                          CompiledMethod<M>(memory_, layout_, blob_.address).is_in_stubs(pc));
  }

  // The handler keeps a frame pointer, and its return address is final at its call and at its return.
  Landmark leave_safepoint_handler() {
    const MaybeWord fp = machine.get(kFramePointer);
    return fp ? leave_fixed_frame(*fp + kLinkSize - code_.frame_size(blob_.address)) : kDeadEnd;
  }

  Outcome ret(const Instruction& in) {
    // The safepoint handler steps over the poll, and branches to find its length. Here the way taken
    // matters, so the return address on the real stack is used, which is always an instruction's start.
    if (blob_.kind == BlobKind::Safepoint) machine.forget_stores();
    const MaybeWord target = machine.take_return_address(in);
    const bool stays_in_interpreter = !in_native_ && blob_.kind == BlobKind::Interpreter && target &&
                                      extent_.contains(*target) && !is_call_site(*target);
    if (!stays_in_interpreter) return return_to(target, false);
    machine.registers.pc = *target;
    return std::nullopt;
  }

  Outcome jump(const Instruction& in) {
    if (in_native_)
      return idiom::jumps_through_plt(in) ? return_to(machine.take_return_address(), false) : kDeadEnd;
    const MaybeWord target = machine.operand(in);
    switch (blob_.kind) {
      case BlobKind::Adapter: return leave_adapter();
      case BlobKind::Dispatch: return tail_call();
      case BlobKind::Compiled:
        // An unknown target is a switch, which needs the frame. Known ones are far jumps.
        return target ? go_to(*target) : leave_fixed_frame(machine.get(kStackPointer));
      case BlobKind::Interpreter:
        if (idiom::jumps_through_memory(in)) return tail_call();
        if (idiom::rethrows_from_interpreter(in)) return return_to_thrower();
        if (target && is_call_site(*target)) return return_to(target, true);
        return target ? go_to(*target) : kDeadEnd;
      case BlobKind::NativeWrapper:
        return target && !idiom::jumps_through_memory(in) ? go_to(*target) : tail_call();
      default:
        if (idiom::jumps_to_resolved_call(in)) return tail_call();
        if (idiom::jumps_into_loop(in)) return std::nullopt;
        if (idiom::jumps_far(in)) return target ? go_to(*target) : kDeadEnd;
        // The rest are on the way to an exception handler.
        return idiom::jumps_through_memory(in) ? kDeadEnd : go_to_handler(target);
    }
  }

  // Only the entries that still have to look for a handler are given the throwing pc.
  Landmark go_to_handler(MaybeWord target) {
    const Blob blob = code_.find(target.value_or(0));
    const bool is_found = blob.kind == BlobKind::Compiled &&
                          !CompiledMethod<M>(memory_, layout_, blob.address).is_in_stubs(*target);
    return is_found ? return_to(target, false) : return_to_thrower();
  }

  Outcome go_to(Address target) {
    machine.registers.pc = target;
    return std::nullopt;
  }

  Landmark tail_call() { return return_to_call_site(machine.take_return_address()); }

  // An adapter moves the return address to make room for arguments. Interpreted callers and the call
  // stub are found by the frame pointer; for the others it passes their stack pointer on.
  Landmark leave_adapter() {
    const Landmark landmark = tail_call();
    const Address caller = machine.registers.pc;
    if (landmark.kind == Landmark::Kind::None || layout_.interpreter.code.contains(caller) ||
        caller == layout_.code.call_stub_return) {
      return landmark;
    }
    const MaybeWord sender_sp = machine.get(layout_.interpreter.slots.sender_sp_register);
    if (!sender_sp) return kDeadEnd;
    machine.registers.set(kStackPointer, *sender_sp);
    return landmark;
  }

  Landmark return_to_thrower() { return return_to_call_site(machine.get(kThrowingPc)); }

  Landmark return_to_call_site(MaybeWord pc) {
    return pc && is_call_site(without_signature(*pc)) ? return_to(pc, true) : kDeadEnd;
  }

  bool is_call_site(Address pc) {
    if (pc == layout_.code.call_stub_return) return true;
    if (layout_.interpreter.code.contains(pc))
      return layout_.interpreter.kind_at(pc) == CodeletKind::ReturnEntry;
    const Blob blob = code_.find(pc);
    if (blob.kind != BlobKind::Compiled) {
      return blob.kind == BlobKind::NativeWrapper || blob.kind == BlobKind::Upcall ||
             blob.kind == BlobKind::Continuation;
    }
    CompiledMethod<M> method(memory_, layout_, blob.address);
    return method.is_deopt_handler(pc) || method.scope_at(pc, hints_) != 0;
  }

  M& memory_;
  const Layout& layout_;
  PcDescHints& hints_;
  CodeCache<M> code_;
  std::bitset<1024>& branches_seen_;
  Address java_thread_;
  Blob blob_;
  Range extent_;
  int budget_ = kMaxInstructions;
  std::uint32_t coin_ = 1;
  bool in_native_ = false;
  bool has_passed_call_ = false;

 public:
  Machine<M> machine;
};

}  // namespace jstk
