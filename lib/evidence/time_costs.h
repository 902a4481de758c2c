// Where one JVM's threads lose time, by cause and by when.
#pragma once

#include <compare>
#include <map>
#include <set>
#include <string>
#include <vector>

#include "libraries/needless_work.h"

namespace jstk {

struct Cause {
  // `Interpreted` and `Deoptimizing` are parts of the time of `Cpu`. `Lagging` holds up a safepoint.
  enum class Kind : std::uint8_t { Wait, Pause, Cpu, Interpreted, Deoptimizing, Lagging };

  Kind kind = Kind::Wait;
  // The application's method. Empty for a pause.
  std::string place;
  // What a wait is for, or why the JVM has paused.
  std::string subject;
  // The `kind` of a wait's record, or "task" for time in an executor's queue.
  std::string means;
  // Of a sleep, since many programs have one method for all of those.
  std::string caller;

  // Another thread of the JVM ends such a wait.
  [[nodiscard]] bool waits_inside() const {
    return kind == Kind::Wait &&
           (means == "lock" || means == "future" || means == "condition" || means == "pool" ||
            means == "queue" || means == "threads" || means == "own_server" || means == "task");
  }
  // It may sleep between tries, as a database does for a lock.
  [[nodiscard]] bool may_poll() const {
    return kind == Kind::Wait && (means == "sleep" || means == "native");
  }
  auto operator<=>(const Cause&) const = default;
};

// One wait, pause, or run on a processor without a break.
struct Spell {
  std::int64_t from_us = 0;
  std::int64_t length_ns = 0;

  [[nodiscard]] std::int64_t to_us() const { return from_us + length_ns / 1000; }
};

struct Cost {
  using Callers = std::map<std::string, std::int64_t>;
  // Some seconds.
  struct Slot {
    std::int64_t ns = 0;
    std::int64_t count = 0;
    std::int64_t from_us = INT64_MAX;
    std::int64_t to_us = 0;
  };

  // By the time divided by TimeCosts::kSlotUs.
  std::map<std::int64_t, Slot> slots;
  std::int64_t ns = 0;
  // Only long ones, and no more than the first few thousand.
  std::vector<Spell> spells;
  std::int64_t long_count = 0;
  // The method that the place calls, and one of the threads.
  std::string callee;
  std::string thread;
  bool has_other_threads = false;
  // Of CPU time: the innermost Java method below that which has most of it, a library's if there is one.
  std::string hot_spot;
  // Somebody waits for that thread's work: it serves a request, or runs a pool's task.
  bool serves = false;
  // It surely keeps somebody waiting: the thread serves a request, or runs an event loop.
  bool is_in_request = false;
  bool is_event_loop = false;
  bool is_of_main_thread = false;
  // Of long waits: how many came right after the thread's last one, and how many after other work.
  std::int64_t back_to_back = 0;
  std::int64_t after_other_work = 0;
  // How often each method of the application is seen to call the place.
  Callers callers;
  // The same for its long runs on a processor alone, since a helper may do short work for other callers.
  Callers callers_of_runs;
  bool is_huge_method = false;
  // Of collections.
  std::int64_t freed_bytes = 0;
  // Of long pauses: the time that their threads got, and the pages that they fetched from the disk.
  std::int64_t measured_ns = 0;
  std::int64_t cpu_ns = 0;
  std::int64_t major_faults = 0;

  [[nodiscard]] std::int64_t usual_length_ns() const;
  [[nodiscard]] std::int64_t count() const;
  // Empty unless most of them have one caller.
  [[nodiscard]] static std::string usual_of(const Callers& callers);
  [[nodiscard]] std::string usual_caller() const { return usual_of(callers); }
  // From the first to the last.
  [[nodiscard]] std::int64_t active_ns() const {
    return slots.empty() ? 0 : (slots.rbegin()->second.to_us - slots.begin()->second.from_us) * 1000;
  }
  // That work is always this slow, as far as its threads show.
  [[nodiscard]] bool is_steady() const { return back_to_back > after_other_work; }
  // The share of its spells that end together with one of the other's.
  [[nodiscard]] double share_ending_with(const Cost& other) const;
  // The share of its spells that overlap one of the other's.
  [[nodiscard]] double share_during(const Cost& other) const;
  // Most of its spells come one at a time, as those of a lock's owner do.
  [[nodiscard]] bool takes_turns() const;
};

// The CPU time that goes to one kind of needless work.
struct NeedlessCost {
  std::int64_t ns = 0;
  // In which it was seen.
  std::set<std::int64_t> seconds;
};

class TimeCosts {
 public:
  static constexpr std::int64_t kSlotUs = 5000000;
  static constexpr std::size_t kMostSpells = 4000;

  // Null if there are too many causes already.
  Cost* cost_of(const Cause& cause);
  // `lost_ns` is spread over the spell.
  void add(Cost& cost, Spell spell, std::int64_t lost_ns, std::int64_t count);
  // A later part of a wait replaces the spell of its earlier ones.
  static void add_spell(Cost& cost, Spell spell, std::int64_t count);
  void cover(std::int64_t time_us);

  [[nodiscard]] std::int64_t span_ns() const { return to_us > from_us ? (to_us - from_us) * 1000 : 0; }
  [[nodiscard]] std::int64_t total_ns(Cause::Kind kind) const;
  // INT64_MAX if none was seen.
  [[nodiscard]] std::int64_t first_request_after(std::int64_t time_us) const;
  // That work is a job which a thread in the background does nothing but wait for.
  [[nodiscard]] bool has_patron(const Cost& cost) const;

  std::map<Cause, Cost> all;
  // Only of a recording with `waits`.
  std::map<NeedlessWork, NeedlessCost> needless;
  std::int64_t from_us = INT64_MAX / 2000;
  std::int64_t to_us = 0;
  // Calm time in between, whose records have not been read.
  std::int64_t unread_ns = 0;
  // When its recording began, which is usually when the JVM did.
  std::int64_t start_us = 0;
  // It has `waits`, so somebody has asked why it is slow.
  bool has_waits = false;
  // Zero if unknown.
  double processors = 0;
};

}  // namespace jstk
