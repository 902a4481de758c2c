// A short recording that a command makes for itself, and keeps nowhere.
#pragma once

#include "attach/target.h"
#include "report/profile_set.h"

namespace jstk {

// `options` are the agent's, with a duration. These throw why the agent cannot record; the JVM is unharmed
// either way.
void prepare_to_record(Target& target, const std::string& options, const std::string& agent_library);
void record_into(ProfileSet& records, Target& target, const std::string& options,
                 const std::string& agent_library);

}  // namespace jstk
