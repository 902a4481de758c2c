// From options to the features that they ask for.
#pragma once

#include "features/recording.h"
#include "perf/perf_names.h"

namespace jstk {

Recording::Sources make_sources(const Options& options);
// HotSpot grants some capabilities later only if they were taken at launch.
void reserve_capabilities(jvmtiEnv* jvmti, const Options& options);

// perf's files are the whole process's, so they are kept up for as long as anyone wants them.
class PerfFiles {
 public:
  static bool are_wanted_by(const Options& options) {
    return options.perf_map || !options.jitdump_folder.empty();
  }

  // On an attached thread, and on one at a time.
  void update(JavaVM* vm, const Options& own, const std::vector<std::shared_ptr<Recording>>& recordings);
  // At exit, on any thread.
  void finish();

 private:
  std::mutex mutex_;
  std::shared_ptr<PerfNames> map_;
  std::shared_ptr<PerfNames> dump_;
};

}  // namespace jstk
