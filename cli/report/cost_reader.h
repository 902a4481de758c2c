// Turns the waits, pauses and CPU samples of recordings into each JVM's TimeCosts.
#pragma once

#include <unordered_map>

#include "evidence/attribution.h"
#include "evidence/time_costs.h"
#include "model/jvm_identity.h"
#include "report/stack_reader.h"

namespace jstk {

class CostReader {
 public:
  CostReader(const CallTree& tree, StackReader& stacks) : tree_(tree), stacks_(stacks) {}

  // Only a history and a recording with `waits` are read.
  void begin_recording(const JvmIdentity& jvm, Fields header);
  void take(std::string_view type, Fields record);
  // After the last record.
  void complete();

  std::map<JvmIdentity, TimeCosts> by_jvm;

 private:
  // Of one thread, on a processor.
  struct Run {
    Cost* cost = nullptr;
    Spell spell;
    // Of its first sample.
    std::uint32_t stack = 0;
  };

  // Of one stack.
  struct Samples {
    Cost* cost = nullptr;
    std::int64_t count = 0;
    NeedlessCost* needless = nullptr;
  };

  // The next method of the same party further out than that frame, or nothing.
  [[nodiscard]] std::string caller_in(std::uint32_t stack, std::uint32_t place) const;
  Cost* cost_at(Cause cause, const ReadStack& stack, Fields record);
  void add_wait(Fields record, bool is_of_lock);
  void add_queued(Fields record);
  void add_pause(Fields record, bool is_collection);
  void add_sample(Fields record);
  NeedlessCost* needless_in(std::uint32_t stack);
  void end_run(Run& run) const;
  void find_hot_spots();

  const CallTree& tree_;
  StackReader& stacks_;
  // Null while records are not read.
  TimeCosts* times_ = nullptr;
  bool has_gc_events_ = false;
  // These two are of the present JVM, by stack and by thread.
  std::unordered_map<std::uint32_t, Samples> cpu_costs_;
  std::unordered_map<std::int64_t, Run> runs_;
};

}  // namespace jstk
