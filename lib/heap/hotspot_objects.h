// The objects in HotSpot's own memory.
#pragma once

#include <array>
#include <memory>
#include <unordered_map>

#include "code/oop_maps.h"
#include "heap/hotspot_roots.h"
#include "heap/object_source.h"
#include "heap/page_cache.h"
#include "hotspot/heap.h"
#include "walk/walk.h"

namespace jstk {

class HotSpotObjects final : public ObjectSource {
 public:
  // `heap` has the Java heap as it was when the roots were read. Classes come from the Vm's memory.
  HotSpotObjects(const Vm& vm, MemorySource& heap, HotSpotRoots found);

  bool read(ObjectKey object, std::uint32_t first_element, ObjectContent& content) override;
  std::vector<ObjectField> fields_of(ObjectKey object) override;
  std::string bytes_of(ObjectKey array, std::size_t limit) override;
  std::string mirrored_by(ObjectKey object) override;
  std::string method_of(const Root& frame) override;

 private:
  struct Shape {
    enum class Kind : std::uint8_t { Plain, Values, References, Mirror, Chunk, Soft, Final };

    Kind kind = Kind::Plain;
    std::uint32_t type = 0;
    // Of an array, the size of its header.
    std::uint32_t size = 0;
    std::uint8_t element_shift = 0;
    std::vector<Offset> references;
    // Of a soft or final reference.
    Offset referent = 0;
    Offset next = 0;
    // With those of its superclasses.
    std::vector<DeclaredField> fields;
  };

  [[nodiscard]] ObjectKey key_of(Address object) const {
    return object - heap_range_.begin < heap_range_.end - heap_range_.begin
               ? (object - heap_range_.begin) / kWord + 1
               : 0;
  }
  [[nodiscard]] Address address_of(ObjectKey key) const { return heap_range_.begin + (key - 1) * kWord; }
  [[nodiscard]] std::uint64_t aligned(std::uint64_t size) const {
    return (size + alignment_ - 1) & ~(alignment_ - 1);
  }
  // Null if no object is there.
  const Shape* shape_of(Address object);
  const Shape* shape_of_new(Address object);
  Shape read_shape(Address klass);
  void add_fields(Address klass, Shape& shape, ObjectType& type) const;
  bool is_permanent(Address mirror);
  void add_reference(Address slot, ObjectContent& content);
  void read_mirror(Address object, ObjectContent& content);
  bool is_thawed(Address chunk);
  Address top_of(Address chunk);
  Address first_slot_in_use(Address link, Address end);
  void read_chunk(Address object, const Shape& shape, ObjectContent& content);
  std::vector<RawFrame> frozen_frames(Address chunk);
  bool is_header_current(Address array);
  bool has_moved(Address object);
  bool is_left_behind(Address object);
  void add_frame_root(Address object, ObjectKey thread, std::uint32_t method);

  const Vm& vm_;
  const HotSpotRoots found_;
  MemorySource& heap_source_;
  PageCache memory_;
  Heap<PageCache> heap_;
  const OopMaps oop_maps_;
  Range heap_range_;
  const std::uint64_t alignment_;
  const Address reference_size_;
  Offset mirror_size_ = 0;
  Offset mirror_loader_ = 0;
  Offset chunk_continuation_ = 0;
  Offset chunk_flags_ = 0;
  // The top frame of a virtual thread that rests, unless it was preempted at a monitor.
  Address yielder_ = 0;
  std::uint64_t new_objects_ = 0;
  std::unique_ptr<WalkContext> context_ = std::make_unique<WalkContext>();
  std::unordered_map<Address, Shape> shapes_;
  std::array<std::pair<Address, const Shape*>, 512> recent_{};
  std::unordered_map<Address, std::optional<std::vector<FrameSlot>>> frame_slots_;
};

}  // namespace jstk
