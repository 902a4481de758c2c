// A JVM of a few kilobytes, written by hand, for the walker to walk.
#pragma once

#include <map>
#include <string>
#include <vector>

#include "base/memory_source.h"
#include "walk/walker.h"

namespace jstk {

// Only bytes that were written can be read.
class SparseMemory : public MemorySource {
 public:
  bool read(Address address, void* out, std::size_t size) override {
    if (++reads == failing_read) return false;
    for (std::size_t i = 0; i < size; ++i) {
      const auto byte = bytes.find(address + i);
      if (byte == bytes.end()) return false;
      static_cast<std::uint8_t*>(out)[i] = byte->second;
    }
    return true;
  }

  void put(Address address, std::uint64_t value, unsigned size = kWord) {
    for (unsigned i = 0; i < size; ++i) bytes[address + i] = static_cast<std::uint8_t>(value >> (8 * i));
  }

  void fill(Address address, std::size_t size, std::uint8_t value = 0) {
    for (std::size_t i = 0; i < size; ++i) bytes[address + i] = value;
  }

  std::map<Address, std::uint8_t> bytes;
  long reads = 0;
  long failing_read = 0;
};

class FakeJvm {
 public:
  static constexpr Address kThread = 0x10000;
  static constexpr Address kStackBase = 0x22000;
  static constexpr Address kCode = 0x100000;
  static constexpr Address kBlobSize = 0x400;
  static constexpr Address kInterpreter = kCode + 0x100;
  static constexpr Address kCallStubReturn = kCode + kBlobSize + 0x100;

  struct Site {
    Address offset;
    // Method and position, outermost first.
    std::vector<std::pair<Address, int>> scopes;
  };

  FakeJvm() {
    Layout& layout = context.layout;
    layout.thread = {.anchor = 0,
                     .anchor_sp = 0,
                     .anchor_pc = 8,
                     .anchor_fp = 16,
                     .state = 24,
                     .stack_base = 32,
                     .stack_size = 40,
                     .entry_frame_wrapper = -48,
                     .wrapper_anchor = 0,
                     .in_java = 8,
                     .in_vm = 6,
                     .in_native = 4,
                     .blocked = 10};
    layout.method = {.const_method = 0,
                     .access_flags = 8,
                     .constants = 0,
                     .code_size = 8,
                     .id_number = 10,
                     .bytecodes = 16,
                     .pool_holder = 0,
                     .klass_method_ids = 0};
    layout.method.name_index = layout.method.signature_index = 12;
    layout.interpreter.code = {kInterpreter, kInterpreter + 0x100};
    layout.interpreter.slots.bcp = -64;
    layout.code = {.bounds = {kCode, kCode + 16 * kBlobSize},
                   .block_size = 16,
                   .block_used = 8,
                   .blob_name = 0,
                   .blob_size = 8,
                   .blob_frame_size = 12,
                   .blob_frame_complete = 16,
                   .code_begin = {20},
                   .method = 24,
                   .compilation = 64,
                   .tier = 32,
                   .entry_bci = 36,
                   .original_pc_offset = 40,
                   .stubs_begin = {44},
                   .deopt_handler = {44},
                   .deopt_method_handle_handler = {44},
                   .pc_descs_begin = {48},
                   .pc_descs_end = {52},
                   .scopes_begin = {56},
                   .metadata_begin = {60},
                   .pc_desc_size = 8,
                   .pc_desc_pc = 0,
                   .pc_desc_scope = 4,
                   .call_stub_return = kCallStubReturn,
                   .precise_positions = true};
    layout.code.heaps[0] = {layout.code.bounds, kSegmentMap, 10};
    memory.fill(kSegmentMap, 16, 0xff);
    memory.fill(kThread, 64);
    memory.put(kThread + 24, layout.thread.in_java);
    memory.put(kThread + 32, kStackBase);
    memory.put(kThread + 40, 0x2000);
    memory.fill(kStackBase - 0x2000, 0x2000);
    add_blob("Interpreter", 0);
    add_blob("StubRoutines (1)", 0);
    push_entry_frame();
  }

  // Its jmethodID is its address plus 8.
  Address add_method(int code_size = 100) {
    const Address method = allocate(96);
    const Address body = method + 16;
    const Address pool = method + 40;
    const Address ids = method + 56;
    memory.put(method, body);
    memory.put(method + 8, code_size == 0 ? 0x100 : 0);
    memory.put(body, pool);
    memory.put(body + 8, code_size, 2);
    memory.put(pool, pool + 8);
    memory.put(pool + 8, ids);
    memory.put(ids, 1);
    memory.put(ids + 8, method + 8);
    return method;
  }

  // Returns the address of its code. Its deoptimization handler is 0x100 bytes further.
  Address add_compiled(Address method, int frame_words, const std::vector<Site>& sites,
                       const std::vector<std::uint8_t>& code = {}, int prologue_size = 0) {
    const Address blob = add_blob("nmethod", frame_words);
    Address desc = blob + 0x200;
    Address scope = blob + 0x281;
    Address metadata_count = 0;
    for (const Site& site : sites) {
      Address caller = 0;
      for (const auto& [inlined, bci] : site.scopes) {
        memory.put(blob + 0x300 + kWord * metadata_count++, inlined);
        memory.put(scope, caller | metadata_count << 8U | Address(bci + 1) << 16U, 3);
        caller = scope - (blob + 0x280);
        scope += 3;
      }
      memory.put(desc, site.offset | caller << 32U);
      desc += 8;
    }
    const std::map<Offset, Address> fields = {{16, prologue_size}, {20, 0x80},  {32, 4},
                                              {36, ~Address{0}},   {44, 0x180}, {48, 0x200},
                                              {52, desc - blob},   {56, 0x280}, {60, 0x300}};
    for (const auto& [offset, value] : fields) memory.put(blob + offset, value, 4);
    memory.put(blob + 24, method);
    for (std::size_t i = 0; i < code.size(); ++i) memory.put(blob + 0x80 + i, code[i], 1);
    return blob + 0x80;
  }

  // Returns the address of its code.
  Address add_stub(const std::string& name, int frame_words, const std::vector<std::uint8_t>& code) {
    const Address begin = add_blob(name, frame_words) + 0x80;
    for (std::size_t i = 0; i < code.size(); ++i) memory.put(begin + i, code[i], 1);
    return begin;
  }

  // Each of these makes a call from the innermost frame.
  void push_entry_frame() {
    const Address wrapper = sp - 32;
    for (const Address offset : {0, 8, 16}) memory.put(wrapper + offset, memory.word_at(kThread + offset));
    memory.fill(kThread, 24);
    sp = wrapper;
    enter();
    memory.put(fp - 48, wrapper);
    sp -= 96;
    pc = kCallStubReturn;
  }

  void push_interpreted(Address method, int bci) {
    const Address sender_sp = sp;
    sp -= 24;
    enter();
    memory.put(fp - 8, sender_sp);
    memory.put(fp - 24, method);
    memory.put(fp - 64, method + 32 + bci);
    sp -= 80;
    pc = kInterpreter + 0x10;
  }

  void push_compiled(Address new_pc, int frame_words) {
    enter();
    sp -= (frame_words - 2) * kWord;
    fp = 0xbad;
    pc = new_pc;
  }

  void push(Address value) { memory.put(sp -= kWord, value); }

  void leave_java() {
    memory.put(kThread, sp);
    memory.put(kThread + 8, pc);
    memory.put(kThread + 16, fp);
    memory.put(kThread + 24, context.layout.thread.in_native);
  }

  struct Memory : SparseMemory {
    Address word_at(Address address) { return SourceMemory(*this).word(address); }
  } memory;
  WalkContext context;
  Address pc = 0;
  Address sp = kStackBase - 64;
  Address fp = 0;

 private:
  static constexpr Address kSegmentMap = 0x30000;

  void enter() {
    push(pc);
    push(fp);
    fp = sp;
  }

  Address allocate(Address size) {
    memory.fill(next_, size);
    return std::exchange(next_, next_ + size);
  }

  Address add_blob(const std::string& name, int frame_words) {
    const Address block = kCode + kBlobSize * blob_count_;
    memory.put(kSegmentMap + blob_count_++, 0, 1);
    memory.fill(block, kBlobSize);
    memory.put(block + 8, 1);
    const Address text = allocate(64);
    for (std::size_t i = 0; i < name.size(); ++i) memory.put(text + i, name[i], 1);
    memory.put(block + 16, text);
    memory.put(block + 24, (kBlobSize - 16) | Address(frame_words) << 32U);
    return block + 16;
  }

  Address next_ = 0x40000;
  Address blob_count_ = 0;
};

}  // namespace jstk
