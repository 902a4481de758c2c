// An array whose pages cost memory only once they are touched, and go back to the system with it.
#pragma once

#include <sys/mman.h>

#include <new>
#include <span>

namespace jstk {

template <typename T>
class ZeroedPages {
 public:
  explicit ZeroedPages(std::size_t count) {
    void* pages = mmap(nullptr, count * sizeof(T), PROT_READ | PROT_WRITE,
                       MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
    if (pages == MAP_FAILED) throw std::bad_alloc();
    madvise(pages, count * sizeof(T), MADV_NOHUGEPAGE);
    elements_ = {static_cast<T*>(pages), count};
  }
  ZeroedPages(const ZeroedPages&) = delete;
  ZeroedPages& operator=(const ZeroedPages&) = delete;
  ~ZeroedPages() { munmap(elements_.data(), elements_.size_bytes()); }

  [[nodiscard]] std::span<T> span() const { return elements_; }

 private:
  std::span<T> elements_;
};

}  // namespace jstk
