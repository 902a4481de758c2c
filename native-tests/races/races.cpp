// Drives the lock-free parts from several threads under ThreadSanitizer: races [planted]
#include <iostream>
#include <utility>
#include <vector>

#include "capture/event_ring.h"
#include "capture/gate.h"
#include "capture/slot_pool.h"

namespace jstk {
namespace {

using namespace std::chrono_literals;

constexpr int kThreads = 3;
constexpr std::uint32_t kRounds = 5000;

void expect(bool condition, const char* what) {
  if (condition) return;
  std::cerr << "wrong: " << what << "\n";
  std::abort();
}

template <typename Work, typename Meanwhile>
void race(const Work& work, const Meanwhile& meanwhile) {
  std::atomic<int> running{kThreads};
  std::vector<std::jthread> threads(kThreads);
  for (int number = 0; number < kThreads; ++number) {
    threads[number] = std::jthread([&, number] {
      for (std::uint32_t round = 0; round < kRounds; ++round) work(number, round);
      --running;
    });
  }
  while (running > 0) meanwhile();
}

// This thread plays the handler, and some requesters give up early.
void slots(bool skips_the_protocol) {
  const auto context = std::make_unique<WalkContext>();
  const auto pool = std::make_unique<SlotPool>(*context);
  race(
      [&](int, std::uint32_t round) {
        SlotLease lease = pool->acquire(10s);
        lease.set_depth(1 + round % 100);
        lease.offer_to(1);
        if (skips_the_protocol) lease.slot().result.count = 0;
        if (round % 4 != 0) return;
        expect(lease.wait_until(Clock::now() + 60s), "an answer");
        expect(skips_the_protocol || lease.slot().result.count == 1 + round % 100,
               "the answer to this request");
      },
      [&] {
        pool->slots().serve(1, [](Slot& slot) {
          slot.result.count = static_cast<std::uint32_t>(slot.request.frames.size());
        });
      });
}

void ring() {
  std::vector<std::uint64_t> words(256);
  EventRing queue(words);
  std::array<std::uint32_t, kThreads> next{};
  std::uint64_t taken = 0;
  const auto drain = [&] {
    queue.drain([&](EventRing::Bytes entry) {
      std::array<std::uint32_t, 2> head{};
      std::memcpy(head.data(), entry.data(), sizeof head);
      expect(head[1] >= std::exchange(next.at(head[0]), head[1] + 1), "each thread's order");
      expect(entry[sizeof head + head[1] % 90] == std::byte(head[1]), "an entry's last byte");
      ++taken;
    });
  };
  race(
      [&](int number, std::uint32_t round) {
        const std::array<std::uint32_t, 2> head = {static_cast<std::uint32_t>(number), round};
        const std::vector<std::byte> body(1 + round % 90, std::byte(round));
        if (!queue.push({std::as_bytes(std::span(head)), body})) std::this_thread::sleep_for(1us);
      },
      drain);
  drain();
  expect(taken > kRounds / 10 && taken + queue.take_drop_count() == kThreads * kRounds,
         "every entry taken or counted");
}

void gate() {
  static Gate<std::vector<int>> gate;
  race(
      [](int, std::uint32_t) {
        const Gate<std::vector<int>>::Visit numbers(gate);
        expect(!numbers || numbers->at(9) == 7, "a live object");
      },
      [] {
        auto numbers = std::make_shared<std::vector<int>>(10, 7);
        std::vector<int>* lent = numbers.get();
        gate.open(std::move(numbers));
        std::this_thread::yield();
        gate.close(lent);
      });
}

}  // namespace
}  // namespace jstk

int main(int count, char** /*arguments*/) {
  jstk::slots(count > 1);
  jstk::ring();
  jstk::gate();
}
