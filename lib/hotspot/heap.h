// Follows references in the Java heap without the JVM's barriers. Safe in a signal handler.
//
// A collector may move an object at any moment. Concurrent collectors are followed through their
// forwarding data. For pauses, take `epoch` before reading and ask `is_unchanged_since` after.
#pragma once

#include <atomic>

#include "base/memory.h"
#include "hotspot/layout.h"

namespace jstk {

template <Memory M>
class Heap {
 public:
  Heap(M& memory, const HeapLayout& layout) : memory_(memory), layout_(layout) {}

  bool is_collecting() { return memory_.u8(layout_.collecting) != 0; }
  // A pause changes the count between setting and clearing its flag. So the flag is read on the side that
  // faces the objects, or a reading that began in mid-pause could carry the count of the time after it.
  std::int64_t epoch() {
    const std::int64_t now = pauses();
    keep_loads_in_order();
    const bool is_in_pause = is_collecting();
    keep_loads_in_order();
    return is_in_pause ? -1 : now;
  }
  bool is_unchanged_since(std::int64_t before) {
    keep_loads_in_order();
    if (before < 0 || is_collecting()) return false;
    keep_loads_in_order();
    return pauses() == before;
  }

  // A reference field of an object.
  [[gnu::always_inline]] Address reference(Address slot) {
    if (!layout_.narrow_references) return root(slot);
    return current_copy(widen(static_cast<std::uint32_t>(memory_.i32(slot))));
  }

  // A full-width reference that the JVM keeps outside the heap.
  Address root(Address slot) { return current_copy(memory_.word(slot)); }

  // An object that a thread has locked, as the thread refers to it. Generational ZGC keeps such references
  // without colour and corrects them late, so a moved copy is preferred if that is locked.
  Address locked_object(Address reference) {
    if (layout_.collector != Collector::ZGenerational) return current_copy(reference);
    constexpr Address kLockBits = 3;
    constexpr Address kUnlocked = 1;
    const Address offset = reference & layout_.z.offset_mask;
    for (const Address table : {layout_.z.young_forwardings, layout_.z.old_forwardings}) {
      const Address copy = (reference - offset) | z_forwarded(table, offset);
      if (copy != reference && (memory_.word(copy) & kLockBits) != kUnlocked) return copy;
    }
    return reference;
  }

  // A word of a frame that may be a reference. A page that generational ZGC has emptied keeps its old bytes.
  Address object_in_frame(Address word) {
    const ZLayout& z = layout_.z;
    if (layout_.collector != Collector::ZGenerational) return current_copy(word);
    const Address offset = word & z.offset_mask;
    if (word - offset != z.offset_mask + 1) return word;
    if (is_in_z_page(offset)) return locked_object(word);
    for (const Address table : {z.young_forwardings, z.old_forwardings}) {
      if (const Address moved = z_forwarded(table, offset); moved != offset) return (word - offset) | moved;
    }
    return 0;
  }

  Address widen(std::uint32_t narrow) {
    return narrow == 0 ? 0 : layout_.narrow_base + (Address{narrow} << layout_.narrow_shift);
  }

  Address class_of(Address object) {
    if (!layout_.narrow_classes) return memory_.word(object + kWord);
    const Address narrow = layout_.class_in_mark_shift != 0
                               ? memory_.word(object) >> layout_.class_in_mark_shift
                               : static_cast<std::uint32_t>(memory_.i32(object + kWord));
    return layout_.class_base + (narrow << layout_.class_shift);
  }

  [[gnu::always_inline]] Address current_copy(Address reference) {
    return reference == 0 || layout_.collector == Collector::StopTheWorld ? reference : moved_copy(reference);
  }

 private:
  [[gnu::noinline]] Address moved_copy(Address reference) {
    switch (layout_.collector) {
      case Collector::Shenandoah: return shenandoah_copy(reference);
      case Collector::ZSingle: return z_single_copy(reference);
      case Collector::ZGenerational: return z_generational_copy(reference);
      default: return reference;
    }
  }

  static constexpr unsigned kZGranuleShift = 21;

  // Some processors would read the objects before the epoch, or after its check.
  static void keep_loads_in_order() { std::atomic_thread_fence(std::memory_order_acquire); }
  // ZGC does not count the pause in which it starts to move objects, but changes the good colour in it.
  std::int64_t pauses() {
    const Address count = static_cast<std::uint32_t>(memory_.i32(layout_.collection_count));
    const Address colour = layout_.z.good_mask == 0 ? 0 : memory_.word(layout_.z.good_mask);
    return static_cast<std::int64_t>(count | ((colour >> 12U | colour >> 40U) & 0xffU) << 32U);
  }

  Address shenandoah_copy(Address object) {
    constexpr Address kForwarded = 3;
    const Address mark = memory_.word(object);
    return (mark & kForwarded) == kForwarded && mark != kForwarded ? mark - kForwarded : object;
  }

  // The colour is in the high bits, and the heap is mapped once per colour.
  Address z_single_copy(Address reference) {
    const ZLayout& z = layout_.z;
    Address offset = reference & z.offset_mask;
    if ((reference & memory_.word(z.bad_mask)) != 0) offset = z_forwarded(z.old_forwardings, offset);
    const Address heap_base = z.page_entries == kAbsent ? 0 : reference & ~(z.offset_mask * 16 + 15);
    return heap_base | memory_.word(z.good_mask) | offset;
  }

  // The colour is in the low 16 bits. Exactly one of the top four is set; it marks where the address
  // begins, and tells which generations have relocated since the reference was last healed.
  Address z_generational_copy(Address reference) {
    constexpr Address kRemapBits = 0xf000;
    constexpr Address kRememberedBits = 0x30;
    const ZLayout& z = layout_.z;
    const Address colour = reference & kRemapBits;
    if (colour == 0) return 0;
    const Address object = reference >> (64 - __builtin_clzll(colour));
    const Address good = memory_.word(z.good_mask) & kRemapBits;
    if (object == 0 || colour == good) return object;

    const Address offset = object & z.offset_mask;
    const bool old_is_good = ((colour & 0x3000U) != 0) == ((good & 0x3000U) != 0);
    const bool young_is_good = ((colour & 0x5000U) != 0) == ((good & 0x5000U) != 0);
    const bool young = old_is_good || (!young_is_good && (reference & kRememberedBits) != kRememberedBits &&
                                       z_forwarding(z.young_forwardings, offset) != 0);
    return (object - offset) | z_forwarded(young ? z.young_forwardings : z.old_forwardings, offset);
  }

  bool is_in_z_page(Address offset) {
    const ZLayout& z = layout_.z;
    const Address page = memory_.word(z.pages + (offset >> kZGranuleShift) * kWord);
    return page != 0 && (z.page_top == kAbsent || offset < memory_.word(page + z.page_top));
  }

  Address z_forwarding(Address table, Address offset) {
    return memory_.word(table + (offset >> kZGranuleShift) * kWord) & ~Address{1};
  }

  // An entry packs the old index (18 bits), the new offset (45 bits) and an in-use bit into a hash table.
  Address z_forwarded(Address table, Address offset) {
    const ZLayout& z = layout_.z;
    const Address forwarding = z_forwarding(table, offset);
    if (forwarding == 0) return offset;
    if (z.page_entries != kAbsent) return z_forwarded_in_page(forwarding, offset);
    const Address index =
        (offset - memory_.word(forwarding + z.start)) >> (memory_.word(forwarding + z.alignment_shift) & 63U);
    return z_probe(forwarding + z.entries, memory_.word(forwarding + z.entry_count), index,
                   [&](Address entry) {
                     if ((entry & 1U) == 0) return offset;
                     return entry >> 46U == index ? (entry << 18U) >> 19U : kKeepProbing;
                   });
  }

  // JDK 11 packs the old index (22 bits) and the new offset (42 bits), and fills free entries with ones.
  Address z_forwarded_in_page(Address page, Address offset) {
    const ZLayout& z = layout_.z;
    const Address entries = memory_.word(page + z.page_entries);
    if (entries == 0) return offset;
    const bool small = memory_.u8(page + z.alignment_shift) == 0;
    const Address index = (offset - memory_.word(page + z.start)) >> (small ? 3U : 12U);
    return z_probe(entries, memory_.word(page + z.page_entry_count), index, [&](Address entry) {
      if (entry == ~Address{0}) return offset;
      return entry >> 42U == index ? entry & z.offset_mask : kKeepProbing;
    });
  }

  static constexpr Address kKeepProbing = ~Address{0};

  template <typename Match>
  Address z_probe(Address entries, Address count, Address index, Match match) {
    constexpr Address kMaxProbes = 4096;
    const Address first = wang_hash(static_cast<std::uint32_t>(index));
    for (Address probe = 0; probe < kMaxProbes && !memory_.faulted; ++probe) {
      const Address place = entries + ((first + probe) & (count - 1)) * kWord;
      const Address entry = memory_.word(place);
      const Address found = match(entry);
      if (found == kKeepProbing) continue;
      // An object that has not moved yet may do so at any moment, and its page is then used again. That would
      // fill a free entry.
      if constexpr (requires { memory_.rely_on(place, entry); }) memory_.rely_on(place, entry);
      return found;
    }
    memory_.faulted = true;
    return 0;
  }

  // Thomas Wang's 32-bit integer hash, by which ZGC places entries.
  static constexpr std::uint32_t wang_hash(std::uint32_t key) {
    key = key * 32767U - 1U;
    key = (key ^ (key >> 12U)) * 5U;
    key = (key ^ (key >> 4U)) * 2057U;
    return key ^ (key >> 16U);
  }

  M& memory_;
  const HeapLayout& layout_;
};

}  // namespace jstk
