// The references that HotSpot keeps outside its heap. Read them while no collection can move objects.
#pragma once

#include <unordered_map>
#include <vector>

#include "heap/object_graph.h"
#include "hotspot/vm.h"
#include "os/process_view.h"
#include "walk/frame.h"

namespace jstk {

struct HotSpotRoots {
  struct LoadedClass {
    Address mirror = 0;
    // The strings, call sites and method handles of its constant pool.
    Address constants = 0;
  };

  struct InFrame {
    Address object;
    Address thread;
    // In `methods`. The first of those is unknown.
    std::uint32_t method;
  };

  std::unordered_map<Address, LoadedClass> classes;
  std::vector<Address> threads;
  // For each mounted virtual thread: its newest chunk, and where that began when the carrier was read.
  std::unordered_map<Address, std::int32_t> chunk_tops;
  std::vector<Address> jni_globals;
  // The outermost of each thread first. Some of these only look like references.
  std::vector<InFrame> frames;
  std::vector<RawFrame> methods{1};
};

// `process` gives the registers of the threads that run Java code.
HotSpotRoots read_roots(const Vm& vm, const ProcessView& process, const Checkpoint& checkpoint);

}  // namespace jstk
