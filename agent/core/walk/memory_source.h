// The reader for all code outside the signal handler, where a virtual call per load costs nothing that matters.
#pragma once

#include "core/walk/memory.h"

namespace jstk {

class MemorySource {
 public:
  virtual ~MemorySource() = default;
  virtual bool read(Address address, void* out, std::size_t size) = 0;
};

class SourceMemory {
 public:
  explicit SourceMemory(MemorySource& source) : source_(&source) {}

  std::uint8_t u8(Address address) { return load<std::uint8_t>(address); }
  std::uint16_t u16(Address address) { return load<std::uint16_t>(address); }
  std::int32_t i32(Address address) { return load<std::int32_t>(address); }
  Address word(Address address) { return load<Address>(address); }
  bool copy(Address address, void* out, std::size_t size) { return source_->read(address, out, size); }

  template <typename T>
  T load(Address address) {
    T value{};
    if (copy(address, &value, sizeof value)) return value;
    faulted = true;
    return T{};
  }

  bool faulted = false;

 private:
  MemorySource* source_;
};

static_assert(Memory<SourceMemory>);

}  // namespace jstk
