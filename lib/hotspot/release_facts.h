// What differs between JDK releases and cannot be asked of the running JVM. Everything else is found by its
// presence in HotSpot's tables.
#pragma once

#include <cstddef>
#include <cstdint>
#include <vector>

namespace jstk {

// The values here are those of JDK 8.
struct ReleaseFacts {
  // An interpreter frame has a slot for its method's class.
  bool frame_has_mirror = false;
  // On AArch64, a method's entry gets its caller's stack pointer in a register that calls preserve.
  bool keeps_sender_sp_in_calls = false;
  // What is added to every byte of a compressed integer.
  std::uint32_t compressed_excess = 0;
  bool monitor_object_is_handle = false;
  bool class_loader_is_handle = false;
  // The elements of every array start at a whole word.
  bool arrays_start_at_word = true;
  // The entries of the two function tables, the reserved ones included.
  std::size_t jni_slots = 233;
  std::size_t jvmti_slots = 155;
  bool samples_allocations = false;
  // Its sampler misses objects outside a thread's buffer, and takes the first in the next buffer instead.
  bool defers_allocation_samples = true;
  // Its sampler shortens the way to the next sample by the rest of the sampled object.
  bool hastens_allocation_samples = true;
  // The counter sun.rt.safepointTime includes the time to reach them.
  bool counts_whole_safepoints = true;
  // Each jmethodID takes longer than the one before.
  bool makes_method_ids_slowly = true;
  bool has_virtual_threads = false;
  // The mere existence of an environment slows the mounting of virtual threads, for good.
  bool is_slowed_by_any_jvmti = false;
  // JVMTI leaves Continuation.yield out of the stack of an unmounted virtual thread.
  bool hides_yield_frames = false;
  // It leaves the method in which a carrier waits to mount a suspended thread out of that carrier's stack.
  bool hides_waiting_mount = false;
  // Retransforming a class goes back to its file from before a redefinition.
  bool forgets_redefinitions = true;
  // Otherwise it notes which code depends on which class only if an agent was there at launch.
  bool always_knows_dependencies = false;
  // How far a JavaThread's flag for suspension lies behind the name of its handshake lock, if it is there.
  int suspended_after_lock_name = 0;
  // Java code can suspend a thread without JVMTI.
  bool has_thread_suspend = true;
  // It makes its attach socket anew if that was removed.
  bool remakes_attach_socket = false;
};

ReleaseFacts facts_of(int release);
inline constexpr int kOldestRelease = 8;
// Whether the tests have passed on a build of it.
bool is_tested(int release);
int newest_known_release();
// The major version of the newest class files whose format has been checked against the rewriter.
int newest_class_file_version();

}  // namespace jstk
