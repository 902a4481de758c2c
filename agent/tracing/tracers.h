#pragma once

#include "events/source.h"

namespace jstk {

// Each of these serves one recording at a time.

// Rewrites the methods that `trace` names, in classes that are loaded and in those that follow.
std::shared_ptr<Source> make_method_tracer();
// Puts wrappers in the JNI function table.
std::shared_ptr<Source> make_jni_tracer();

// Names that were never called get a summary only if there are no more than this many in all.
inline constexpr std::size_t kFewTracedNames = 20;

}  // namespace jstk
