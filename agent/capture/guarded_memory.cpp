#include "capture/guarded_memory.h"

namespace jstk {

bool GuardedMemory::copy(Address address, void* out, std::size_t size) {
  GuardedMemory memory;
  auto* bytes = static_cast<std::uint8_t*>(out);
  std::size_t done = 0;
  for (; done + kWord <= size && !memory.faulted; done += kWord) {
    const Address value = memory.word(address + done);
    __builtin_memcpy(bytes + done, &value, kWord);
  }
  for (; done < size && !memory.faulted; ++done) bytes[done] = memory.u8(address + done);
  return !memory.faulted;
}

}  // namespace jstk
