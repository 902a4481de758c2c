#include "heap/hotspot_roots.h"

#include <algorithm>
#include <memory>

#include "code/oop_maps.h"
#include "dump/source_walk.h"
#include "hotspot/java_threads.h"
#include "walk/code_cache.h"
#include "walk/methods.h"

namespace jstk {
namespace {

class RootReader {
 public:
  RootReader(const Vm& vm, const ProcessView& process, const Checkpoint& checkpoint)
      : vm_(vm), process_(process), checkpoint_(checkpoint), objects_(vm), oop_maps_(vm) {
    context_->layout = vm.layout;
  }

  HotSpotRoots read() {
    add_classes();
    add_jni_globals();
    for (const ThreadRef& thread : list_java_threads(vm_)) {
      checkpoint_(0);
      add_thread(thread);
    }
    return std::move(roots_);
  }

 private:
  // In a program that runs on, a carrier may change its virtual thread while its stack is read.
  void add_thread(const ThreadRef& thread) {
    constexpr int kAttempts = 8;
    const auto java = [&] { return objects_.thread_at(thread.java_thread); };
    const Address own = roots_.threads.emplace_back(java().object());
    const std::size_t first = roots_.frames.size();
    for (int attempt = 0; attempt < kAttempts; ++attempt) {
      roots_.frames.resize(first);
      const Address mounted = java().virtual_thread();
      if (mounted != 0) roots_.threads.push_back(mounted);
      const auto chunk = newest_chunk(mounted);
      const bool has_continuation = add_frames(thread, mounted != 0 ? mounted : own);
      if (mounted == 0 && !has_continuation) return;
      vm_.source().refresh();
      if (java().virtual_thread() == mounted && newest_chunk(mounted) == chunk &&
          (mounted != 0 || attempt > 0)) {
        roots_.chunk_tops.insert(chunk);
        return;
      }
    }
    for (HotSpotRoots::InFrame& frame : std::span(roots_.frames).subspan(first)) frame.method = 0;
  }

  // With its top.
  std::pair<Address, std::int32_t> newest_chunk(Address virtual_thread) {
    if (virtual_thread == 0) return {};
    const ContinuationLayout& layout = vm_.layout.continuation;
    const Address continuation = objects_.heap.reference(virtual_thread + vm_.objects.virtual_continuation);
    const Address chunk = objects_.heap.reference(continuation + layout.tail);
    return {chunk, chunk == 0 ? 0 : objects_.memory.i32(chunk + layout.chunk_sp)};
  }

  // Every class is in the tree below Object, but for some arrays of the shared archive.
  void add_classes() {
    const VmTables& tables = vm_.tables;
    SourceMemory& memory = objects_.memory;
    const Offset subclass = tables.offset({"Klass::_subklass"});
    const Offset sibling = tables.offset({"Klass::_next_sibling"});
    const Offset arrays = tables.offset({"InstanceKlass::_array_klasses"});
    const Offset deeper_arrays = tables.offset({"ArrayKlass::_higher_dimension"});
    const Offset in_pool = tables.optional_offset({"ConstantPool::_resolved_references"});
    const Offset in_cache = tables.optional_offset({"ConstantPoolCache::_resolved_references"});
    const Offset cache = tables.offset({"ConstantPool::_cache"});
    for (std::vector<Address> open = {vm_.classes.superclass(vm_.objects.thread_class)}; !open.empty();) {
      const Address klass = open.back();
      open.pop_back();
      if (klass == 0 || roots_.classes.contains(klass)) continue;
      if (roots_.classes.size() % 1024 == 0) checkpoint_(0);
      const Address pool =
          vm_.classes.instance_size(klass) > 0 ? memory.word(klass + vm_.sources.klass_pool) : 0;
      const Address owner = pool == 0 || in_pool != kAbsent ? pool : memory.word(pool + cache);
      const Address handle = owner == 0 ? 0 : memory.word(owner + (in_pool != kAbsent ? in_pool : in_cache));
      roots_.classes[klass] = {objects_.mirror_of(klass), handle == 0 ? 0 : objects_.heap.root(handle)};
      open.insert(open.end(), {memory.word(klass + sibling), memory.word(klass + subclass),
                               memory.word(klass + (pool != 0 ? arrays : deeper_arrays))});
    }
  }

  void add_jni_globals() {
    constexpr std::size_t kMaxBlocks = 1U << 22U;
    const VmTables& tables = vm_.tables;
    SourceMemory& memory = objects_.memory;
    const Address store =
        memory.word(static_cast<Address>(tables.find({"JNIHandles::_global_handles"}).value_or(0)));
    if (tables.has("sizeof OopStorage")) return add_storage(store);
    Address block = store;
    for (std::size_t count = 0; block != 0 && count < kMaxBlocks;
         ++count, block = memory.word(block + tables.offset({"JNIHandleBlock::_next"}))) {
      const std::int32_t used = std::min(memory.i32(block + tables.offset({"JNIHandleBlock::_top"})), 64);
      for (std::int32_t i = 0; i < used; ++i)
        roots_.jni_globals.push_back(
            memory.word(block + tables.offset({"JNIHandleBlock::_handles"}) + i * kWord));
    }
  }

  // An OopStorage is not exported. One of its first words points to an array with its capacity, its count, a
  // reference count and the blocks. A block has 64 slots, a bit for each used one, and its storage's address.
  void add_storage(Address storage) {
    constexpr Address kSlots = 64;
    SourceMemory& memory = objects_.memory;
    const auto block_in = [&](Address array, Address i) {
      const Address block = memory.word(array + (3 + i) * kWord);
      return storage != 0 && memory.word(block + (kSlots + 1) * kWord) == storage ? block : 0;
    };
    for (Address field = storage; field < storage + 4 * kWord; field += kWord) {
      const Address array = memory.word(field);
      for (Address i = 0; block_in(array, i) != 0 && i < memory.word(array + kWord); ++i) {
        const Address block = block_in(array, i);
        for (Address slot = 0; slot < kSlots; ++slot) {
          if ((memory.word(block + kSlots * kWord) >> slot & 1U) != 0)
            roots_.jni_globals.push_back(objects_.heap.root(block + slot * kWord));
        }
      }
    }
  }

  // Returns the stack pointer, or a guess.
  Address walk(const ThreadRef& thread, std::span<const RawFrame>& frames) {
    constexpr Address kUsualBytes = 16U << 10U;
    JavaThread<SourceMemory> java = objects_.thread_at(thread.java_thread);
    const WalkRequest request{thread.java_thread, false, buffer_};
    WalkResult walked;
    Address sp = java.anchor().sp;
    if (sp != 0) {
      walked = walk_source_from_anchor(vm_.source(), *context_, request, scratch_);
    } else if (!java.is_outside_jvm()) {
      sp = java.stack().end - kUsualBytes;
      static_cast<void>(process_.inspect(thread.tid, [&](const Registers& registers) {
        process_.memory().refresh();
        walked = walk_source(process_.memory(), *context_, request, scratch_, registers);
        sp = java.stack().contains(registers.sp()) ? registers.sp() : sp;
      }));
    }
    frames = std::span(buffer_).first(walked.count);
    return sp;
  }

  // The frames are told apart by their return addresses, from the start of the stack on. Returns whether a
  // continuation was among them.
  bool add_frames(const ThreadRef& thread, Address object) {
    std::span<const RawFrame> frames;
    const Range stack = objects_.thread_at(thread.java_thread).stack();
    const Address sp = walk(thread, frames) - kLinkSize;
    std::vector<Address> words(stack.contains(sp) ? (stack.end - sp) / kWord : 0);
    if (!objects_.memory.copy(sp, words.data(), words.size() * kWord)) return false;
    const auto last_below = [&](std::size_t end, Address pc) {
      while (end > 0 && without_signature(words[end - 1]) != pc) --end;
      return end;
    };
    // Just above the return address of the caller of the frame that comes next.
    std::size_t top = last_below(words.size(), vm_.layout.code.call_stub_return);
    if (top == 0) top = words.size();
    std::vector<RawFrame> physical;
    std::copy_if(frames.rbegin(), frames.rend(), std::back_inserter(physical), [](const RawFrame& frame) {
      return is_java(frame.kind) && frame.kind != FrameKind::Inlined;
    });
    for (std::size_t i = 0; i < physical.size() && top > 0; ++i) {
      const auto method = static_cast<std::uint32_t>(roots_.methods.size());
      roots_.methods.push_back(physical[i]);
      const std::size_t begin = last_below(top - 1, physical[i].pc);
      if (const auto slots = begin == 0 ? std::nullopt : oop_maps_.slots_at(physical[i].pc)) {
        for (const FrameSlot& slot : *slots) {
          const Address place = sp + begin * kWord + slot.offset;
          add(slot.is_narrow ? objects_.heap.widen(objects_.memory.i32(place)) : objects_.memory.word(place),
              object, method);
        }
      } else if (!is_in_wrapper(physical[i])) {
        // The local variables of an interpreted method lie above its return address, in its caller's part.
        const std::size_t own_begin =
            begin + (i + 1 < physical.size() && begin != 0 ? locals_of(physical[i + 1]) : 0);
        for (std::size_t at = std::min(top + locals_of(physical[i]), words.size()); at > own_begin; --at)
          add(words[at - 1], object, method);
      }
      top = begin;
    }
    for (std::size_t at = physical.empty() ? top : 0; at > 0; --at) add(words[at - 1], object, 0);
    return std::ranges::count(frames, FrameKind::ContinuationEntry, &RawFrame::kind) != 0;
  }

  // Its frame has room that it never writes, with whatever an earlier call left there.
  [[nodiscard]] bool is_in_wrapper(const RawFrame& frame) const {
    return frame.kind == FrameKind::NativeMethod && !vm_.layout.interpreter.code.contains(frame.pc);
  }

  std::size_t locals_of(const RawFrame& frame) {
    if (frame.kind != FrameKind::Interpreted) return 0;
    Methods<SourceMemory> methods(objects_.memory, vm_.layout.method);
    return objects_.memory.u16(methods.const_method(frame.subject) + max_locals_);
  }

  void add(Address word, Address thread, std::uint32_t method) {
    if (word != 0 && word % kWord == 0)
      roots_.frames.push_back({objects_.heap.object_in_frame(word), thread, method});
  }

  const Vm& vm_;
  const ProcessView& process_;
  const Checkpoint& checkpoint_;
  JavaObjects objects_;
  const OopMaps oop_maps_;
  const Offset max_locals_ = vm_.tables.offset({"ConstMethod::_max_locals"});
  std::unique_ptr<WalkContext> context_ = std::make_unique<WalkContext>();
  LookaheadState scratch_;
  std::vector<RawFrame> buffer_ = std::vector<RawFrame>(1U << 14U);
  HotSpotRoots roots_;
};

}  // namespace

HotSpotRoots read_roots(const Vm& vm, const ProcessView& process, const Checkpoint& checkpoint) {
  return RootReader(vm, process, checkpoint).read();
}

}  // namespace jstk
