// Where one running JVM keeps what the walker needs. Plain data, resolved once by Vm and then
// immutable, so the signal handler may read it.
#pragma once

#include <array>
#include <cstdint>

#include "arch_frames.h"
#include "base/address.h"

namespace jstk {

// An address that a code blob stores as a pointer, as an offset from itself, or as an offset from
// another of its pointers. Each JDK chooses differently.
struct BlobAddress {
  Offset field = kAbsent;
  Offset base_field = kAbsent;
  bool is_pointer = false;
  // Of a 16-bit offset that is added too.
  Offset short_field = kAbsent;
};

struct CodeHeapLayout {
  Range reserved;
  Address segment_map = 0;
  std::uint32_t segment_shift = 0;
};

struct CodeLayout {
  Range bounds;
  std::array<CodeHeapLayout, 4> heaps{};
  Offset block_size = 0;
  Offset block_used = 0;

  Offset blob_name = 0;
  Offset blob_size = 0;
  Offset blob_header_size = 0;
  Offset blob_frame_size = 0;
  Offset blob_frame_complete = 0;
  BlobAddress code_begin;

  Offset method = 0;
  Offset compilation = 0;
  Offset tier = 0;
  Offset entry_bci = 0;
  Offset original_pc_offset = 0;
  BlobAddress stubs_begin;
  BlobAddress deopt_handler;
  BlobAddress deopt_method_handle_handler;
  BlobAddress pc_descs_begin;
  BlobAddress pc_descs_end;
  BlobAddress scopes_begin;
  BlobAddress metadata_begin;
  BlobAddress objects_begin;
  // The type of a location that holds a compressed reference.
  std::uint32_t narrow_location = 0;
  Offset pc_desc_size = 0;
  Offset pc_desc_pc = 0;
  Offset pc_desc_scope = 0;

  Address call_stub_return = 0;
  // Whether all compiled code has positions recorded between its safepoints.
  bool precise_positions = false;
};

enum class CodeletKind : std::uint8_t { Bytecode, MethodEntry, ReturnEntry, ExceptionHandling };

struct Codelet {
  Address begin = 0;
  CodeletKind kind = CodeletKind::Bytecode;
};

struct InterpreterLayout {
  Range code;
  // Sorted runs of codelets of one kind.
  std::array<Codelet, 16> codelets{};
  std::uint32_t codelet_count = 0;
  InterpreterSlots slots;

  [[nodiscard]] CodeletKind kind_at(Address pc) const {
    CodeletKind kind = CodeletKind::Bytecode;
    for (std::uint32_t i = 0; i < codelet_count && codelets[i].begin <= pc; ++i) kind = codelets[i].kind;
    return kind;
  }
};

struct ThreadLayout {
  Offset size = 0;
  Offset anchor = 0;
  Offset anchor_sp = 0;
  Offset anchor_pc = 0;
  Offset anchor_fp = 0;
  Offset state = 0;
  Offset stack_base = 0;
  Offset stack_size = 0;
  Offset os_thread = 0;
  Offset os_thread_id = 0;
  Offset object = 0;
  bool object_is_handle = false;
  Offset virtual_thread = kAbsent;
  Offset jvmti_virtual_thread = kAbsent;
  Offset pending_monitor = 0;
  Offset waiting_monitor = 0;
  Offset entry_frame_wrapper = 0;
  Offset wrapper_anchor = 0;
  std::int32_t in_java = 0;
  std::int32_t in_vm = 0;
  std::int32_t in_native = 0;
  std::int32_t blocked = 0;
  // What marks the transition out of a state, where there are any.
  std::int32_t transition_bit = 0;
};

struct MethodLayout {
  Offset const_method = 0;
  Offset access_flags = 0;
  Offset code = 0;
  Offset constants = 0;
  Offset code_size = 0;
  Offset id_number = 0;
  Offset name_index = 0;
  Offset signature_index = 0;
  Offset bytecodes = 0;
  Offset pool_holder = 0;
  Offset pool_entries = 0;
  Offset klass_name = 0;
  Offset klass_method_ids = 0;
  // What is added to every byte of a compressed integer.
  std::uint32_t compressed_excess = 0;
};

enum class Collector : std::uint8_t { StopTheWorld, Shenandoah, ZSingle, ZGenerational };

struct ZLayout {
  // Addresses of variables that change with every collection.
  Address bad_mask = 0;
  Address good_mask = 0;
  Address offset_mask = 0;
  // Tables with one word per 2 MB: young and old, or the same twice.
  Address young_forwardings = 0;
  Address old_forwardings = 0;
  // Generational only: such a table of the pages in use, and where a page's objects end.
  Address pages = 0;
  Offset page_top = kAbsent;
  // JDK 11 keeps the forwarding inside the page.
  Offset page_entries = kAbsent;
  Offset page_entry_count = kAbsent;
  Offset start = 0;
  Offset alignment_shift = 0;
  Offset entry_count = 0;
  Offset entries = 0;
};

struct HeapLayout {
  Collector collector = Collector::StopTheWorld;
  bool narrow_references = false;
  Address narrow_base = 0;
  std::uint32_t narrow_shift = 0;
  bool narrow_classes = false;
  Address class_base = 0;
  std::uint32_t class_shift = 0;
  // Nonzero with compact headers, where the class is in the mark word.
  std::uint32_t class_in_mark_shift = 0;
  Offset array_length = 0;
  Address collecting = 0;
  Address collection_count = 0;
  Offset thread_id = 0;
  Offset thread_eetop = 0;
  ZLayout z;
};

struct ContinuationLayout {
  bool enabled = false;
  // The methods Continuation.enterSpecial and doYield, whose code switches stacks.
  Address enter_method = 0;
  Address yield_method = 0;
  Address chunk_class = 0;
  Offset thread_continuation = 0;
  Offset parent = 0;
  Offset tail = 0;
  // Set from before a carrier enters the continuation until after it has left.
  Offset mounted = 0;
  Offset chunk_parent = 0;
  Offset chunk_size = 0;
  Offset chunk_sp = 0;
  Offset chunk_bottom = 0;
  // That field counts the words above the bottom instead, as in JDK 22 and early updates of 21.
  bool counts_from_top = false;
  Offset chunk_stack = 0;
};

// The frames that a thread is turning from compiled into interpreted ones, as the JVM lists them meanwhile.
struct DeoptimizationLayout {
  Offset thread_list = 0;
  Offset count = 0;
  Offset elements = 0;
  Offset element_size = 0;
  Offset element_method = 0;
  Offset element_bci = 0;
  Offset caller_pc = 0;
  Offset caller_sp = 0;
  Offset caller_fp = 0;
};

struct Layout {
  CodeLayout code;
  InterpreterLayout interpreter;
  ThreadLayout thread;
  MethodLayout method;
  HeapLayout heap;
  ContinuationLayout continuation;
  DeoptimizationLayout deoptimization;
};

}  // namespace jstk
