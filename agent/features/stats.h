// The part of a `stats` record that counts from the agent's start.
#pragma once

#include "core/records/records.h"
#include "features/stack_api.h"

namespace jstk {

StatsRecord stats_of(const CaptureCounters& capture, const ApiCounters& api);

}  // namespace jstk
