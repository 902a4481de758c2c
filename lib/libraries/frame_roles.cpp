#include "libraries/frame_roles.h"

#include <algorithm>

#include "libraries/libraries.h"
#include "libraries/verbs.h"

namespace jstk {
namespace {

bool starts_with_any(std::string_view name, std::initializer_list<std::string_view> prefixes) {
  return std::any_of(prefixes.begin(), prefixes.end(),
                     [name](std::string_view prefix) { return name.starts_with(prefix); });
}

}  // namespace

FrameRole role_of(const Frame& frame) {
  if (is_plumbing(frame)) return FrameRole::Plumbing;
  if (frame.kind == Frame::Kind::Gap) return FrameRole::None;
  if (frame.kind == Frame::Kind::Native)
    return frame.library == kKernelLibrary ? FrameRole::Kernel : FrameRole::Native;
  // The classes behind lambdas have no source.
  if (frame.class_name.find("$$Lambda") != std::string::npos) return FrameRole::None;
  if (frame.origin == Frame::Origin::Application) return FrameRole::Application;
  if (is_of_jdk(frame.class_name)) return FrameRole::Jdk;
  if (is_of_known_library(frame.class_name)) return FrameRole::Framework;
  return frame.origin == Frame::Origin::Library ? FrameRole::Dependency : FrameRole::Application;
}

void choose_application(Frame& frame, const std::vector<std::string>& packages) {
  if (packages.empty() || frame.kind != Frame::Kind::Java) return;
  const bool is_chosen = std::ranges::any_of(packages, [&](const std::string& package) {
    const std::string_view name = frame.class_name;
    return name.starts_with(package) &&
           (name.size() == package.size() || name[package.size()] == '.' || name[package.size()] == '$');
  });
  frame.origin = is_chosen ? Frame::Origin::Application : Frame::Origin::Library;
}

bool is_plumbing(const Frame& frame) {
  if (frame.kind != Frame::Kind::Native) return frame.kind == Frame::Kind::Stub;
  return frame.library == "java" ||
         starts_with_any(frame.library,
                         {"libjvm.so", "libjava.so", "libjli.so", "libnio.so", "libnet.so", "libjstk.so",
                          "libc.so", "libc-", "libpthread", "libdl", "ld-", "[vdso]"});
}

// Without its debug symbols, the C library's own functions have no names, so their callers count too.
bool is_native_sleep(const Frame& frame) {
  constexpr std::array kParts = {"futex",
                                 "pthread_cond_",
                                 "sem_wait",
                                 "sem_timedwait",
                                 "nanosleep",
                                 "pthread_join",
                                 "pthread_clockjoin",
                                 "accept",
                                 "poll",
                                 "Semaphore::wait",
                                 "PlatformMonitor::wait",
                                 "PlatformEvent::park",
                                 "CallJavaMainInNewThread"};
  return is_plumbing(frame) && std::any_of(kParts.begin(), kParts.end(), [&](const char* part) {
           return frame.name.find(part) != std::string::npos;
         });
}

const char* part_of_jvm(std::string_view function) {
  if (function.starts_with("CompileBroker::")) return "[JIT compiler]";
  const bool collects = starts_with_any(
      function, {"ConcurrentGCThread::", "GCTaskThread::", "GangWorker::", "WorkerThread::", "VM_G1",
                 "VM_GenCollect", "VM_ParallelGC", "VM_Parallel", "VM_Serial", "VM_Z", "VM_X",
                 "VM_Shenandoah", "VM_CGC", "ConcurrentG1", "ConcurrentMarkThread::"});
  return collects ? kCollectorPlace : nullptr;
}

bool is_downcall(const Frame& frame) {
  return frame.kind == Frame::Kind::Stub && frame.name.starts_with("nep_invoker");
}

std::vector<std::size_t> telling_frames(const Dump& dump, const ThreadDump& thread) {
  std::vector<std::size_t> found;
  FrameRole best = FrameRole::Jdk;
  for (std::size_t i = 0; i < thread.frames.size(); ++i) {
    FrameRole role = role_of(dump.frames[thread.frames[i]]);
    if (role == FrameRole::Native) role = FrameRole::Application;
    if (role < best) found.clear();
    best = std::min(best, role);
    if (role == best) found.push_back(i);
  }
  // A helper that only sleeps says nothing of the place.
  if (found.size() > 1 && best < FrameRole::Jdk &&
      starts_with_word(dump.frames[thread.frames[found[0]]].name, "sleep nap pause snooze"))
    found.erase(found.begin());
  return found;
}

// Of each run of native frames, this keeps the application's and what they call. The innermost run is also
// kept while it does something other than one of the usual waits.
std::vector<bool> folded_frames(const Dump& dump, const ThreadDump& thread) {
  const auto frame_at = [&](std::size_t i) -> const Frame& { return dump.frames[thread.frames[i]]; };
  std::size_t first_java = 0;
  bool is_in_jvm = false;
  for (; first_java < thread.frames.size() && frame_at(first_java).kind != Frame::Kind::Java; ++first_java)
    is_in_jvm = is_in_jvm || frame_at(first_java).library == "libjvm.so";
  // Java calls it runnable, but it sleeps inside the JVM, as for the GC locker. Two threads of the JDK idle
  // so.
  const bool is_held_by_jvm =
      is_in_jvm && !thread.wait && first_java < thread.frames.size() &&
      method_role(frame_at(first_java).class_name, frame_at(first_java).name) != MethodRole::AwaitsWork;
  const bool is_unusual = !thread.fatal_signal.empty() ||
                          (thread.wait && thread.wait->kind == Wait::Kind::Mutex) ||
                          (thread.state == "RUNNABLE" && (thread.system_call.empty() || is_held_by_jvm));
  std::vector<bool> folded(thread.frames.size());
  bool is_called_by_application = false;
  for (std::size_t i = thread.frames.size(); i-- > 0;) {
    const Frame& frame = frame_at(i);
    if (!is_plumbing(frame)) {
      is_called_by_application = frame.kind == Frame::Kind::Native;
      continue;
    }
    const bool leads_to_java =
        i > first_java && (frame.kind == Frame::Kind::Stub || frame.library == "libjvm.so");
    folded[i] = leads_to_java || !(is_called_by_application || (is_unusual && i < first_java));
    is_called_by_application = is_called_by_application || is_downcall(frame);
  }
  return folded;
}

bool has_method(const Dump& dump, const ThreadDump& thread, std::string_view class_name,
                std::string_view method) {
  return std::any_of(thread.frames.begin(), thread.frames.end(), [&](std::uint32_t index) {
    return dump.frames[index].name == method && dump.frames[index].class_name == class_name;
  });
}

}  // namespace jstk
