// Walks one thread's stack, Java and native frames in their true order. Safe in a signal handler.
// The thread must not run meanwhile, or the caller must discard the result if it did.
//
// While deoptimization rebuilds frames, it reads the JVM's list of them. At a return barrier it finds the
// carrier's frames from the continuation's entry, since a fast thaw leaves the frame pointer stale.
#pragma once

#include <utility>

#include "hotspot/java_thread.h"
#include "walk/frozen_frames.h"
#include "walk/native_unwinder.h"

namespace jstk {

template <Memory M>
class Walker {
 public:
  Walker(M& memory, WalkContext& context, const WalkRequest& request, LookaheadState& scratch)
      : memory_(memory),
        context_(context),
        layout_(context.layout),
        scratch_(scratch),
        java_thread_(request.java_thread),
        native_frames_(request.native_frames),
        monitors_(request.monitors),
        ends_at_java_(request.ends_at_java),
        code_(memory, layout_),
        native_(memory, context.unwind),
        out_(memory, context, request) {
    if (java_thread_ == 0) return;
    stack_ = thread().stack();
    anchor_ = thread().anchor();
  }

  // From the instruction that the thread will run next. Registers other than pc and sp may be unknown.
  WalkResult from_registers(const Registers& registers) {
    registers_ = registers;
    place_ = Place::Interrupted;
    if (has_nothing_to_report()) return out_.result;
    // While the thread is in Java, its anchor may be half written.
    const bool anchor_suffices = !native_frames_ && anchor_.is_set() &&
                                 !layout_.code.bounds.contains(registers.pc) && !thread().is_in_java();
    return run(!anchor_suffices || resume_at_anchor());
  }

  // From the last Java frame of a thread that has left Java code.
  WalkResult from_anchor() {
    if (has_nothing_to_report()) return out_.result;
    if (!anchor_.is_set()) return run(out_.stop(WalkEnd::RegistersUnknown));
    return run(out_.emit_gap(WalkEnd::RegistersUnknown) && resume_at_anchor());
  }

 private:
  // What is known about the frame that `registers_` describes.
  enum class Place : std::uint8_t {
    // Anything may be half done.
    Interrupted,
    // At a return address, but the call may be a helper's, made with the frame in any state.
    AfterCall,
    // At a point that the JVM itself can walk from.
    CallSite,
  };

  JavaThread<M> thread() { return {memory_, layout_, java_thread_}; }
  [[nodiscard]] std::uint8_t flags() const {
    return place_ == Place::Interrupted ? frame_flag::kInterrupted : 0;
  }

  bool has_nothing_to_report() {
    return !native_frames_ && !anchor_.is_set() && thread().is_outside_jvm() && !memory_.faulted;
  }

  Blocking blocking() {
    if ((thread().pending_monitor() | thread().waiting_monitor()) != 0) return Blocking::AtMonitor;
    return thread().is_blocked() ? Blocking::Elsewhere : Blocking::None;
  }

  WalkResult run(bool going) {
    if (monitors_) out_.result.heap_epoch = Heap<M>(memory_, layout_.heap).epoch();
    if (monitors_ && java_thread_ != 0) out_.result.blocking = blocking();
    // Frames that add nothing to the output still count, so that no cycle can last.
    constexpr std::uint32_t kMaxSilentSteps = 1U << 16U;
    for (std::uint32_t steps = 0; going; ++steps) {
      going = steps < kMaxSilentSteps + 16 * out_.result.count ? step() : out_.stop(WalkEnd::BadFrame);
    }
    const bool cut_short = out_.result.end != WalkEnd::Root && !is_past_java_ && java_thread_ != 0 &&
                           layout_.continuation.enabled;
    if (out_.result.continuation_entries != 0 || cut_short) identify_virtual_thread();
    return out_.result;
  }

  bool step() {
    if (memory_.faulted) return out_.stop(WalkEnd::UnreadableMemory);
    const Address pc = registers_.pc;
    if (!layout_.code.bounds.contains(pc)) return step_native();
    if (pc == layout_.code.call_stub_return) return step_entry();
    if (place_ == Place::CallSite) return step_java_frames();
    if (layout_.interpreter.code.contains(pc)) return settle_interpreter();
    const Blob blob = code_.find(pc);
    if (blob.kind == BlobKind::None) return out_.stop(WalkEnd::UnknownCode);
    if (blob.kind == BlobKind::Compiled) return settle_compiled(blob.address);
    if (blob.kind == BlobKind::NativeWrapper) return settle_native_wrapper(blob.address);
    // A safepoint can hold a thread whose last thawed frame is gone, and that has yet to return.
    if (blob.kind == BlobKind::Continuation && place_ == Place::AfterCall) return step_return_barrier();
    if (!out_.emit_stub(pc, blob.address, flags())) return false;
    return is_replacing_frames(blob) ? step_replaced_frames() : settle_stub_caller(blob);
  }

  // The hot loop: interpreted and compiled frames at call sites, with the position kept in registers.
  bool step_java_frames() {
    const InterpreterSlots& slots = layout_.interpreter.slots;
    Address pc = registers_.pc;
    Address sp = registers_.sp();
    Address fp = registers_.fp();
    anchor_ = {};
    Blob blob;
    Address last_compiled_pc = 0;
    for (;;) {
      if (!stack_.contains(sp)) return out_.stop(WalkEnd::BadFrame);
      if (layout_.interpreter.code.contains(pc)) {
        if (fp < sp || fp >= stack_.end) return out_.stop(WalkEnd::BadFrame);
        if (!out_.emit_interpreted(pc, memory_.word(fp + slots.method), memory_.word(fp + slots.bcp)))
          return false;
        if (monitors_) out_.emit_interpreter_monitors(fp);
        sp = memory_.word(fp + slots.sender_sp);
        if (kMayEnterAboveSenderSp) sp = std::max(sp, fp + kLinkSize);
        if (sp <= fp) return out_.stop(WalkEnd::BadFrame);
        pc = return_address_in(memory_, fp);
        fp = memory_.word(fp);
        continue;
      }
      // A method that recurses is looked up once.
      if (std::exchange(last_compiled_pc, pc) != pc) blob = code_.find(pc);
      if (blob.kind != BlobKind::Compiled) {
        registers_.reset(pc, sp, fp);
        return pc == layout_.code.call_stub_return || step_other_call_site(blob);
      }
      const Address size = code_.frame_size(blob.address);
      if (size == 0) return out_.stop(WalkEnd::BadFrame);
      if (!out_.emit_call_site(ReturnAddress{pc}, blob.address, sp, fp)) return false;
      sp += size;
      pc = return_address_in(memory_, sp - kLinkSize);
      fp = memory_.word(sp - kLinkSize);
    }
  }

  [[gnu::noinline]] bool step_other_call_site(const Blob& blob) {
    const Address pc = registers_.pc;
    switch (blob.kind) {
      case BlobKind::None: return out_.stop(WalkEnd::BadFrame);
      case BlobKind::Continuation: return step_return_barrier();
      case BlobKind::Upcall: return step_upcall(blob.address);
      case BlobKind::NativeWrapper: {
        const Address method = code_.method(blob.address);
        if (method == layout_.continuation.enter_method) {
          return out_.has_java_frames() ? out_.emit_continuation_entry(pc) && leave_fixed_frame(blob)
                                        : out_.stop(WalkEnd::ContinuationSwitch);
        }
        if (method == layout_.continuation.yield_method) return out_.stop(WalkEnd::ContinuationSwitch);
        return out_.emit_method(pc, method, Bci::Native, FrameKind::NativeMethod, 0) &&
               leave_fixed_frame(blob);
      }
      default:
        if (!out_.emit_stub(pc, blob.address, 0)) return false;
        if (is_replacing_frames(blob)) return step_replaced_frames();
        if (!leave_fixed_frame(blob)) return false;
        place_ = Place::AfterCall;
        return true;
    }
  }

  bool is_replacing_frames(const Blob& blob) {
    return blob.kind == BlobKind::Deoptimization && thread().deoptimizing_frames() != 0;
  }

  // The compiled frame may be gone and its successors still blank, but the JVM has a list of them.
  bool step_replaced_frames() {
    const DeoptimizationLayout& fields = layout_.deoptimization;
    const Address list = thread().deoptimizing_frames();
    const Address sp = memory_.word(list + fields.caller_sp);
    const Address pc = memory_.word(list + fields.caller_pc);
    // The JVM notes a continuation's entry as the caller, whatever frozen frames lie between.
    const Blob caller = code_.find(pc);
    if (caller.kind == BlobKind::NativeWrapper || !stack_.contains(sp))
      return out_.stop(WalkEnd::Deoptimizing);
    Address element = list + fields.elements;
    for (std::int32_t left = memory_.i32(list + fields.count); left > 0;
         --left, element += fields.element_size) {
      const Bci bci{std::max(memory_.i32(element + fields.element_bci), 0)};
      const Address method = memory_.word(element + fields.element_method);
      if (!out_.emit_method(registers_.pc, method, bci, FrameKind::Interpreted, 0)) return false;
    }
    registers_.reset(pc, sp, memory_.word(list + fields.caller_fp));
    place_ = Place::CallSite;
    return true;
  }

  bool leave_fixed_frame(const Blob& blob) {
    const Address size = code_.frame_size(blob.address);
    return size != 0 ? leave_frame_at(registers_.sp() + size - kLinkSize) : out_.stop(WalkEnd::BadFrame);
  }

  // `link` is where the frame saved its caller's frame pointer, just below the return address.
  bool leave_frame_at(Address link) {
    if (link < registers_.sp() || !stack_.contains(link)) return out_.stop(WalkEnd::BadFrame);
    registers_.reset(return_address_in(memory_, link), link + kLinkSize, memory_.word(link));
    return true;
  }

  bool step_entry() {
    const Address wrapper = memory_.word(registers_.fp() + layout_.thread.entry_frame_wrapper);
    if (wrapper <= registers_.fp() || !stack_.contains(wrapper)) return out_.stop(WalkEnd::BadFrame);
    return out_.emit_entry(registers_.pc) && leave_java(wrapper + layout_.thread.wrapper_anchor);
  }

  bool step_upcall(Address blob) {
    const Address saved_anchor = registers_.sp() + code_.upcall_anchor_offset(blob);
    if (saved_anchor < registers_.sp() || saved_anchor >= registers_.fp())
      return out_.stop(WalkEnd::BadFrame);
    return out_.emit_stub(registers_.pc, blob, 0) && leave_java(saved_anchor);
  }

  // Native code called Java here, and saved the anchor of the Java frames further out.
  bool leave_java(Address saved_anchor) {
    anchor_ = anchor_at(memory_, layout_.thread, saved_anchor);
    if (anchor_.is_set() && anchor_.sp <= registers_.fp()) return out_.stop(WalkEnd::BadFrame);
    is_past_java_ = !anchor_.is_set();
    if (is_past_java_ && (ends_at_java_ || !native_frames_)) return out_.stop(WalkEnd::Root);
    if (!native_frames_) return resume_at_anchor();
    place_ = Place::AfterCall;
    return leave_frame_at(registers_.fp());
  }

  bool resume_at_anchor() {
    registers_.reset(anchor_.pc != 0 ? anchor_.pc : return_address_in(memory_, anchor_.sp - kLinkSize),
                     anchor_.sp, anchor_.fp);
    anchor_ = {};
    const bool may_be_in_prologue =
        kEntryBarrierSetsAnchor && code_.find(registers_.pc).kind == BlobKind::Compiled;
    place_ = may_be_in_prologue ? Place::AfterCall : Place::CallSite;
    return layout_.code.bounds.contains(registers_.pc) || out_.stop(WalkEnd::BadFrame);
  }

  [[gnu::noinline]] bool step_native() {
    const InstructionAddress pc = instruction_for(registers_.pc, place_ == Place::Interrupted);
    const Address sp = registers_.sp();
    if (returns_from_signal(memory_, registers_.pc)) {
      if (native_.knows(pc) &&
          !out_.emit_native(registers_.pc, native_.fingerprint(), frame_flag::kInterrupted))
        return false;
      leave_signal_frame(memory_, registers_);
      place_ = Place::Interrupted;
      return true;
    }
    if (!native_.knows(pc)) {
      out_.result.wanted_pc = pc;
      return skip_native_frames(WalkEnd::UnknownCode);
    }
    if (!out_.emit_native(registers_.pc, native_.fingerprint(), flags())) return false;
    NativeStep stepped = native_.step(pc, registers_);
    if (stepped == NativeStep::NeedsRegister && recover_register()) stepped = native_.step(pc, registers_);
    switch (stepped) {
      case NativeStep::Caller: break;
      case NativeStep::InterruptedFrame: place_ = Place::Interrupted; return true;
      case NativeStep::Outermost:
        return skip_native_frames(anchor_.is_set() ? WalkEnd::NoUnwindInfo : WalkEnd::Root);
      case NativeStep::NeedsRegister: return skip_native_frames(WalkEnd::RegistersUnknown);
      case NativeStep::RulePending:
        out_.result.wanted_pc = pc;
        return skip_native_frames(WalkEnd::UnwindTablePending);
      case NativeStep::NoRule:
        if (!leave_native_leaf()) return skip_native_frames(WalkEnd::NoUnwindInfo);
    }
    const bool may_have_no_frame = !kCallsPush && place_ == Place::Interrupted;
    if (memory_.faulted || registers_.sp() + (may_have_no_frame ? 1 : 0) <= sp)
      return skip_native_frames(WalkEnd::BadFrame);
    place_ = Place::AfterCall;
    // The anchor, if it is this frame's, is the JVM's own word on it.
    const bool at_anchor = layout_.code.bounds.contains(registers_.pc) && anchor_.is_set() &&
                           anchor_.sp - registers_.sp() <= kMaxCallPadding;
    return !at_anchor || resume_at_anchor();
  }

  // The kernel shows only a sleeping thread's pc and stack pointer.
  bool recover_register() {
    if (place_ == Place::Interrupted && idiom::recover_return_address(memory_, registers_)) return true;
    const MaybeWord fp =
        registers_.has(kFramePointer) ? std::nullopt : make_lookahead().find_frame_pointer(registers_);
    if (fp) registers_.set(kFramePointer, *fp);
    return fp.has_value();
  }

  // Hand-written assembly often has no unwind rules.
  bool leave_native_leaf() {
    if (place_ != Place::Interrupted) return false;
    Lookahead<M> lookahead = make_lookahead();
    if (lookahead.run(registers_).kind != Landmark::Kind::Caller) return false;
    registers_ = lookahead.machine.registers;
    return true;
  }

  bool skip_native_frames(WalkEnd reason) {
    if (!anchor_.is_set() && (reason == WalkEnd::Root || !is_unpacking_frames())) return out_.stop(reason);
    memory_.faulted = false;
    return out_.emit_gap(reason) && (anchor_.is_set() ? resume_at_anchor() : step_replaced_frames());
  }

  // Newer JVMs clear the anchor meanwhile. A later walk cannot make up for that, since their list is then
  // gone. The freed JavaThread of a thread that has detached may seem to have a list, but is not in Java.
  bool is_unpacking_frames() {
    return java_thread_ != 0 && !is_past_java_ && thread().is_in_java() &&
           thread().deoptimizing_frames() != 0 && !out_.has_java_frames();
  }

  Lookahead<M> make_lookahead() { return {memory_, layout_, context_.hints, scratch_, java_thread_}; }

  bool settle_caller() {
    Lookahead<M> lookahead = make_lookahead();
    return go_to_caller(lookahead.run(registers_), lookahead.machine.registers);
  }

  // Once a stub has published its frame, the anchor says where that is.
  bool settle_stub_caller(const Blob& blob) {
    const bool publishes = blob.kind == BlobKind::Stub || blob.kind == BlobKind::NativeWrapper ||
                           blob.kind == BlobKind::Deoptimization;
    const Address size = code_.frame_size(blob.address);
    if (!publishes || size == 0) return settle_caller();
    if (anchor_.is_set()) {
      registers_.set(kStackPointer, std::exchange(anchor_, {}).sp);
      place_ = Place::AfterCall;
      return leave_fixed_frame(blob);
    }
    // The anchor is set aside while the JVM calls Java, and a stub that only throws has no return to follow.
    const bool has_frame_pointer = registers_.fp() - (registers_.sp() + size - kLinkSize) <= kWord;
    return place_ == Place::AfterCall && has_frame_pointer ? leave_frame_at(registers_.fp())
                                                           : settle_caller();
  }

  bool go_to_caller(const Landmark& landmark, const Registers& caller) {
    switch (landmark.kind) {
      case Landmark::Kind::Caller: break;
      case Landmark::Kind::ContinuationSwitch: return out_.stop(WalkEnd::ContinuationSwitch);
      default: return out_.stop(WalkEnd::UnknownCode);
    }
    registers_ = caller;
    place_ = landmark.at_call_site ? Place::CallSite : Place::AfterCall;
    return true;
  }

  [[gnu::noinline]] bool settle_interpreter() {
    const InterpreterSlots& slots = layout_.interpreter.slots;
    const Address pc = registers_.pc;
    Lookahead<M> lookahead = make_lookahead();
    const Landmark landmark = lookahead.run(registers_);
    Machine<M>& machine = lookahead.machine;
    if (landmark.kind != Landmark::Kind::InterpreterFrame) {
      return out_.emit_stub(pc, code_.find(pc).address, flags()) && go_to_caller(landmark, machine.registers);
    }
    // A frame under construction exists in full only in the model.
    const CodeletKind codelet = layout_.interpreter.kind_at(pc);
    const Address fp = machine.registers.fp();
    const auto slot = [&](Address offset) {
      return codelet == CodeletKind::MethodEntry ? machine.load(fp + offset).value_or(0)
                                                 : memory_.word(fp + offset);
    };
    if (codelet != CodeletKind::MethodEntry && !stack_.contains(fp)) return out_.stop(WalkEnd::BadFrame);
    const Address live_bcp = codelet == CodeletKind::Bytecode ? registers_.get_or_zero(kBytecodePointer) : 0;
    const Address saved_bcp = slot(slots.bcp);
    if (!out_.emit_interpreted(pc, slot(slots.method), saved_bcp, live_bcp, flags())) return false;
    if (monitors_ && codelet == CodeletKind::Bytecode) out_.emit_interpreter_monitors(fp);
    registers_.reset(without_signature(slot(kReturnAddressInLink)), slot(slots.sender_sp), slot(0));
    place_ = Place::CallSite;
    return true;
  }

  [[gnu::noinline]] bool settle_compiled(Address blob) {
    const Address pc = registers_.pc;
    CompiledMethod<M> method(memory_, layout_, blob);
    if (method.is_deopt_handler(pc) ||
        (place_ == Place::AfterCall && method.scope_at(pc, context_.hints) != 0)) {
      place_ = Place::CallSite;
      return true;
    }
    if (method.is_in_stubs(pc)) return settle_caller();

    // Running the code forward costs more than the rest of a walk. So an instruction is remembered if it was
    // found to lie inside a complete frame, which it then always does.
    const Address link = registers_.sp() + code_.frame_size(blob) - kLinkSize;
    const CallSiteCache::Key key(InstructionAddress{pc});
    const std::int32_t compilation = memory_.i32(blob + layout_.code.compilation);
    const bool may_remember = place_ == Place::Interrupted && !memory_.faulted;
    if (may_remember && out_.emit_remembered(key, compilation)) {
      place_ = Place::CallSite;
      return leave_frame_at(link);
    }

    Lookahead<M> lookahead = make_lookahead();
    Landmark landmark = lookahead.run(registers_);
    const Registers& caller = lookahead.machine.registers;
    landmark.at_call_site = true;
    if (landmark.kind != Landmark::Kind::Caller) return go_to_caller(landmark, caller);
    const std::uint32_t first = out_.result.count;
    if (!emit_compiled_anywhere(method, blob, link + kLinkSize <= caller.sp())) return false;
    const bool is_complete = link + kLinkSize == caller.sp() && !method.is_in_prologue(pc) &&
                             !lookahead.machine.has_stored_to({link, caller.sp()});
    if (may_remember && is_complete && caller.fp() == memory_.word(link) && !memory_.faulted)
      out_.remember(key, compilation, first);
    return go_to_caller(landmark, caller);
  }

  bool emit_compiled_anywhere(CompiledMethod<M>& method, Address blob, bool has_frame) {
    using frame_flag::kApproximate;
    const Address pc = registers_.pc;
    const auto emit_outermost = [&](std::uint8_t more_flags) {
      return out_.emit_method(pc, code_.method(blob), method.entry_bci(), method.tier(),
                              flags() | more_flags);
    };
    if (method.is_in_prologue(pc)) return emit_outermost(0);
    if (!has_frame) return emit_outermost(kApproximate | frame_flag::kReturning);
    const std::uint32_t scope = method.scope_covering(pc);
    if (scope == 0) return emit_outermost(kApproximate);
    return out_.emit_scopes(pc, method, scope, flags() | (layout_.code.precise_positions ? 0 : kApproximate));
  }

  bool settle_native_wrapper(Address blob) {
    const Address method = code_.method(blob);
    if (method == layout_.continuation.enter_method && place_ == Place::AfterCall && out_.has_java_frames()) {
      place_ = Place::CallSite;
      return true;
    }
    if (method == layout_.continuation.enter_method || method == layout_.continuation.yield_method) {
      return out_.stop(WalkEnd::ContinuationSwitch);
    }
    // The linkers of method handles are native methods in name only; they have no frame and Java never sees
    // one.
    const bool emitted = code_.frame_size(blob) == 0 ? out_.emit_stub(registers_.pc, blob, flags())
                                                     : out_.emit_method(registers_.pc, method, Bci::Native,
                                                                        FrameKind::NativeMethod, flags());
    return emitted && settle_stub_caller({blob, BlobKind::NativeWrapper});
  }

  // The last thawed frame returns to a stub that thaws more. A fast thaw leaves that frame's saved frame
  // pointer stale, so the carrier's frames are found as the stub finds them: it begins by loading the
  // thread's innermost ContinuationEntry, which is the frame of enterSpecial and starts with a link to its
  // parent.
  bool step_return_barrier() {
    const Offset entry_field = idiom::field_of_new_stack_pointer(instruction_at(memory_, registers_.pc));
    if (entry_field == kAbsent || is_being_preempted()) return out_.stop(WalkEnd::ContinuationSwitch);
    Address entry = memory_.word(java_thread_ + entry_field);
    Heap<M> heap(memory_, layout_.heap);
    const std::int64_t epoch = heap.epoch();
    const std::uint32_t count_before = out_.result.count;
    Address continuation = heap.reference(thread().object() + layout_.continuation.thread_continuation);
    for (std::uint32_t inner = 0; inner < out_.result.continuation_entries; ++inner) {
      continuation = heap.reference(continuation + layout_.continuation.parent);
      entry = memory_.word(entry);
    }
    const bool going = FrozenFrames<M>(memory_, context_, out_).emit(continuation);
    if (!heap.is_unchanged_since(epoch)) {
      out_.result.count = count_before;
      memory_.faulted = false;
      return out_.stop(WalkEnd::HeapMoving);
    }
    const Address enter = memory_.word(layout_.continuation.enter_method + layout_.method.code);
    return going && out_.emit_continuation_entry(registers_.pc) &&
           leave_frame_at(entry + code_.frame_size(enter) - kLinkSize);
  }

  // From JDK 24 on, a thread that must wait for a monitor freezes its frames from inside the JVM, and
  // for a moment they are both on the stack and in the heap.
  bool is_being_preempted() {
    return thread().state() == layout_.thread.in_vm && blocking() == Blocking::AtMonitor;
  }

  void identify_virtual_thread() {
    WalkResult& result = out_.result;
    memory_.faulted = false;
    Heap<M> heap(memory_, layout_.heap);
    const std::int64_t epoch = heap.epoch();
    const bool entered = heap.reference(thread().object() + layout_.continuation.thread_continuation) != 0;
    const Address object = entered ? thread().virtual_thread() : 0;
    const Address id = object == 0 ? 0 : memory_.word(object + layout_.heap.thread_id);
    const bool steady = heap.is_unchanged_since(epoch) && !memory_.faulted;
    result.may_be_in_continuation = entered || !steady;
    if (!steady) return;
    result.virtual_thread_id = static_cast<std::int64_t>(id);
    result.virtual_thread = object;
    if (!monitors_) result.heap_epoch = epoch;
  }

  M& memory_;
  WalkContext& context_;
  const Layout& layout_;
  LookaheadState& scratch_;
  const Address java_thread_;
  const bool native_frames_;
  const bool monitors_;
  const bool ends_at_java_;
  CodeCache<M> code_;
  NativeUnwinder<M> native_;
  FrameEmitter<M> out_;
  Registers registers_;
  Place place_ = Place::Interrupted;
  Range stack_;
  // The Java frames beyond the native ones that are being walked.
  Anchor anchor_;
  // The outermost Java frame has been seen.
  bool is_past_java_ = false;
};

}  // namespace jstk
