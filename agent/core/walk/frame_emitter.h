// Turns one physical Java frame, on a stack or frozen in the heap, into raw frames. Safe in a signal handler.
#pragma once

#include <algorithm>

#include "core/walk/held_monitors.h"
#include "core/walk/methods.h"
#include "core/walk/walk.h"

namespace jstk {

// Every method returns false once the walk is over, and `result.end` then says why.
template <Memory M>
class FrameEmitter {
 public:
  FrameEmitter(M& memory, WalkContext& context, const WalkRequest& request)
      : memory_(memory),
        layout_(context.layout),
        methods_(memory, layout_.method),
        request_(request),
        limit_(request.frames.size() / (request.monitors ? 2 : 1)) {}

  bool stop(WalkEnd end) {
    result.end = memory_.faulted ? WalkEnd::UnreadableMemory : end;
    return false;
  }

  [[gnu::always_inline]] bool emit(const RawFrame& frame) {
    if (memory_.faulted || result.count == limit_) [[unlikely]] {
      return stop(WalkEnd::DepthLimit);
    }
    request_.frames[result.count++] = frame;
    return true;
  }

  bool emit_native(Address pc, std::uint8_t flags) {
    return emit_other({pc, 0, 0, 0, FrameKind::Native, flags});
  }
  bool emit_entry(Address pc) { return emit_other({pc, 0, 0, 0, FrameKind::Entry, 0}); }
  bool emit_gap(WalkEnd reason) {
    return emit_other({0, 0, 0, static_cast<std::int32_t>(reason), FrameKind::Gap, 0});
  }

  bool emit_stub(Address pc, Address blob, std::uint8_t flags) {
    if (!request_.native_frames) return true;
    CodeCache<M> code(memory_, layout_);
    return emit({pc, code.name(blob), code.name_prefix(blob), 0, FrameKind::Stub, flags});
  }

  bool emit_continuation_entry(Address pc) {
    if (!emit({pc, 0, 0, 0, FrameKind::ContinuationEntry, 0})) return false;
    ++result.continuation_entries;
    return true;
  }

  [[gnu::always_inline]] bool emit_method(Address pc, Address method, std::int32_t bci, FrameKind kind,
                                          std::uint8_t flags) {
    return emit({pc, method, methods_.identity(methods_.const_method(method)), bci, kind, flags});
  }

  // `live_bcp` is the interpreter's register, which is ahead of the frame's copy; it may be garbage.
  [[gnu::always_inline]] bool emit_interpreted(Address pc, Address method, Address saved_bcp,
                                               Address live_bcp = 0, std::uint8_t flags = 0) {
    const Address const_method = methods_.const_method(method);
    const std::uint64_t identity = methods_.identity(const_method);
    const Address size = methods_.code_size(const_method);
    if (size == 0) {
      return methods_.is_native(method) ? emit({pc, method, identity, -1, FrameKind::NativeMethod, flags})
                                        : stop(WalkEnd::BadFrame);
    }
    const Address bytecodes = const_method + layout_.method.bytecodes;
    Address bci = (live_bcp - bytecodes < size ? live_bcp : saved_bcp) - bytecodes;
    if (bci >= size) [[unlikely]] {
      bci = unusual_bci(saved_bcp);
    }
    if (bci >= size) return stop(WalkEnd::BadFrame);
    return emit({pc, method, identity, static_cast<std::int32_t>(bci), FrameKind::Interpreted, flags});
  }

  [[gnu::always_inline]] bool emit_scopes(Address pc, CompiledMethod<M>& method, std::uint32_t offset,
                                          std::uint8_t flags) {
    return emit_scopes(pc, method, offset, flags, [](std::uint32_t) {});
  }

  template <typename AfterScope>
  [[gnu::always_inline]] bool emit_scopes(Address pc, CompiledMethod<M>& method, std::uint32_t offset,
                                          std::uint8_t flags, const AfterScope& after_scope) {
    for (;;) {
      const Scope scope = method.scope(offset);
      // A scope is always written after the one that inlined it.
      if (scope.caller >= offset) return stop(WalkEnd::BadFrame);
      const FrameKind kind = scope.caller == 0 ? method.tier() : FrameKind::Inlined;
      if (!emit_method(pc, scope.method, scope.bci, kind, flags)) return false;
      after_scope(offset);
      if (scope.caller == 0) return true;
      offset = scope.caller;
    }
  }

  // As emit_scopes, for a frame at a call, with each scope's monitors after it.
  [[gnu::noinline]] bool emit_scopes_and_monitors(Address pc, Address blob, std::uint32_t offset, Address sp,
                                                  Address fp) {
    CompiledMethod<M> method(memory_, layout_, blob);
    return emit_scopes(pc, method, offset, 0, [&](std::uint32_t scope) {
      HeldMonitors<M>(memory_, layout_).of_scope(blob, scope, sp, fp, [this](Address object) {
        emit_monitor(object);
      });
    });
  }

  [[gnu::noinline]] void emit_interpreter_monitors(Address fp) {
    HeldMonitors<M>(memory_, layout_).of_interpreted(fp, [this](Address object) { emit_monitor(object); });
  }

  [[nodiscard]] bool has_java_frames() const {
    const auto frames = request_.frames.first(result.count);
    return std::any_of(frames.begin(), frames.end(),
                       [](const RawFrame& frame) { return is_java(frame.kind); });
  }

  WalkResult result;

 private:
  // JDK 8 keeps an index in the slot during a collection, and the new code on the way into an OSR method.
  [[gnu::noinline]] Address unusual_bci(Address slot) {
    return layout_.code.bounds.contains(slot) ? memory_.i32(slot + layout_.code.entry_bci) : slot;
  }

  void emit_monitor(Address object) {
    if (limit_ == request_.frames.size()) return;
    ++limit_;
    emit({0, object, 0, 0, FrameKind::Monitor, 0});
  }

  bool emit_other(const RawFrame& frame) { return !request_.native_frames || emit(frame); }

  M& memory_;
  const Layout& layout_;
  Methods<M> methods_;
  const WalkRequest request_;
  std::size_t limit_;
};

// The scope of a compiled frame at a call site, or zero. Restores `pc` if deoptimization redirected it.
template <Memory M>
[[gnu::always_inline]] inline std::uint32_t scope_at_call(CompiledMethod<M>& method, Address& pc, Address sp,
                                                          PcDescHints& hints) {
  if (method.is_deopt_handler(pc)) [[unlikely]] {
    pc = method.original_pc(sp);
  }
  return method.scope_at(pc, hints);
}

}  // namespace jstk
