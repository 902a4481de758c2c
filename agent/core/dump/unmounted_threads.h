// The virtual threads that are on no carrier, with the stacks that they keep in the heap.
#pragma once

#include "core/dump/jvm_view.h"
#include "core/records/options.h"
#include "core/symbols/frame_table.h"
#include "core/symbols/lock_waits.h"
#include "core/symbols/virtual_threads.h"

namespace jstk {

class UnmountedThreads {
 public:
  UnmountedThreads(JvmView& jvm, JavaObjects& objects, LockWaits& waits,
                   std::span<const ThreadRef> platform_threads)
      : jvm_(jvm), objects_(objects), waits_(waits), index_(objects, platform_threads) {}

  // Appends those that `threads` lacks, by id. Returns false if collections kept it from reading them all.
  bool append_to(std::vector<ThreadDump>& threads, const Options& options, FrameTable& frames);
  std::optional<Wait> reread_wait(std::int64_t id);

 private:
  struct Reading {
    ThreadDump thread;
    std::vector<RawFrame> frames;
  };

  void describe(Address object, ThreadDump& thread);
  // The frames last until the next call.
  std::pair<WalkEnd, std::span<const RawFrame>> walk(Address object);
  std::vector<Reading> read_part(const std::vector<Address>& threads);

  JvmView& jvm_;
  JavaObjects& objects_;
  LockWaits& waits_;
  VirtualThreads index_;
  std::vector<RawFrame> buffer_;
  // Of the threads that wait for an owned lock.
  std::unordered_map<std::int64_t, VirtualThreads::Place> places_;
};

}  // namespace jstk
