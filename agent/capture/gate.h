// Lends an object to signal handlers and callbacks, which may still arrive after its owner is done with it.
// A Gate has static storage, so it outlasts them all.
#pragma once

#include <atomic>
#include <chrono>
#include <memory>
#include <thread>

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
    auto share = std::make_unique<std::shared_ptr<T>>(std::move(object));
    std::shared_ptr<T>* none = nullptr;
    if (!share_.compare_exchange_strong(none, share.get())) return false;
    object_ = share.release()->get();
    return true;
  }

  // Does nothing unless `object` has the gate. A visitor that is suspended for long keeps the object for
  // ever.
  void close(T* object) {
    if (!object_.compare_exchange_strong(object, nullptr)) return;
    for (int patience_ms = 1000; visitors_ != 0 && patience_ms > 0; --patience_ms)
      std::this_thread::sleep_for(std::chrono::milliseconds(1));
    const bool is_deserted = visitors_ == 0;
    const std::shared_ptr<T>* share = share_.exchange(nullptr);
    if (is_deserted) delete share;
  }

 private:
  std::atomic<T*> object_{nullptr};
  std::atomic<std::shared_ptr<T>*> share_{nullptr};
  std::atomic<int> visitors_{0};
};

}  // namespace jstk
