#include <cstdlib>
#include <fstream>

#include "catch.h"
#include "fake_jvm.h"
#include "recorded_walk.h"

namespace jstk {
namespace {

struct Walked {
  WalkEnd end;
  std::vector<RawFrame> frames;

  [[nodiscard]] std::vector<std::tuple<Address, int, FrameKind>> positions() const {
    std::vector<std::tuple<Address, int, FrameKind>> list;
    for (const RawFrame& frame : frames) list.emplace_back(frame.subject, number_of(frame.bci), frame.kind);
    return list;
  }
};
using Positions = decltype(Walked().positions());

Walked walk_with(MemorySource& source, WalkContext& context, Address thread, const Registers* registers,
                 std::size_t depth = 256) {
  SourceMemory memory(source);
  LookaheadState scratch{};
  std::vector<RawFrame> frames(depth);
  Walker<SourceMemory> walker(memory, context, {thread, false, frames}, scratch);
  const WalkResult result = registers != nullptr ? walker.from_registers(*registers) : walker.from_anchor();
  frames.resize(result.count);
  return {result.end, frames};
}

Walked walk_sleeper(FakeJvm& jvm, std::size_t depth = 256) {
  jvm.leave_java();
  return walk_with(jvm.memory, jvm.context, FakeJvm::kThread, nullptr, depth);
}

Walked walk_interrupted(FakeJvm& jvm, Address pc) {
  Registers registers;
  registers.reset(pc, jvm.sp, jvm.fp);
  return walk_with(jvm.memory, jvm.context, FakeJvm::kThread, &registers);
}

// Whichever read fails, a walk may stop short but never names another method.
template <typename Walk>
void fail_each_read(SparseMemory& memory, const Walk& walk, long first = 1, long stride = 1) {
  memory.reads = 0;
  const Walked whole = walk();
  const long reads = memory.reads;
  for (memory.failing_read = first; memory.failing_read <= reads; memory.failing_read += stride) {
    memory.reads = 0;
    const Walked walked = walk();
    const auto same_method = [](const RawFrame& a, const RawFrame& b) {
      return a.subject == b.subject && a.identity == b.identity;
    };
    const bool is_prefix =
        walked.frames.size() <= whole.frames.size() &&
        std::equal(walked.frames.begin(), walked.frames.end(), whole.frames.begin(), same_method);
    if (!is_prefix || (walked.end == WalkEnd::Root && walked.frames.size() != whole.frames.size())) {
      FAIL("a wrong stack when read " << memory.failing_read << " of " << reads << " fails");
    }
  }
  memory.failing_read = 0;
}

struct Scene {
  Scene() {
    jvm.push_interpreted(main, 3);
    jvm.push_compiled(code + 0x20, 6);
  }

  FakeJvm jvm;
  Address main = jvm.add_method();
  Address outer = jvm.add_method();
  Address inlined = jvm.add_method();
  Address leaf = jvm.add_method();
  Address code = jvm.add_compiled(outer, 6, {{0x10, {{outer, 1}}}, {0x20, {{outer, 7}, {inlined, 12}}}});
  Positions callers = {
      {inlined, 12, FrameKind::Inlined}, {outer, 7, FrameKind::C2}, {main, 3, FrameKind::Interpreted}};

  Positions under(Positions innermost) {
    innermost.insert(innermost.end(), callers.begin(), callers.end());
    return innermost;
  }
};

TEST_CASE_METHOD(Scene, "interpreted, compiled and inlined frames come in order") {
  jvm.push_interpreted(leaf, 42);
  const Walked walked = walk_sleeper(jvm);
  CHECK(walked.end == WalkEnd::Root);
  CHECK(walked.positions() == under({{leaf, 42, FrameKind::Interpreted}}));
  CHECK(walked.frames[0].identity == leaf + 8);
  fail_each_read(jvm.memory, [&] { return walk_sleeper(jvm); });
}

TEST_CASE_METHOD(Scene, "an entry frame leads on to the Java frames beyond native code") {
  const Address native = jvm.add_method(0);
  jvm.push_interpreted(native, 0);
  jvm.leave_java();
  jvm.sp -= 200;
  jvm.push_entry_frame();
  jvm.push_interpreted(leaf, 0);
  CHECK(walk_sleeper(jvm).positions() ==
        under({{leaf, 0, FrameKind::Interpreted}, {native, -1, FrameKind::NativeMethod}}));
  fail_each_read(jvm.memory, [&] { return walk_sleeper(jvm); });
}

TEST_CASE_METHOD(Scene, "a deoptimized frame has its original position") {
  jvm.memory.put(jvm.sp, jvm.pc);
  jvm.pc = code + 0x100;
  CHECK(walk_sleeper(jvm).positions() == callers);
}

TEST_CASE_METHOD(Scene, "native code without rules hides no frame that is being deoptimized") {
  constexpr Address kList = 0x40000;
  jvm.context.layout.deoptimization = {.thread_list = 48,
                                       .count = 0,
                                       .elements = 32,
                                       .element_size = 16,
                                       .element_method = 0,
                                       .element_bci = 8,
                                       .caller_pc = 8,
                                       .caller_sp = 16,
                                       .caller_fp = 24};
  Address field = kList;
  for (const Address value : {Address{1}, jvm.pc, jvm.sp, jvm.fp, leaf, Address{42}})
    jvm.memory.put(std::exchange(field, field + kWord), value);
  constexpr Address kNative = 0x50000;
  jvm.memory.fill(kNative, 64);
  jvm.sp -= 200;
  CHECK(walk_interrupted(jvm, kNative).end == WalkEnd::UnknownCode);

  jvm.memory.put(FakeJvm::kThread + 48, kList);
  Walked walked = walk_interrupted(jvm, kNative);
  std::erase_if(walked.frames, [](const RawFrame& frame) { return frame.kind == FrameKind::Gap; });
  CHECK(walked.end == WalkEnd::Root);
  CHECK(walked.positions() == under({{leaf, 42, FrameKind::Interpreted}}));

  // As a thread leaves it when it detaches.
  jvm.memory.put(FakeJvm::kThread + 24, jvm.context.layout.thread.in_vm);
  CHECK(walk_interrupted(jvm, kNative).frames.empty());
}

#ifdef __x86_64__
TEST_CASE_METHOD(Scene, "every instruction of a prologue and an epilogue finds the caller") {
  // push rbp; sub rsp, 16; nop; add rsp, 16; pop rbp; ret
  const Address entry = jvm.add_compiled(
      leaf, 4, {{6, {{leaf, 9}}}}, {0x55, 0x48, 0x83, 0xec, 16, 0x90, 0x48, 0x83, 0xc4, 16, 0x5d, 0xc3}, 5);
  jvm.push(jvm.pc);
  const Address top = jvm.sp;
  jvm.push(jvm.fp);
  const auto [offset, depth, bci] =
      GENERATE(table<int, int, int>({{0, 0, 0}, {1, 8, 0}, {5, 24, 9}, {6, 24, 0}, {10, 8, 0}, {11, 0, 0}}));
  jvm.sp = top - depth;
  const Walked walked = walk_interrupted(jvm, entry + offset);
  CHECK(walked.end == WalkEnd::Root);
  CHECK(walked.positions() == under({{leaf, bci, FrameKind::C2}}));
  CHECK(((walked.frames[0].flags & frame_flag::kReturning) != 0) == (offset >= 10));
  fail_each_read(jvm.memory, [&, offset = offset] { return walk_interrupted(jvm, entry + offset); });
}

TEST_CASE_METHOD(Scene, "the safepoint handler's caller is found while the handler steps over its poll") {
  // Read from the poll's last byte on, this code has other instructions.
  // test [r10], eax; mov al, 0x5d; add rsp, 16; pop rbp; ret
  const Address poll = jvm.add_compiled(leaf, 4, {{0, {{leaf, 9}}}, {5, {{leaf, 9}}}},
                                        {0x41, 0x85, 0x02, 0xb0, 0x5d, 0x48, 0x83, 0xc4, 16, 0x5d, 0xc3});
  // cmp byte [rbx], 0x41; jne 1f; add rbx, 1; 1: add rbx, 2; mov [rbp + 8], rbx; pop rbp; ret
  const Address handler = jvm.add_stub(
      "SafepointBlob", 2,
      {0x80, 0x3b, 0x41, 0x75, 4, 0x48, 0x83, 0xc3, 1, 0x48, 0x83, 0xc3, 2, 0x48, 0x89, 0x5d, 8, 0x5d, 0xc3});
  jvm.push_compiled(poll, 4);
  jvm.push_compiled(handler, 2);
  const auto [offset, advance] = GENERATE(table<int, int>({{0, 0}, {3, 0}, {5, 0}, {9, 1}, {13, 3}}));
  Registers registers;
  registers.reset(handler + offset, jvm.sp, jvm.sp);
  registers.set(Rbx, poll + advance);
  const Walked walked = walk_with(jvm.memory, jvm.context, FakeJvm::kThread, &registers);
  CHECK(walked.end == WalkEnd::Root);
  CHECK(walked.positions() == under({{leaf, 9, FrameKind::C2}}));
}
#endif

TEST_CASE_METHOD(Scene, "a broken stack ends with its reason") {
  SECTION("a return address that is no call site") {
    jvm.pc += 1;
    CHECK(walk_sleeper(jvm).end == WalkEnd::BadFrame);
  }
  SECTION("a position outside the method") {
    jvm.push_interpreted(leaf, 100);
    CHECK(walk_sleeper(jvm).end == WalkEnd::BadFrame);
  }
  SECTION("a frame that is its own caller") {
    jvm.push_interpreted(leaf, 1);
    jvm.memory.put(jvm.fp, jvm.fp);
    jvm.memory.put(jvm.fp + 8, jvm.pc);
    CHECK(walk_sleeper(jvm).end == WalkEnd::BadFrame);
  }
  SECTION("a method that is gone") {
    jvm.push_interpreted(0xdead0, 1);
    CHECK(walk_sleeper(jvm).end == WalkEnd::UnreadableMemory);
  }
  SECTION("code that loops for ever") {
    const Address loop = kCallsPush ? jvm.add_compiled(leaf, 2, {}, {0xeb, 0xfe})
                                    : jvm.add_compiled(leaf, 2, {}, {0, 0, 0, 0x14});
    CHECK(walk_interrupted(jvm, loop).end == WalkEnd::UnknownCode);
  }
  SECTION("too little room") {
    const Walked walked = walk_sleeper(jvm, 2);
    CHECK((walked.end == WalkEnd::DepthLimit && walked.frames.size() == 2));
  }
}

TEST_CASE_METHOD(Scene, "new code at the address of freed code is not mistaken for it") {
  CHECK(walk_sleeper(jvm).positions() == callers);
  const Address descs = code - 0x80 + 0x200;
  jvm.memory.put(code - 0x80 + 64, 2, 4);
  jvm.memory.put(descs, 0x20, 4);
  jvm.memory.put(descs + 8, 0x30, 4);
  CHECK(walk_sleeper(jvm).positions() == Positions{{outer, 1, FrameKind::C2}, callers.back()});
}

// Hidden unless asked for: the stepping test records the file, since it holds the JVM's own code.
TEST_CASE("walks recorded from a real JVM repeat without it", "[.][recorded]") {
  const char* path = std::getenv("JSTK_RECORDED_WALKS");
  REQUIRE(path != nullptr);
  std::ifstream file(path, std::ios::binary);
  int count = 0;
  for (RecordedWalk recorded; recorded.read(file); ++count) {
    SparseMemory memory;
    for (const auto& [address, value] : recorded.memory) memory.put(address, value, 1);
    const auto walk = [&] {
      const auto context = std::make_unique<WalkContext>();
      context->layout = recorded.start.layout;
      return walk_with(memory, *context, recorded.start.java_thread, &recorded.start.registers);
    };
    CHECK(walk().frames == recorded.frames);
    // A real walk makes hundreds of reads, so the walks share them out.
    const long stride = std::getenv("JSTK_THOROUGH") != nullptr ? 1 : 64;
    fail_each_read(memory, walk, 1 + count % stride, stride);
  }
  CHECK(count >= 50);
}

}  // namespace
}  // namespace jstk
