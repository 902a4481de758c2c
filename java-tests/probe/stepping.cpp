// Single-steps a thread, and walks its stack at every instruction.
#include <bit>
#include <cstdio>
#include <fstream>
#include <memory_resource>

#include "base/text.h"
#include "capture/signal_handler.h"
#include "edges.h"
#include "pending_calls.h"
#include "probe.h"
#include "recorded_walk.h"
#include "single_step.h"
#include "walk/walker.h"

namespace probe {
namespace {

class RecordingSource : public MemorySource {
 public:
  bool read(Address address, void* out, std::size_t size) override {
    if (!GuardedMemory::copy(address, out, size)) return false;
    for (std::size_t i = 0; i < size; ++i) bytes.push_back({address + i, static_cast<std::uint8_t*>(out)[i]});
    return true;
  }

  std::vector<RecordedWalk::Byte> bytes;
};

class Stepper {
 public:
  explicit Stepper(Probe& probe) : probe_(probe), layout_(probe.vm.layout) {}

  void start(Address java_thread, long budget) {
    java_thread_ = java_thread;
    budget_ = budget;
    shadow_.restart();
  }

  void stop() { budget_ = 0; }

  // Returns whether to go on stepping.
  bool step(const ucontext_t& context) {
    const Registers registers = registers_of(context);
    follow_calls(registers);
    const WalkResult result =
        walk_from_registers(probe_.jvm.context, {java_thread_, true, frames_}, scratch_, registers);
    const auto frames = std::span(frames_).first(result.count);
    const bool has_gap =
        std::any_of(frames.begin(), frames.end(), [](const RawFrame& f) { return f.kind == FrameKind::Gap; });
    ++steps_[registers.pc];
    if (result.end != WalkEnd::Root || has_gap) {
      shadow_.note_short_walk();
      note(short_, registers.pc, result.end == WalkEnd::Root ? "gap" : name_of(result.end), frames);
    } else {
      chain_.assign(frames);
      if (!shadow_.accepts(chain_)) note(wrong_, registers.pc, "shadow stack", frames);
      if (!has_whole_continuation(frames)) note(wrong_, registers.pc, "continuation", frames);
      if (returns_into_an_instruction(frames)) note(wrong_, registers.pc, "return address", frames);
      edges_.add(frames);
      if (layout_.code.bounds.contains(registers.pc) && ++generated_ % kRecordEvery == 0) record(registers);
    }
    return --budget_ > 0;
  }

  // Code may be freed later, so places are named after each stretch of steps.
  void tally(std::map<std::string, long>& counts) {
    for (const auto& [pc, count] : steps_) {
      counts["steps"] += count;
      counts["steps in " + probe_.place_of(pc)] += count;
    }
    for (const auto& [kind, findings] : {std::pair("short", &short_), std::pair("wrong", &wrong_)}) {
      for (const auto& [pc, finding] : *findings) {
        counts[kind] += finding.count;
        long& group = counts[std::string(kind) + ": " + finding.reason + " in " + probe_.place_of(pc)];
        if (++shown_[&group] <= 3 && finding.reason != name_of(WalkEnd::ContinuationSwitch))
          show(kind, pc, finding);
        group += finding.count;
      }
      findings->clear();
    }
    steps_.clear();
  }

  [[nodiscard]] const Edges& edges() const { return edges_; }

  std::ofstream recordings;

 private:
  static constexpr long kRecordEvery = 3499;

  struct Finding {
    long count = 0;
    const char* reason = nullptr;
    std::array<RawFrame, 7> frames{};
    std::size_t frame_count = 0;
  };
  using Findings = std::pmr::map<Address, Finding>;

  void follow_calls(const Registers& registers) {
    GuardedMemory memory;
    const BlobKind place = CodeCache<GuardedMemory>(memory, layout_).find(registers.pc).kind;
    shadow_.follow(layout_.interpreter, registers, place);
    if (place == BlobKind::Deoptimization || place == BlobKind::Continuation)
      shadow_.note_frames_without_calls();
  }

  // The outermost frame of every continuation is Continuation.enter, and Continuation.run has entered it.
  bool has_whole_continuation(std::span<const RawFrame> frames) const {
    Address callee = 0;
    for (auto frame = frames.begin(); frame != frames.end(); ++frame) {
      if (is_java(frame->kind)) callee = frame->subject;
      if (frame->kind == FrameKind::ContinuationEntry)
        return callee == enter_ && frame + 1 != frames.end() && frame[1].subject == run_;
    }
    return true;
  }

  // The safepoint handler computes its return address, and a wrong one seldom changes the methods.
  bool returns_into_an_instruction(std::span<const RawFrame> frames) const {
    GuardedMemory memory;
    if (CodeCache<GuardedMemory>(memory, layout_).find(frames[0].pc).kind != BlobKind::Safepoint)
      return false;
    const auto next = steps_.lower_bound(frames[1].pc);
    if (next == steps_.begin()) return false;
    const Address last_run = std::prev(next)->first;
    return frames[1].pc < last_run + instruction_at(memory, last_run).length;
  }

  [[nodiscard]] Address continuation_method(const char* name) const {
    const VmClasses& classes = probe_.vm.classes;
    return layout_.continuation.enabled
               ? classes.method(classes.find_boot_class("jdk/internal/vm/Continuation"), name)
               : 0;
  }

  static void note(Findings& findings, Address pc, const char* reason, std::span<const RawFrame> frames) {
    Finding& finding = findings[pc];
    if (finding.count++ > 0) return;
    finding.reason = reason;
    finding.frame_count = std::min(frames.size(), finding.frames.size());
    std::copy_n(frames.begin(), finding.frame_count, finding.frames.begin());
  }

  void show(const char* kind, Address pc, const Finding& finding) {
    constexpr Address kCodeBefore = 16;
    std::string code;
    for (const char byte : SourceMemory(probe_.memory).bytes(pc - kCodeBefore, 160))
      code += hex(0x100U | static_cast<std::uint8_t>(byte)).substr(3);
    std::fprintf(stderr, "%s: %s at %s, code from %s: %s\n%s", kind, finding.reason, hex(pc).c_str(),
                 hex(pc - kCodeBefore).c_str(), code.c_str(),
                 probe_.describe(std::span(finding.frames).first(finding.frame_count)).c_str());
  }

  // Generated code is never inside malloc, so this may allocate.
  void record(const Registers& registers) {
    // With empty caches, so that it makes every read that a repeat will.
    const auto context = std::make_unique<WalkContext>();
    context->layout = layout_;
    RecordingSource source;
    SourceMemory memory(source);
    const WalkResult result = Walker<SourceMemory>(memory, *context, {java_thread_, false, frames_}, scratch_)
                                  .from_registers(registers);
    if (result.end != WalkEnd::Root) return;
    RecordedWalk{
        {layout_, registers, java_thread_}, {frames_.begin(), frames_.begin() + result.count}, source.bytes}
        .write(recordings);
  }

  Probe& probe_;
  const Layout& layout_;
  const Address enter_ = continuation_method("enter");
  const Address run_ = continuation_method("run");
  Address java_thread_ = 0;
  long budget_ = 0;
  long generated_ = 0;

  std::array<RawFrame, MethodChain::kMaxFrames> frames_{};
  LookaheadState scratch_{};
  MethodChain chain_;
  PendingCalls shadow_;
  std::map<const long*, int> shown_;

  // The stepped thread may be inside malloc, so the handler has memory of its own.
  std::vector<std::byte> arena_{std::size_t{128} << 20U};
  std::pmr::monotonic_buffer_resource buffer_{arena_.data(), arena_.size(), std::pmr::null_memory_resource()};
  std::pmr::map<Address, long> steps_{&buffer_};
  Edges edges_{&buffer_};
  Findings short_{&buffer_};
  Findings wrong_{&buffer_};
};

Stepper* stepper = nullptr;
std::map<std::string, long> totals;

}  // namespace

PROBE(void, prepareStepping)(JNIEnv* jni, jclass, jstring recordings) {
  stepper = new Stepper(Probe::of(jni));
  stepper->recordings.open(jni->GetStringUTFChars(recordings, nullptr), std::ios::binary);
  prepare_single_steps([](const ucontext_t& context) { return stepper->step(context); });
}

PROBE(void, startStepping)(JNIEnv* jni, jclass, jlong budget) {
  stepper->start(Probe::of(jni).handles.java_thread_of(jni), budget);
  begin_single_steps();
}

PROBE(void, stopStepping)(JNIEnv*, jclass) {
  stepper->stop();
  asm volatile("nop; nop" ::: "memory");
  stepper->tally(totals);
}

PROBE(jlong, steps)(JNIEnv*, jclass) { return totals["steps"]; }

PROBE(jstring, steppingReport)(JNIEnv* jni, jclass) {
  stepper->recordings.flush();
  return to_java(jni, totals);
}

PROBE(jlongArray, steppedEdges)(JNIEnv* jni, jclass) { return stepper->edges().to_java(jni); }

}  // namespace probe
