// Which frames matter to someone who is looking for their own code.
#pragma once

#include <span>
#include <vector>

#include "model/dump.h"

namespace jstk {

FrameRole role_of(const Frame& frame);
// Makes these packages and classes the application, and no others. Without any, it changes nothing.
void choose_application(Frame& frame, const std::vector<std::string>& packages);
// Native code and stubs of the JVM, the JDK's basic libraries and the C library.
bool is_plumbing(const Frame& frame);

// Positions in the thread's frames, innermost first: those of the application, or failing that of its
// frameworks, or failing that any Java frames.
std::vector<std::size_t> telling_frames(const Dump& dump, const ThreadDump& thread);

// For each of the thread's frames, whether text leaves it out by default.
std::vector<bool> folded_frames(const Dump& dump, const ThreadDump& thread);

bool has_method(const Dump& dump, const ThreadDump& thread, std::string_view class_name,
                std::string_view method);

inline constexpr const char* kCollectorPlace = "[garbage collector]";

// "[JIT compiler]" or "[garbage collector]", if this function shows that a thread works for it. Otherwise
// null.
const char* part_of_jvm(std::string_view function);
// Plumbing in which a thread sleeps.
bool is_native_sleep(const Frame& frame);

// The stub by which java.lang.foreign calls a native function.
bool is_downcall(const Frame& frame);

}  // namespace jstk
