// Turns the records on JVMs' starts and ends into each one's JvmLife.
#pragma once

#include <map>

#include "evidence/jvm_life.h"
#include "model/time_bounds.h"
#include "report/hot_spot.h"
#include "report/stack_reader.h"

namespace jstk {

class LifeReader {
 public:
  LifeReader(const CallTree& tree, StackReader& stacks) : tree_(tree), stacks_(stacks) {}

  // Every record but the definitions, also those outside the range.
  void take(std::string_view type, Fields record, const TimeRange& range);
  // After the last record.
  void complete();
  // Once it is known when that JVM served its first request.
  void add_early_samples(JvmLife& life);

  // In the order of their starts.
  std::vector<JvmLife> all;

 private:
  static constexpr std::size_t kMostSamples = 200000;
  static constexpr std::int64_t kStartupUs = 120000000;

  // Of one JVM's CPU time.
  struct EarlySamples {
    // With their times.
    std::vector<std::pair<std::int64_t, CountedStack>> of_main;
    std::size_t seen = 0;
    // The first and the last time that each other thread ran the application's code.
    std::map<std::int64_t, std::pair<std::int64_t, std::int64_t>> workers;
  };

  void begin_recording(Fields header);
  void add_sample(std::int64_t time_us, Fields record);
  void thin_samples();
  void add_step(Fields record);
  void add_end(Fields record);

  const CallTree& tree_;
  StackReader& stacks_;
  std::map<std::pair<JvmIdentity, std::int64_t>, EarlySamples> samples_;
  std::size_t sample_count_ = 0;
  std::size_t sample_stride_ = 1;
  // A container's JVM has the same pid after each restart, so the time of its start tells it from the last.
  std::map<std::pair<JvmIdentity, std::int64_t>, std::size_t> places_;
  // Null while records are not read.
  JvmLife* life_ = nullptr;
};

// Whether a JVM whose recording stops at that time has ended. One that still runs has no end in it either.
bool is_gone(const JvmIdentity& jvm, std::int64_t last_us);

}  // namespace jstk
