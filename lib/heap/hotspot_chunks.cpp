// The part of HotSpotObjects that reads the frames of virtual threads.
#include <algorithm>
#include <thread>

#include "heap/hotspot_objects.h"
#include "walk/frozen_frames.h"

namespace jstk {
namespace {

// A chunk's flags.
constexpr std::uint8_t kHasBitmap = 1U << 4U;
constexpr std::uint8_t kIsPreempted = 1U << 6U;

}  // namespace

// Whether its thread has taken frames from it to a carrier. They are then still there, below the top.
bool HotSpotObjects::is_thawed(Address chunk) {
  const Address continuation = heap_.reference(chunk + chunk_continuation_);
  if (heap_.reference(continuation + vm_.layout.continuation.tail) != chunk ||
      (memory_.u8(chunk + chunk_flags_) & kIsPreempted) != 0)
    return false;
  RawFrame top;
  FrameEmitter<PageCache> out(memory_, *context_, {0, false, {&top, 1}});
  FrozenFrames<PageCache>(memory_, *context_, out).emit(continuation);
  memory_.faulted = false;
  return top.subject != yielder_;
}

// In words. While the program runs on, frames leave a chunk for carriers whose stacks have been read already.
Address HotSpotObjects::top_of(Address chunk) {
  std::int32_t top = memory_.i32(chunk + vm_.layout.continuation.chunk_sp);
  if (const auto earlier = found_.chunk_tops.find(chunk); earlier != found_.chunk_tops.end())
    top = std::min(top, earlier->second);
  else if (is_thawed(chunk))
    top = 0;
  return std::max(top, 0);
}

// Below an interpreted top frame's own slots lie the local variables of a callee that has left the chunk.
// Collections do not correct those.
Address HotSpotObjects::first_slot_in_use(Address link, Address end) {
  const InterpreterLayout& interpreter = vm_.layout.interpreter;
  if (link + kLinkSize >= end ||
      !interpreter.code.contains(without_signature(memory_.word(link + kReturnAddressInLink))))
    return link;
  const Address fp = link + memory_.word(link) * kWord;
  const Address last_sp = fp + memory_.word(fp + interpreter.slots.sender_sp - kWord) * kWord;
  return link < last_sp && last_sp < fp && fp < end ? last_sp : link;
}

// The frames of a virtual thread. Once a collector has visited them, a bitmap behind them marks the
// references.
void HotSpotObjects::read_chunk(Address object, const Shape& shape, ObjectContent& content) {
  const ContinuationLayout& layout = vm_.layout.continuation;
  const Address words = std::clamp(memory_.i32(object + layout.chunk_size), 0, 1 << 24);
  const Address stack = object + layout.chunk_stack;
  const Address end = stack + words * kWord;
  const Address top = stack + std::max(memory_.i32(object + layout.chunk_sp), 0) * kWord;
  const Address earlier_top = stack + top_of(object) * kWord;
  content.size = aligned(shape.size + words * kWord + (words * kWord / reference_size_ + 63) / 64 * kWord);
  const ObjectKey key = key_of(object);
  // The frame pointer of the top frame lies just below it.
  const Address first =
      std::max(earlier_top == top ? first_slot_in_use(top - kLinkSize, end) : earlier_top - kLinkSize, stack);
  if ((memory_.u8(object + chunk_flags_) & kHasBitmap) != 0) {
    for (Address slot = first; slot < end; slot += reference_size_) {
      const Address bit = (slot - stack) / reference_size_;
      // Thawing clears some of the bits.
      if (earlier_top != top || (memory_.u8(end + bit / 8) >> bit % 8 & 1U) != 0)
        add_frame_root(heap_.reference(slot), key, 0);
    }
    return;
  }
  for (Address slot = first; slot < end; slot += kWord) {
    const Address word = memory_.word(slot);
    if (vm_.layout.heap.collector == Collector::ZGenerational)
      add_frame_root(heap_.object_in_frame(heap_.current_copy(word)), key, 0);
    if (word % kWord == 0) add_frame_root(heap_.object_in_frame(word), key, 0);
    if (!vm_.layout.heap.narrow_references || !vm_.layout.code.bounds.contains(word)) continue;
    const auto [slots, is_new] = frame_slots_.try_emplace(word);
    if (is_new) slots->second = oop_maps_.slots_at(word);
    for (const FrameSlot& each : slots->second.value_or(std::vector<FrameSlot>())) {
      if (each.is_narrow) add_frame_root(heap_.reference(slot + kWord + each.offset), key, 0);
    }
  }
}

// Of that chunk's thread. If it has been mounted since the carriers were read, this waits for it to rest
// again.
std::vector<RawFrame> HotSpotObjects::frozen_frames(Address chunk) {
  constexpr int kAttempts = 8;
  const Address continuation = heap_.reference(chunk + chunk_continuation_);
  for (int attempt = 0; attempt < kAttempts; ++attempt) {
    heap_source_.refresh();
    std::vector<RawFrame> frames(256);
    SourceMemory memory(heap_source_);
    FrameEmitter<SourceMemory> out(memory, *context_, {0, false, frames});
    const bool is_whole = FrozenFrames<SourceMemory>(memory, *context_, out).emit(continuation) ||
                          out.result.end == WalkEnd::DepthLimit;
    frames.resize(out.result.count);
    const Address tail =
        Heap<SourceMemory>(memory, vm_.layout.heap).reference(continuation + vm_.layout.continuation.tail);
    if (found_.chunk_tops.contains(tail) &&
        found_.chunk_tops.at(tail) == memory.i32(tail + vm_.layout.continuation.chunk_sp))
      return frames;
    if (is_whole && !frames.empty() &&
        (frames[0].subject == yielder_ || (memory.u8(tail + chunk_flags_) & kIsPreempted) != 0))
      return frames;
    std::this_thread::sleep_for(std::chrono::microseconds(200));
  }
  return {};
}

}  // namespace jstk
