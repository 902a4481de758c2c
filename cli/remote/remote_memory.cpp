#include "remote/remote_memory.h"

#include <sys/uio.h>

#include <bit>
#include <cerrno>

namespace jstk {

bool RemoteMemory::fetch(Address address, void* out, std::size_t size) const {
  const iovec local{out, size};
  const iovec remote{std::bit_cast<void*>(address), size};
  return process_vm_readv(pid_, &local, 1, &remote, 1, 0) == static_cast<ssize_t>(size);
}

bool RemoteMemory::is_permitted() const {
  // The kernel checks the caller before the address.
  char byte = 0;
  return fetch(0, &byte, 1) || errno == EFAULT;
}

void RemoteMemory::refresh() {
  // Clearing takes time in proportion to the most that it ever held.
  if (kept_.bucket_count() > 8 * kept_.size() + 256) kept_ = decltype(kept_)();
  kept_.clear();
}

const RemoteMemory::Line* RemoteMemory::line_at(Address address) {
  if (const auto found = kept_.find(address); found != kept_.end()) return found->second;
  Line& line = kept_.size() < lines_.size() ? lines_[kept_.size()] : lines_.emplace_back();
  if (!fetch(address, line.data(), kLineSize)) return nullptr;
  return kept_[address] = &line;
}

bool RemoteMemory::read(Address address, void* out, std::size_t size) {
  if (size >= kLineSize || std::find(never_kept_.begin(), never_kept_.end(), address) != never_kept_.end()) {
    return fetch(address, out, size);
  }
  for (auto* bytes = static_cast<std::uint8_t*>(out); size > 0;) {
    const Address offset = address % kLineSize;
    const std::size_t piece = std::min(size, kLineSize - offset);
    const Line* line = line_at(address - offset);
    if (line == nullptr) return false;
    std::memcpy(bytes, line->data() + offset, piece);
    bytes += piece;
    address += piece;
    size -= piece;
  }
  return true;
}

}  // namespace jstk
