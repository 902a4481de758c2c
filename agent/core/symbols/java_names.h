// Names Java frames from the JVM's memory alone.
#pragma once

#include "core/records/dump.h"
#include "core/vmstructs/vm.h"
#include "core/walk/frame.h"

namespace jstk {

// As Class.getName gives it, from the JVM's internal form.
std::string java_class_name(std::string_view internal_name);

// The class and method are "unknown" if the method has been unloaded since the walk.
Frame name_java_frame(const Vm& vm, const RawFrame& raw);

}  // namespace jstk
