// Has libunwind read a library's DWARF call frame information, and restates it as UnwindRules.
#pragma once

#include <functional>
#include <optional>

#include "core/os/libraries.h"
#include "core/walk/unwind_index.h"

namespace jstk {

// The sorted list of functions in a library's .eh_frame_hdr.
class FunctionList {
 public:
  FunctionList(const Library& library, MemorySource& memory);

  [[nodiscard]] std::uint32_t size() const { return size_; }
  [[nodiscard]] Address start_of(std::uint32_t index) const;
  [[nodiscard]] Address header() const { return header_; }
  [[nodiscard]] Address entries() const { return header_ + 12; }

 private:
  MemorySource& memory_;
  Address header_;
  std::uint32_t size_ = 0;
};

// Reports each rule of the functions [first, last) with the address from which it holds, in rising order.
// Where a function ends or cannot be read, that is a rule of kind None.
void read_unwind_rules(const Library& library, MemorySource& memory, std::uint32_t first, std::uint32_t last,
                       const std::function<void(Address, const UnwindRule&)>& report);

}  // namespace jstk
