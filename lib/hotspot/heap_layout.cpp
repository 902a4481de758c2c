#include "hotspot/heap_layout.h"

#include "base/error.h"

namespace jstk {
namespace {

class ZResolver {
 public:
  ZResolver(const VmTables& tables, Address collected_heap, std::string prefix)
      : tables_(tables),
        memory_(tables.source()),
        prefix_(std::move(prefix)),
        heap_(collected_heap + offset("@CollectedHeap::_heap")) {}

  ZLayout single_generation() {
    z_.bad_mask = global("AddressWeakBadMask");
    z_.good_mask = global("AddressGoodMask");
    if (tables_.has("ZPage::_forwarding")) return forwarding_in_pages();
    describe_forwardings();
    z_.young_forwardings = z_.old_forwardings =
        memory_.word(heap_ + offset("@Heap::_forwarding_table") + offset("@GranuleMapForForwarding::_map"));
    return z_;
  }

  // The generations are not exported. Each starts with its number, pointers to two parts of the heap that
  // are, and the length and address of its forwarding table.
  ZLayout generational() {
    z_.good_mask = global("PointerLoadGoodMask");
    describe_forwardings();
    const Address allocator = heap_ + offset("@Heap::_page_allocator");
    const Address pages = heap_ + offset("@Heap::_page_table");
    z_.pages = memory_.word(pages + kWord);
    z_.page_top = tables_.optional_offset({"ZPage::_top"});
    const Address end = heap_ + offset("sizeof @Heap");
    for (Address at = heap_; at + 5 * kWord <= end; at += kWord) {
      if (memory_.word(at + kWord) != allocator || memory_.word(at + 2 * kWord) != pages ||
          memory_.word(at + 3 * kWord) - 1 >= memory_.word(pages)) {
        continue;
      }
      (memory_.u8(at) == 0 ? z_.young_forwardings : z_.old_forwardings) = memory_.word(at + 4 * kWord);
    }
    if (z_.young_forwardings == 0 || z_.old_forwardings == 0) {
      throw Error("the ZGC of HotSpot " + tables_.release() + " is not supported; use another collector");
    }
    return z_;
  }

 private:
  // JDK 21 has two ZGCs, and the names of the older one start with X.
  Offset offset(std::string name) {
    for (std::size_t at = 0; (at = name.find('@')) != std::string::npos;) name.replace(at, 1, prefix_);
    return tables_.offset({name.c_str()});
  }

  Address global(const std::string& name) {
    const Address globals =
        memory_.word(tables_.address({(prefix_ + "GlobalsForVMStructs::_instance_p").c_str()}));
    return memory_.word(globals + offset("@GlobalsForVMStructs::_@" + name));
  }

  void describe_forwardings() {
    z_.offset_mask = memory_.word(global("AddressOffsetMask"));
    z_.start = offset("@Forwarding::_virtual") + offset("@VirtualMemory::_start");
    z_.alignment_shift = offset("@Forwarding::_object_alignment_shift");
    z_.entry_count = offset("@Forwarding::_entries");
    z_.entries = offset("sizeof @Forwarding");
  }

  ZLayout forwarding_in_pages() {
    z_.offset_mask = tables_.address({"ZAddressOffsetMask"});
    z_.young_forwardings = z_.old_forwardings = memory_.word(heap_ + offset("ZHeap::_pagetable"));
    z_.page_entries = offset("ZPage::_forwarding") + offset("ZForwardingTable::_table");
    z_.page_entry_count = offset("ZPage::_forwarding") + offset("ZForwardingTable::_size");
    z_.start = offset("ZPage::_virtual") + offset("ZVirtualMemory::_start");
    z_.alignment_shift = offset("ZPage::_type");
    return z_;
  }

  const VmTables& tables_;
  SourceMemory memory_;
  std::string prefix_;
  Address heap_;
  ZLayout z_;
};

void locate_collector(const VmTables& tables, const VmFlags& flags, Address collected_heap,
                      HeapLayout& heap) {
  if (flags.is_on("UseShenandoahGC")) heap.collector = Collector::Shenandoah;
  if (!flags.is_on("UseZGC")) return;
  // Where a JVM has both kinds, a flag chooses.
  const bool has_both = flags.address_of("ZGenerational") != 0;
  if (has_both ? flags.is_on("ZGenerational") : tables.has("ZGlobalsForVMStructs::_ZPointerLoadGoodMask")) {
    heap.collector = Collector::ZGenerational;
    heap.z = ZResolver(tables, collected_heap, "Z").generational();
  } else {
    heap.collector = Collector::ZSingle;
    heap.z = ZResolver(tables, collected_heap, has_both ? "X" : "Z").single_generation();
  }
}

}  // namespace

HeapLayout locate_heap(const VmTables& tables, const VmFlags& flags) {
  SourceMemory memory(tables.source());
  HeapLayout heap;
  heap.narrow_references = flags.is_on("UseCompressedOops");
  heap.narrow_base = memory.word(tables.address(
      {"CompressedOops::_base", "CompressedOops::_narrow_oop._base", "Universe::_narrow_oop._base"}));
  heap.narrow_shift = memory.i32(tables.address(
      {"CompressedOops::_shift", "CompressedOops::_narrow_oop._shift", "Universe::_narrow_oop._shift"}));
  // JDK 27 has dropped the choice.
  heap.narrow_classes =
      flags.is_on("UseCompressedClassPointers") || flags.address_of("UseCompressedClassPointers") == 0;
  heap.class_base = memory.word(
      tables.address({"CompressedKlassPointers::_base", "CompressedKlassPointers::_narrow_klass._base",
                      "Universe::_narrow_klass._base"}));
  heap.class_shift = memory.i32(
      tables.address({"CompressedKlassPointers::_shift", "CompressedKlassPointers::_narrow_klass._shift",
                      "Universe::_narrow_klass._shift"}));
  heap.array_length = heap.narrow_classes ? 12 : 16;
  if (flags.is_on("UseCompactObjectHeaders")) {
    heap.class_in_mark_shift = tables.constant({"markWord::klass_shift"});
    heap.array_length = 8;
  }
  const Address collected_heap = memory.word(tables.address({"Universe::_collectedHeap"}));
  heap.collecting =
      collected_heap + tables.offset({"CollectedHeap::_is_stw_gc_active", "CollectedHeap::_is_gc_active"});
  heap.collection_count = collected_heap + tables.offset({"CollectedHeap::_total_collections"});
  locate_collector(tables, flags, collected_heap, heap);
  return heap;
}

}  // namespace jstk
