// What the models of all processors share. A model follows only what moves addresses around, and any other
// result becomes unknown. Stores go to a log, never to the real stack. Safe in a signal handler.
#pragma once

#include <array>
#include <optional>

#include "arch_registers.h"
#include "base/memory.h"

namespace jstk {

using MaybeWord = std::optional<Address>;

// Kept apart from the machine so that a signal handler can borrow it instead of growing its stack.
struct MachineState {
  struct Store {
    Address address;
    Address value;
    bool known;
  };

  Registers registers;
  std::array<Store, 96> stores;
  std::uint32_t store_count;
};

template <Memory M>
class Model {
 public:
  Model(M& memory, MachineState& state) : memory_(memory), state_(state), registers(state.registers) {}

  // Only the stack within reach of `start`, and the thread's own structure, are ever read.
  void start(const Registers& start, Address java_thread) {
    registers = start;
    state_.store_count = 0;
    overflowed_ = false;
    stack_ = {start.sp() - kReach, start.sp() + kReach};
    thread_ = {java_thread, java_thread == 0 ? 0 : java_thread + 4096};
  }

  [[nodiscard]] bool overflowed() const { return overflowed_; }
  [[nodiscard]] MaybeWord get(unsigned reg) const {
    return registers.has(reg) ? MaybeWord(registers.value[reg]) : std::nullopt;
  }

  [[nodiscard]] bool has_stored_to(Range range) const {
    for (std::uint32_t i = 0; i < state_.store_count; ++i) {
      if (range.contains(state_.stores[i].address)) return true;
    }
    return false;
  }

  void forget_stores() { state_.store_count = 0; }

  MaybeWord load(MaybeWord address) {
    if (!address || !(stack_.contains(*address) || thread_.contains(*address))) return std::nullopt;
    for (std::uint32_t i = 0; i < state_.store_count; ++i) {
      const MachineState::Store& store = state_.stores[i];
      if (store.address == *address) return store.known ? MaybeWord(store.value) : std::nullopt;
    }
    if (is_made_up(*address)) return std::nullopt;
    // A failure ends the walk, since going on without the value could take another way.
    return memory_.word(*address);
  }

  MaybeWord pop() {
    const MaybeWord value = load(get(kStackPointer));
    put(kStackPointer, sum(get(kStackPointer), kWord));
    return value;
  }

  [[nodiscard]] bool has_stack_pointer() const {
    return registers.has(kStackPointer) && !is_made_up(registers.sp());
  }

 protected:
  static MaybeWord sum(MaybeWord left, MaybeWord right) {
    return left && right ? MaybeWord(*left + *right) : std::nullopt;
  }

  void put(unsigned reg, MaybeWord value) {
    if (value) {
      registers.set(reg, *value);
    } else {
      registers.forget(bit(reg));
    }
  }

  void store(MaybeWord address, MaybeWord value) {
    if (!address || !stack_.contains(*address)) return;
    std::uint32_t i = 0;
    while (i < state_.store_count && state_.stores[i].address != *address) ++i;
    if (i == state_.stores.size()) {
      overflowed_ = true;
      return;
    }
    state_.stores[i] = {*address, value.value_or(0), value.has_value()};
    if (i == state_.store_count) ++state_.store_count;
  }

  // For a frame whose place is unknown. It holds only what the model stores there.
  [[nodiscard]] Address made_up_stack() const { return stack_.begin + kReach / 4; }

  M& memory_;

 private:
  static constexpr Address kReach = 1U << 20U;

  [[nodiscard]] bool is_made_up(Address address) const { return address - stack_.begin < kReach / 2; }

  MachineState& state_;
  Range stack_;
  Range thread_;
  bool overflowed_ = false;

 public:
  Registers& registers;
};

}  // namespace jstk
