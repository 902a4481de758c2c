#include "core/symbols/java_objects.h"

#include "core/records/text.h"
#include "core/symbols/java_names.h"

namespace jstk {

std::string JavaObjects::text_of(Address string) {
  constexpr std::size_t kMaxUnits = 4096;
  if (string == 0) return {};
  const ObjectLayout& fields = vm.objects;
  if (heap.class_of(string) != fields.string_class) memory.faulted = true;
  const Address array = heap.reference(string + fields.string_value);
  const std::size_t length = memory.load<std::uint32_t>(array + vm.layout.heap.array_length);
  // JDK 8 has an array of chars; later ones have bytes, one or two a character.
  const bool has_bytes = fields.string_coder != kAbsent;
  const bool latin1 = has_bytes && memory.u8(string + fields.string_coder) == 0;
  const std::size_t count = has_bytes && !latin1 ? length / 2 : length;
  const std::string bytes =
      memory.bytes(array + fields.byte_array_data, std::min(count, kMaxUnits) * (latin1 ? 1 : 2));
  return from_java_bytes(bytes, latin1) + (count > kMaxUnits ? "\u2026" : "");
}

Address JavaObjects::reference_named(Address object, std::string_view field) {
  const Address klass = object == 0 ? 0 : heap.class_of(object);
  if (klass == 0 || memory.faulted) return 0;
  const auto [known, is_new] = fields_.try_emplace({klass, field}, kAbsent);
  if (is_new) known->second = vm.classes.inherited_field(klass, field);
  return known->second == kAbsent ? 0 : heap.reference(object + known->second);
}

Lock JavaObjects::lock_of(Address object) {
  return {object, java_class_name(vm.classes.name_of(heap.class_of(object)))};
}

}  // namespace jstk
