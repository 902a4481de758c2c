// The SIGSEGV and SIGBUS handler behind DirectMemory.
#pragma once

namespace jstk {

// Goes in front of HotSpot's handlers, and passes on every fault but our own. Later calls do nothing. The
// caller serialises calls.
void install_fault_guard();

}  // namespace jstk
