// The SIGSEGV and SIGBUS handler behind GuardedMemory.
#pragma once

namespace jstk {

// Call once HotSpot has installed its own handlers, to go in front of them, or before, to be chained by
// them. Later calls do nothing. The caller serialises calls.
void install_fault_guard();

}  // namespace jstk
