// Reads a heap, or a dump of one, in pieces that grow while the reader goes straight on.
#pragma once

#include <cstring>

#include "base/memory_source.h"
#include "heap/growing_array.h"

namespace jstk {

// It is a Memory too, without a virtual call for each load.
class PageCache {
 public:
  explicit PageCache(MemorySource& source) : source_(source) {}

  [[gnu::always_inline]] std::uint8_t u8(Address address) { return load<std::uint8_t>(address); }
  [[gnu::always_inline]] std::uint16_t u16(Address address) { return load<std::uint16_t>(address); }
  [[gnu::always_inline]] std::int32_t i32(Address address) { return load<std::int32_t>(address); }
  [[gnu::always_inline]] Address word(Address address) { return load<Address>(address); }
  bool copy(Address address, void* out, std::size_t size);

  // Later reads of these bytes go to the source.
  void forget(Address address, std::size_t size) {
    for (Address line = address / kLine; line <= (address + size) / kLine; ++line) tags_[line % kLines] = 0;
  }

  template <typename T>
  [[gnu::always_inline]] T load(Address address) {
    T value{};
    if (has(address / kLine) && address % kLine + sizeof(T) <= kLine) [[likely]] {
      std::memcpy(&value, &bytes_[address % (kLine * kLines)], sizeof(T));
    } else if (!copy(address, &value, sizeof(T))) {
      faulted = true;
      return T{};
    }
    return value;
  }

  bool faulted = false;

 private:
  static constexpr Address kLine = 1024;
  static constexpr Address kLines = 16384;

  [[nodiscard]] bool has(Address line) const { return tags_[line % kLines] == ~line; }
  bool fetch(Address line);
  bool fetch_run(Address first, Address count);

  MemorySource& source_;
  GrowingArray<Address> tags_{kLines};
  GrowingArray<std::uint8_t> bytes_{kLine * kLines};
};

}  // namespace jstk
