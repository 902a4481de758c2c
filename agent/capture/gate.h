// Lends an object to signal handlers and callbacks, which may still arrive after its owner is done with it.
// A Gate has static storage, so it outlasts them all.
#pragma once

#include <atomic>
#include <chrono>
#include <memory>
#include <thread>
#include <utility>

namespace jstk {

template <typename T>
class Gate {
 public:
  // Keeps the object alive, if there is one. Safe in a signal handler.
  class Visit {
   public:
    explicit Visit(Gate& gate) {
      if (!gate.is_open()) return;
      gate_ = &gate;
      gate.visitors_.fetch_add(1);
      object_ = gate.object_.load();
    }
    Visit(const Visit&) = delete;
    Visit& operator=(const Visit&) = delete;
    ~Visit() {
      if (gate_ != nullptr) gate_->visitors_.fetch_sub(1, std::memory_order_release);
    }

    explicit operator bool() const { return object_ != nullptr; }
    T* operator->() const { return object_; }
    T& operator*() const { return *object_; }

   private:
    Gate* gate_ = nullptr;
    T* object_ = nullptr;
  };

  [[nodiscard]] bool is_open() const { return object_.load(std::memory_order_relaxed) != nullptr; }

  // False if another object has the gate.
  bool open(std::shared_ptr<T> object) {
    auto share = std::make_unique<Share>();
    if (is_taken_.exchange(true)) return false;
    *share = {std::move(object), std::unique_ptr<Share>(shares_)};
    shares_ = share.release();
    object_ = shares_->object.get();
    return true;
  }

  // Does nothing unless `object` has the gate. If a visitor is held up, say by a long collection, the object
  // stays until a later one is closed.
  void close(T* object, int patience_ms = 1000) {
    if (object == nullptr || !object_.compare_exchange_strong(object, nullptr)) return;
    for (; visitors_ != 0 && patience_ms > 0; --patience_ms)
      std::this_thread::sleep_for(std::chrono::milliseconds(1));
    const std::unique_ptr<Share> unused(visitors_ == 0 ? std::exchange(shares_, nullptr) : nullptr);
    is_taken_ = false;
  }

 private:
  struct Share {
    std::shared_ptr<T> object;
    std::unique_ptr<Share> earlier;
  };

  std::atomic<T*> object_{nullptr};
  std::atomic<bool> is_taken_{false};
  // Owned, but not freed at the process's exit, when visitors may still come.
  Share* shares_ = nullptr;
  std::atomic<int> visitors_{0};
};

}  // namespace jstk
