// Another process's memory. Each read is a system call, so the lines that have been read are kept until
// `refresh`.
#pragma once

#include <sys/types.h>

#include <deque>
#include <unordered_map>
#include <vector>

#include "core/walk/memory_source.h"

namespace jstk {

class RemoteMemory : public MemorySource {
 public:
  explicit RemoteMemory(pid_t pid) : pid_(pid) {}

  bool read(Address address, void* out, std::size_t size) override;
  void refresh() override;
  // For the words by which a reader tells that something changed while it read.
  void never_keep(Address address) { never_kept_.push_back(address); }
  [[nodiscard]] bool is_permitted() const;

 private:
  static constexpr Address kLineSize = 2048;
  using Line = std::array<std::uint8_t, kLineSize>;

  bool fetch(Address address, void* out, std::size_t size) const;
  const Line* line_at(Address address);

  pid_t pid_;
  std::vector<Address> never_kept_;
  std::unordered_map<Address, const Line*> kept_;
  // Reused after each refresh.
  std::deque<Line> lines_;
};

}  // namespace jstk
