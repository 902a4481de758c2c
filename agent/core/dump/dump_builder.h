// Takes a dump of all threads. It makes no call into the JVM, so it works while the JVM is stuck.
#pragma once

#include "core/dump/jvm_view.h"
#include "core/dump/stack_source.h"
#include "core/records/options.h"

namespace jstk {

// The kernel's names of the agent's own threads start with this, and dumps leave them out.
inline constexpr std::string_view kOwnThreadPrefix = "jstk-";

// Only a dump for this reason, which the command asks for, lists unmounted virtual threads.
inline constexpr std::string_view kCommandReason = "command";

Dump take_dump(JvmView& jvm, StackSource& stacks, const Options& options, std::string_view reason);

}  // namespace jstk
