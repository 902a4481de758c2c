#include "heap/hotspot_objects.h"

#include <algorithm>

#include "base/error.h"
#include "base/text.h"
#include "hotspot/heap_usage.h"
#include "libraries/frame_roles.h"
#include "symbols/java_names.h"

namespace jstk {

HotSpotObjects::HotSpotObjects(const Vm& vm, MemorySource& heap, HotSpotRoots found)
    : vm_(vm),
      found_(std::move(found)),
      heap_source_(heap),
      memory_(heap),
      heap_(memory_, vm.layout.heap),
      oop_maps_(vm),
      heap_range_(HeapUsage(vm).reserved()),
      alignment_(std::max<std::uint64_t>(vm.flags.size_of("ObjectAlignmentInBytes") & UINT32_MAX, kWord)),
      reference_size_(vm.layout.heap.narrow_references ? 4 : kWord) {
  const auto thread_class = found_.classes.find(vm.objects.thread_class);
  if (thread_class == found_.classes.end()) throw Error("the JVM's classes cannot be read");
  const Address any_mirror = thread_class->second.mirror;
  if (const Address mask = vm.layout.heap.z.offset_mask; mask != 0)
    heap_range_ = {any_mirror & ~mask, (any_mirror & ~mask) + mask};
  heap_range_.end = std::min(heap_range_.end, heap_range_.begin + ((Address{1} << kKeyBits) - 2) * kWord);
  mirror_size_ = SourceMemory(vm.source()).i32(vm.tables.address({"java_lang_Class::_oop_size_offset"}));
  // The JVM adds the fields `cont`, `flags` and `pc`, in this order.
  if (vm.layout.continuation.enabled) {
    chunk_continuation_ = vm.classes.injected_field(vm.layout.continuation.chunk_class, 0);
    chunk_flags_ = vm.classes.injected_field(vm.layout.continuation.chunk_class, 1);
    yielder_ = vm.classes.method(vm.classes.find_boot_class("jdk/internal/vm/Continuation"), "yield0");
  }
  context_->layout = vm.layout;
  mirror_loader_ = vm.classes.field(heap_.class_of(any_mirror), "classLoader");

  for (const auto& [klass, loaded] : found_.classes) {
    if (key_of(loaded.mirror) != 0 && is_permanent(loaded.mirror))
      roots.push_back({key_of(loaded.mirror), Root::Kind::Class});
  }
  std::ranges::sort(roots, {}, &Root::object);
  for (const auto& [objects, kind] :
       {std::pair(&found_.threads, Root::Kind::Thread), {&found_.jni_globals, Root::Kind::Native}}) {
    for (const Address object : *objects) {
      if (key_of(object) != 0) roots.push_back({key_of(object), kind});
    }
  }
  for (const HotSpotRoots::InFrame& frame : found_.frames)
    add_frame_root(frame.object, key_of(frame.thread), frame.method);
}

bool HotSpotObjects::has_moved(Address object) {
  constexpr Address kForwarded = 3;
  return (memory_.word(object) & kForwarded) == kForwarded;
}

// A collection corrects the references of live objects only.
bool HotSpotObjects::is_left_behind(Address object) {
  constexpr std::size_t kMostChecked = 32;
  const Shape::Kind kind = shape_of(object)->kind;
  ObjectContent content;
  if (vm_.layout.heap.collector != Collector::StopTheWorld ||
      (kind != Shape::Kind::Plain && kind != Shape::Kind::References) || !read(key_of(object), 0, content))
    return false;
  content.references.resize(std::min(content.references.size(), kMostChecked));
  return std::ranges::any_of(content.references,
                             [this](ObjectKey key) { return has_moved(address_of(key)); });
}

// A slot that the JVM no longer uses may point to where an object was before it was moved, or to a dead one.
void HotSpotObjects::add_frame_root(Address object, ObjectKey thread, std::uint32_t method) {
  if (key_of(object) == 0 || object % alignment_ != 0 || has_moved(object)) return;
  const Address klass = heap_.class_of(object);
  const auto known = found_.classes.find(klass);
  // Each interpreted frame has its method's class, which is no news.
  if (known != found_.classes.end() &&
      (shape_of(object)->kind != Shape::Kind::Mirror || !is_permanent(object)) && !is_left_behind(object))
    roots.push_back({key_of(object), Root::Kind::Frame, method, thread});
}

bool HotSpotObjects::is_permanent(Address mirror) {
  const Address loader = heap_.reference(mirror + mirror_loader_);
  return loader == 0 || is_permanent_loader(source_type_name(vm_.classes.name_of(heap_.class_of(loader))));
}

void HotSpotObjects::add_fields(Address klass, Shape& shape, ObjectType& type) const {
  constexpr unsigned kMaxDepth = 256;
  for (unsigned depth = 0; klass != 0 && depth < kMaxDepth; ++depth, klass = vm_.classes.superclass(klass)) {
    const std::string name = vm_.classes.name_of(klass);
    if (name == "java/lang/ref/SoftReference") shape.kind = Shape::Kind::Soft;
    if (name == "java/lang/ref/FinalReference") shape.kind = Shape::Kind::Final;
    type.is_thread = type.is_thread || name == "java/lang/Thread";
    type.is_loader = type.is_loader || name == "java/lang/ClassLoader";
    const bool is_reference = name == "java/lang/ref/Reference";
    for (const DeclaredField& field : vm_.classes.fields(klass)) {
      if (field.is_static) continue;
      shape.fields.push_back(field);
      if (is_reference && field.name == "referent") shape.referent = field.offset;
      if (is_reference && field.name == "next") shape.next = field.offset;
      if (field.is_reference() && is_strong_field(name, field.name)) shape.references.push_back(field.offset);
    }
  }
}

HotSpotObjects::Shape HotSpotObjects::read_shape(Address klass) {
  if (types.size() >> (64 - kKeyBits) != 0) throw Error("the heap has more classes than jstk can number");
  const std::string name = vm_.classes.name_of(klass);
  const Address mirror = found_.classes.at(klass).mirror;
  Shape shape{.type = static_cast<std::uint32_t>(types.size())};
  ObjectType type{.name = source_type_name(name),
                  .unloadable_class = key_of(mirror) == 0 || is_permanent(mirror) ? 0 : key_of(mirror)};
  if (name.starts_with('[')) {
    // An array's layout has the size of its header in its third byte, and the shift for an element in its
    // first.
    const auto layout = static_cast<std::uint32_t>(
        SourceMemory(vm_.source()).i32(klass + vm_.tables.offset({"Klass::_layout_helper"})));
    shape.kind = name.size() == 2 ? Shape::Kind::Values : Shape::Kind::References;
    shape.size = layout >> 16U & 0xffU;
    shape.element_shift = layout & 7U;
  } else {
    add_fields(klass, shape, type);
    if (name == "java/lang/Class") shape.kind = Shape::Kind::Mirror;
    if (klass == vm_.layout.continuation.chunk_class) shape.kind = Shape::Kind::Chunk;
    shape.size = std::max(vm_.classes.instance_size(klass), 8);
    type.size = shape.kind == Shape::Kind::Mirror || shape.kind == Shape::Kind::Chunk ? 0 : shape.size;
  }
  types.push_back(std::move(type));
  return shape;
}

const HotSpotObjects::Shape* HotSpotObjects::shape_of(Address object) {
  memory_.faulted = false;
  const Address klass = heap_.class_of(object);
  auto& recent = recent_[(klass >> 9U) % recent_.size()];
  if (recent.first == klass && !memory_.faulted) return recent.second;
  if (memory_.faulted || !found_.classes.contains(klass)) return nullptr;
  auto known = shapes_.find(klass);
  if (known == shapes_.end()) known = shapes_.emplace(klass, read_shape(klass)).first;
  return (recent = {klass, &known->second}).second;
}

inline void HotSpotObjects::add_reference(Address slot, ObjectContent& content) {
  if (const ObjectKey key = key_of(heap_.reference(slot)); key != 0) content.references.push_back(key);
}

void HotSpotObjects::read_mirror(Address object, ObjectContent& content) {
  content.size = static_cast<std::uint32_t>(memory_.i32(object + mirror_size_)) * kWord;
  const auto loaded = found_.classes.find(memory_.word(object + vm_.objects.mirror_klass));
  if (loaded == found_.classes.end() || vm_.classes.instance_size(loaded->first) <= 0) return;
  for (const DeclaredField& field : vm_.classes.fields(loaded->first)) {
    if (field.is_static && field.is_reference()) add_reference(object + field.offset, content);
  }
  const auto above = found_.classes.find(vm_.classes.superclass(loaded->first));
  for (const Address other :
       {loaded->second.constants, above == found_.classes.end() ? 0 : above->second.mirror}) {
    if (key_of(other) != 0) content.references.push_back(key_of(other));
  }
}

// In a program that runs on, an object may be newer than the cached bytes of its place. It may be a virtual
// thread's new chunk, which holds old objects. A program that allocates much is not chased for long.
const HotSpotObjects::Shape* HotSpotObjects::shape_of_new(Address object) {
  constexpr unsigned kMostTries = 10000;
  constexpr std::size_t kUsualSize = 8192;
  if (++new_objects_ > kMostTries) return nullptr;
  memory_.forget(object, kUsualSize);
  return shape_of(object);
}

// If such older bytes looked like a long array, that would seem to hold all that its neighbours refer to.
bool HotSpotObjects::is_header_current(Address array) {
  const Address place = array + vm_.layout.heap.array_length - 4;
  Address class_and_length = 0;
  return heap_source_.read_fresh(place, &class_and_length, kWord) && class_and_length == memory_.word(place);
}

bool HotSpotObjects::read(ObjectKey object, std::uint32_t first_element, ObjectContent& content) {
  constexpr std::uint32_t kElementsAtOnce = 2048;
  constexpr std::uint32_t kLongArray = 1024;
  const Address address = address_of(object);
  const Shape* shape = shape_of(address);
  if (shape == nullptr) [[unlikely]]
    shape = shape_of_new(address);
  if (shape == nullptr) return false;
  content.type = shape->type;
  content.size = shape->size;
  content.references.clear();
  content.next_element = 0;
  for (const Offset offset : shape->references) add_reference(address + offset, content);
  switch (shape->kind) {
    case Shape::Kind::Plain: break;
    case Shape::Kind::Mirror: read_mirror(address, content); break;
    case Shape::Kind::Chunk: read_chunk(address, *shape, content); break;
    case Shape::Kind::Soft:
    case Shape::Kind::Final: {
      // A collection links a final reference once its object is otherwise dead.
      const bool is_soft = shape->kind == Shape::Kind::Soft;
      const ObjectKey referent = key_of(heap_.reference(address + shape->referent));
      if (referent != 0 && (is_soft || heap_.reference(address + shape->next) != 0))
        roots.push_back({referent, is_soft ? Root::Kind::Soft : Root::Kind::Finalizer});
      break;
    }
    default: {
      const auto length = static_cast<std::uint32_t>(memory_.i32(address + vm_.layout.heap.array_length));
      content.size = aligned(shape->size + (std::uint64_t{length} << shape->element_shift));
      if (length > INT32_MAX || content.size > heap_range_.end - address) return false;
      if (shape->kind == Shape::Kind::References && length >= kLongArray && first_element == 0 &&
          !is_header_current(address))
        return false;
      const std::uint32_t end =
          shape->kind == Shape::Kind::Values ? 0 : std::min(length, first_element + kElementsAtOnce);
      for (Address i = first_element; i < end; ++i)
        add_reference(address + shape->size + i * reference_size_, content);
      content.next_element = end == length ? 0 : end;
    }
  }
  return true;
}

std::vector<ObjectField> HotSpotObjects::fields_of(ObjectKey object) {
  const Address address = address_of(object);
  const Shape* shape = shape_of(address);
  if (shape == nullptr) return {};
  std::vector<DeclaredField> declared;
  const Address mirrored =
      shape->kind == Shape::Kind::Mirror ? memory_.word(address + vm_.objects.mirror_klass) : 0;
  if (found_.classes.contains(mirrored) && vm_.classes.instance_size(mirrored) > 0) {
    declared = vm_.classes.fields(mirrored);
    std::erase_if(declared, [](const DeclaredField& field) { return !field.is_static; });
  }
  declared.insert(declared.end(), shape->fields.begin(), shape->fields.end());
  std::vector<ObjectField> fields;
  for (const DeclaredField& field : declared) {
    const std::size_t size =
        field.type == 'J' || field.type == 'D'
            ? 8
            : (field.type == 'I' || field.type == 'F' ? 4 : (field.type == 'C' || field.type == 'S' ? 2 : 1));
    std::uint64_t value = 0;
    if (field.is_reference()) value = key_of(heap_.reference(address + field.offset));
    if (!field.is_reference()) memory_.copy(address + field.offset, &value, size);
    fields.push_back({from_modified_utf8(field.name), value, field.is_reference(), field.is_static});
  }
  return fields;
}

std::string HotSpotObjects::bytes_of(ObjectKey array, std::size_t limit) {
  const Address address = address_of(array);
  const Shape* shape = shape_of(address);
  if (shape == nullptr || shape->kind != Shape::Kind::Values) return {};
  const std::size_t size =
      std::size_t{static_cast<std::uint32_t>(memory_.i32(address + vm_.layout.heap.array_length))}
      << shape->element_shift;
  std::string bytes(std::min(size, limit), '\0');
  return memory_.copy(address + shape->size, bytes.data(), bytes.size()) ? bytes : "";
}

std::string HotSpotObjects::mirrored_by(ObjectKey object) {
  const Shape* shape = shape_of(address_of(object));
  const Address klass = shape != nullptr && shape->kind == Shape::Kind::Mirror
                            ? memory_.word(address_of(object) + vm_.objects.mirror_klass)
                            : 0;
  return found_.classes.contains(klass) ? source_type_name(vm_.classes.name_of(klass)) : "";
}

// Which frame of a virtual thread holds an object is not known, so this names its innermost of the
// application.
std::string HotSpotObjects::method_of(const Root& frame) {
  std::vector<RawFrame> frames = {found_.methods.at(frame.method)};
  if (const Shape* shape = frame.thread == 0 ? nullptr : shape_of(address_of(frame.thread));
      shape != nullptr && shape->kind == Shape::Kind::Chunk)
    frames = frozen_frames(address_of(frame.thread));
  for (const RawFrame& raw : frames) {
    if (raw.subject == 0 || !is_java(raw.kind)) continue;
    const Frame named = name_java_frame(vm_, raw);
    if (!named.signature.empty() && (frames.size() == 1 || role_of(named) < FrameRole::Jdk))
      return named.class_name + "." + named.name;
  }
  return {};
}

}  // namespace jstk
