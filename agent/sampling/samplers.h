#pragma once

#include "events/source.h"

namespace jstk {

// Each thread samples itself, in the capture signal's handler, whenever it has used an interval of CPU time.
std::shared_ptr<Source> make_cpu_sampler(const Options& options);
// Every thread is sampled at each interval, running or not.
std::shared_ptr<Source> make_wall_sampler();

}  // namespace jstk
