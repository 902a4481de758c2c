// Which threads are in the middle of work and do not get on, and for whom each of them waits. This is what
// holds for any program. Threads go by their position in the last dump.
#pragma once

#include "evidence/dump_series.h"

namespace jstk {

class Stalls {
 public:
  // Healthy programs seldom wait longer in the middle of work, and `jstk why` can watch this long.
  static constexpr std::int64_t kUsualLeastNs = 4000000000;

  Stalls(const DumpSeries& dumps, std::int64_t least_ns);

  // For how long it has been in its present wait, or has polled in one loop.
  [[nodiscard]] std::int64_t waited_ns(std::size_t thread) const { return waited_ns_[thread]; }
  // The shortest of them.
  [[nodiscard]] std::int64_t waited_ns(const Threads& threads) const;
  // It has waited long enough, even if only for work.
  [[nodiscard]] bool has_stalled(std::size_t thread) const { return waited_ns_[thread] >= least_ns_; }
  // It has stalled in the middle of work, and nothing that could end the wait is getting on.
  [[nodiscard]] bool is_stuck(std::size_t thread) const { return is_stuck_[thread]; }
  // Its wait has a short time limit.
  [[nodiscard]] bool ends_soon(std::size_t thread) const;
  // It has work in most readings, and gets on.
  [[nodiscard]] bool is_working(std::size_t thread) const;
  // The threads that could end its wait.
  [[nodiscard]] const Threads& causes(std::size_t thread) const { return causes_[thread]; }
  // All that are stuck or wait for a lock behind these threads, directly or not.
  [[nodiscard]] Threads behind(const Threads& roots) const;
  // Stalled threads of which each needs the next, and that no other thread can help.
  [[nodiscard]] std::vector<Threads> closed_chains() const;

  // Each is null if the thread has none.
  [[nodiscard]] const Pool* pool_of(std::size_t thread) const { return pools_[thread]; }
  [[nodiscard]] const Peer* peer_of(std::size_t thread) const { return peers_[thread]; }

 private:
  [[nodiscard]] std::int64_t measure_wait(std::size_t thread) const;
  [[nodiscard]] Threads find_causes(std::uint32_t thread) const;
  [[nodiscard]] Threads workers_of(const std::string& pool) const;
  [[nodiscard]] bool gets_help(std::size_t thread) const;
  [[nodiscard]] bool may_just_linger(std::size_t thread) const;
  [[nodiscard]] bool has_victims(std::size_t thread) const;
  [[nodiscard]] bool is_suspect(std::size_t thread) const;
  // Marks all that wait for marked threads, directly or not.
  void spread_to_waiters(std::vector<bool>& marked) const;

  const DumpSeries& dumps_;
  const std::int64_t least_ns_;
  std::vector<std::int64_t> waited_ns_;
  std::vector<const Pool*> pools_;
  std::vector<const Peer*> peers_;
  std::vector<Threads> causes_;
  std::vector<Threads> waiters_;
  std::vector<bool> is_excused_;
  std::vector<bool> is_stuck_;
  Threads stalled_requests_;
  // Of entries of caches.
  Threads loaders_;
  bool has_worker_ = false;
  // Some code of the application runs, or takes its time by sleeping.
  bool has_life_ = false;
  bool has_virtual_worker_ = false;
  bool serves_ = false;
};

}  // namespace jstk
