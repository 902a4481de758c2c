#include "hotspot/release_facts.h"

#include <algorithm>
#include <array>

namespace jstk {
namespace {

struct Release {
  int number;

  // What it changes, with the change's number in OpenJDK.
  void (*change)(ReleaseFacts&) = [](ReleaseFacts&) {};
};

constexpr std::array kReleases = {
    Release{.number = 9,
            .change =
                [](ReleaseFacts& facts) {
                  facts.frame_has_mirror = true;          // JDK-8154580
                  facts.makes_method_ids_slowly = false;  // JDK-8062116
                  facts.jni_slots = 234;                  // JEP 261
                }},
    Release{.number = 11,
            .change =
                [](ReleaseFacts& facts) {
                  facts.jvmti_slots = 156;              // JEP 331
                  facts.samples_allocations = true;     // JEP 331
                  facts.class_loader_is_handle = true;  // ClassLoaderData::_class_loader
                }},
    Release{.number = 13,
            .change =
                [](ReleaseFacts& facts) {
                  facts.counts_whole_safepoints = false;  // With the class SafepointTracing
                }},
    Release{.number = 14,
            .change =
                [](ReleaseFacts& facts) {
                  facts.remakes_attach_socket = true;  // JDK-8225690
                }},
    Release{.number = 16,
            .change =
                [](ReleaseFacts& facts) {
                  facts.monitor_object_is_handle = true;  // JDK-8247281
                }},
    Release{.number = 17,
            .change =
                [](ReleaseFacts& facts) {
                  facts.suspended_after_lock_name = 16;      // JDK-8257831
                  facts.hastens_allocation_samples = false;  // Measured; perhaps since 12
                }},
    Release{.number = 19,
            .change =
                [](ReleaseFacts& facts) {
                  facts.jni_slots = 235;                 // JEP 425
                  facts.has_virtual_threads = true;      // JEP 425
                  facts.is_slowed_by_any_jvmti = true;   // JEP 425
                  facts.suspended_after_lock_name = 17;  // JDK-8283044
                }},
    Release{.number = 20,
            .change =
                [](ReleaseFacts& facts) {
                  facts.compressed_excess = 1;            // JDK-8292758
                  facts.forgets_redefinitions = false;    // JDK-7124710
                  facts.keeps_sender_sp_in_calls = true;  // JDK-8288971
                  facts.has_thread_suspend = false;       // JDK-8249627
                }},
    Release{.number = 23,
            .change =
                [](ReleaseFacts& facts) {
                  facts.arrays_start_at_word = false;      // JDK-8139457
                  facts.always_knows_dependencies = true;  // JDK-8324241
                }},
    Release{.number = 24,
            .change =
                [](ReleaseFacts& facts) {
                  facts.jni_slots = 236;             // JDK-8328877
                  facts.hides_yield_frames = true;   // JDK-8341273
                  facts.hides_waiting_mount = true;  // JDK-8341273
                }},
    Release{.number = 25,
            .change =
                [](ReleaseFacts& facts) {
                  facts.defers_allocation_samples = false;  // JDK-8356372
                }},
    Release{.number = 27},
};

}  // namespace

ReleaseFacts facts_of(int release) {
  ReleaseFacts facts;
  for (const Release& row : kReleases) {
    if (row.number <= release) row.change(facts);
  }
  return facts;
}

// No build of the others is to be had.
bool is_tested(int release) {
  constexpr std::array kUntested = {12, 13, 14, 15, 16, 18, 19};
  return release <= newest_known_release() &&
         std::find(kUntested.begin(), kUntested.end(), release) == kUntested.end();
}

int newest_known_release() { return kReleases.back().number; }

int newest_class_file_version() { return kReleases.back().number + 44; }

}  // namespace jstk
