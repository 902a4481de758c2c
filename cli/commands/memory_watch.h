// Gathers the evidence on a running JVM's memory. It looks longer and deeper only where something may be
// wrong.
#pragma once

#include "attach/target.h"
#include "commands/commands.h"
#include "evidence/dump_series.h"
#include "evidence/memory_series.h"

namespace jstk {

class MemoryWatch {
 public:
  MemoryWatch(Target& target, const JvmChoice& choice) : target_(target), choice_(choice) {}

  // Throws if the JVM's memory cannot be read.
  void take_reading();
  // Takes readings for that long. With `records`, the agent meanwhile follows what is allocated and opened.
  void watch(Duration duration, bool records);
  // Whether there is a finding, or would be one if what is large also grew. `dumps` may be null.
  [[nodiscard]] bool is_suspect(const DumpSeries* dumps);
  // Whether a leak seems to go on, so that its code could be found.
  [[nodiscard]] bool wants_origins(const DumpSeries* dumps) const;
  // Whether the heap is small, and could tell if idle threads have been forgotten.
  [[nodiscard]] bool wants_heap(const DumpSeries& dumps) const;
  // Reads the heap, if that is small and would tell more.
  void find_holders(const DumpSeries* dumps, Duration max_pause);

  // Its last reading has the growth since the first.
  MemorySeries series;
  // The agent was to record, and could not. The user has been told why.
  bool lacks_origins = false;

 private:
  [[nodiscard]] std::string class_to_search(const DumpSeries* dumps) const;

  Target& target_;
  const JvmChoice& choice_;
};

}  // namespace jstk
