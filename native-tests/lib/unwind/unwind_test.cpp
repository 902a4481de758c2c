#include <alloca.h>
#include <ucontext.h>
#include <unwind.h>

#include <csignal>
#include <thread>

#include "capture/own_memory.h"
#include "capture/signal_handler.h"
#include "catch.h"
#include "os/live_process.h"
#include "symbols/native_names.h"
#include "unwind/unwind_tables.h"

namespace jstk {
namespace {

struct Unwinding {
  OwnMemory memory;
  Process process = Process::self();
  WalkContext context;
  LiveProcess view{process, memory};
  UnwindTables tables{view, context.unwind};
  WalkResult result;
  std::vector<Address> ours;
  std::vector<Address> libgccs;
};
Unwinding* unwinding = nullptr;

[[gnu::noinline]] void unwind_both_ways(int /*signal*/) {
  ucontext_t here;
  getcontext(&here);
  std::vector<RawFrame> frames(100);
  LookaheadState scratch{};
  WalkResult& result = unwinding->result;
  do {
    result = walk_from_registers(unwinding->context, {0, true, frames}, scratch, registers_of(here));
  } while (result.wanted_pc && unwinding->tables.prepare(result.wanted_pc));
  for (std::uint32_t i = 1; i < result.count; ++i) unwinding->ours.push_back(frames[i].pc);
  const auto note = [](_Unwind_Context* frame, void*) {
    if (_Unwind_GetIP(frame) != 0) unwinding->libgccs.push_back(_Unwind_GetIP(frame));
    return _URC_NO_REASON;
  };
  const std::size_t first = unwinding->libgccs.size();
  _Unwind_Backtrace(note, nullptr);
  unwinding->libgccs.erase(unwinding->libgccs.begin() + static_cast<std::ptrdiff_t>(first));
}

// Makes the compiler reach its caller's frame through a pointer that it keeps in its own.
[[gnu::noinline]] void realign_and_raise(std::size_t size) {
  alignas(128) volatile char aligned = 0;
  *static_cast<volatile char*>(alloca(size)) = aligned;
  static_cast<void>(std::raise(SIGUSR1));
}

TEST_CASE("native frames equal libgcc's, through a signal frame, a realigned frame and libc") {
  const auto state = std::make_unique<Unwinding>();
  unwinding = state.get();
  static_cast<void>(std::signal(SIGUSR1, unwind_both_ways));
  const auto through_qsort = [] {
    std::array<int, 2> numbers{};
    std::qsort(numbers.data(), 2, sizeof(int), [](const void* left, const void*) {
      realign_and_raise(100 + *static_cast<const int*>(left));
      return 0;
    });
  };
  if (GENERATE(true, false)) {
    std::thread(through_qsort).join();
  } else {
    through_qsort();
  }
  CHECK(state->result.end == WalkEnd::Root);
  CHECK(state->ours.size() >= 8);
  CHECK(state->ours == state->libgccs);
}

#ifdef __x86_64__
TEST_CASE(
    "a sleeper's frame pointer is found from the function's way out, not from what follows a last call") {
  OwnMemory own;
  SourceMemory memory(own);
  const auto context = std::make_unique<WalkContext>();
  LookaheadState scratch{};
  const std::array<Address, 16> stack{};
  Registers registers;
  // jne 1f; add rsp, 48; pop rbp; ret; 1: call rdi; and the next function: push rbp; pop rbp
  const std::array<std::uint8_t, 32> code = {0x75, 6,    0x48, 0x83, 0xc4, 48,
                                             0x5d, 0xc3, 0xff, 0xd7, 0x55, 0x5d};
  registers.pc = reinterpret_cast<Address>(code.data());
  registers.set(Rsp, reinterpret_cast<Address>(stack.data()));
  CHECK(Lookahead<SourceMemory>(memory, context->layout, context->hints, scratch, 0)
            .find_frame_pointer(registers) == registers.sp() + 48);
}

TEST_CASE("a sleeper's frame pointer is found from a straight way in, but not past an alloca") {
  OwnMemory own;
  SourceMemory memory(own);
  // push rbp; mov rbp, rsp; sub rsp, 16; lea rdi, [rbp - 16]; call; leave; ret
  std::array<std::uint8_t, 48> code = {0x55, 0x48, 0x89, 0xe5, 0x48, 0x83, 0xec, 16,   0x48, 0x8d,
                                       0x7d, 0xf0, 0xe8, 0,    0,    0,    0,    0xc9, 0xc3};
  const Registers registers = Registers::at(reinterpret_cast<Address>(&code[17]), 0x1000);
  CHECK(idiom::frame_pointer_before_leave(memory, registers) == 0x1010);
  // sub rsp, rdi; nop
  std::ranges::copy(std::array<std::uint8_t, 4>{0x48, 0x29, 0xfc, 0x90}, &code[8]);
  CHECK_FALSE(idiom::frame_pointer_before_leave(memory, registers));
}
#endif

TEST_CASE("native frames get demangled names, and none where no symbol covers them") {
  const auto state = std::make_unique<Unwinding>();
  const auto pc = reinterpret_cast<Address>(&realign_and_raise) + 3;
  REQUIRE(state->tables.prepare({pc}));
  const auto library = state->tables.library_at({pc});
  Frame function;
  Frame header;
  function.library_offset = pc - library->load_address;
  header.library_offset = 10;
  LibrarySymbols symbols(*library, state->view);
  symbols.describe(function);
  symbols.describe(header);
  CHECK_THAT(function.name, ContainsSubstring("::realign_and_raise(unsigned long)"));
  CHECK(function.symbol_offset == 3);
  CHECK(header.name.empty());
  CHECK(symbols.is_trusted());
  Library with_anothers_headers = *library;
  ++with_anothers_headers.fingerprint;
  CHECK(is_misnamed(with_anothers_headers, state->view));
}

}  // namespace
}  // namespace jstk
