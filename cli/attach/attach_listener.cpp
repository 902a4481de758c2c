#include "attach/attach_listener.h"

#include <fcntl.h>
#include <linux/openat2.h>
#include <sys/stat.h>
#include <sys/syscall.h>

#include <csignal>
#include <thread>

#include "attach/own_sockets.h"
#include "core/os/error.h"
#include "core/os/socket.h"

namespace jstk {
namespace {

using namespace std::chrono_literals;

constexpr Duration kPatience = 5s;

std::string socket_name(const Target& target) { return ".java_pid" + std::to_string(target.own_pid()); }

// Without a view of its memory, its arguments have to do.
bool is_set(Target& target, const std::string& flag, bool to) {
  if (target.is_readable())
    return target.vm().flags.address_of(flag) != 0 && target.vm().flags.is_on(flag) == to;
  const std::string given = target.process().read("cmdline") + target.process().read("environ");
  return given.find((to ? "-XX:+" : "-XX:-") + flag) != std::string::npos;
}

FileDescriptor connect_to_listener(const Target& target, const FileDescriptor& temp_folder) {
  const ActingAs user(target);
  FileDescriptor socket =
      connect_to("/proc/self/fd/" + std::to_string(temp_folder.get()) + "/" + socket_name(target));
  // A killed JVM leaves its socket behind, and anyone can put one there.
  return socket && peer_of(socket).pid == target.pid ? std::move(socket) : FileDescriptor();
}

// SIGQUIT kills a process that does not handle it, and makes a JVM that will not start a listener print a
// thread dump on its stdout.
void check_safe_to_signal(Target& target) {
  if (!own_sockets_named(target.process(), socket_name(target)).empty()) {
    throw Error("the JVM's attach socket " + socket_name(target) + " has been removed from its /tmp");
  }
  if (is_set(target, "ReduceSignalUsage", true))
    throw Error("the JVM runs with -Xrs and has no attach socket");
  if (!status_has_signal(target.process().read("status"), "SigCgt", SIGQUIT)) {
    throw Error("the JVM does not handle SIGQUIT: it is still starting, or runs with -Xrs");
  }
}

// By descriptor, so that it cannot reach a later process of the same number.
void send_quit(const Target& target) {
  if (target.process().send_signal(SIGQUIT) != 0) throw Error("cannot signal the JVM: " + errno_text());
}

class TriggerFile {
 public:
  TriggerFile(const Target& target, const FileDescriptor& folder)
      : folder_(folder), name_(".attach_pid" + std::to_string(target.own_pid())) {
    const ActingAs user(target);
    unlinkat(folder.get(), name_.c_str(), 0);
    if (!FileDescriptor(openat(folder.get(), name_.c_str(), O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0600))) {
      throw Error("cannot create " + name_ + " in the JVM's /tmp: " + errno_text());
    }
  }
  TriggerFile(const TriggerFile&) = delete;
  TriggerFile& operator=(const TriggerFile&) = delete;
  ~TriggerFile() { unlinkat(folder_.get(), name_.c_str(), 0); }

 private:
  const FileDescriptor& folder_;
  std::string name_;
};

FileDescriptor reach_listener(Target& target) {
  const FileDescriptor temp_folder = open_inside(target, "/tmp", O_PATH | O_DIRECTORY);
  if (!temp_folder) throw Error("the JVM has no /tmp for its attach socket");
  FileDescriptor socket = connect_to_listener(target, temp_folder);
  if (socket) return socket;
  check_safe_to_signal(target);
  const TriggerFile trigger(target, temp_folder);
  send_quit(target);
  for (const auto deadline = Clock::now() + kPatience; !socket && Clock::now() < deadline;) {
    std::this_thread::sleep_for(2ms);
    socket = connect_to_listener(target, temp_folder);
  }
  if (!socket) throw Error("the JVM did not start its attach listener; it may be stuck");
  return socket;
}

}  // namespace

ActingAs::ActingAs(const Target& target) : has_switched_(geteuid() == 0), own_group_(getegid()) {
  if (has_switched_ && (setegid(target.group()) != 0 || seteuid(target.user()) != 0)) {
    throw Error("cannot act as the JVM's user: " + errno_text());
  }
}

ActingAs::~ActingAs() {
  if (has_switched_ && (seteuid(0) != 0 || setegid(own_group_) != 0)) std::abort();
}

FileDescriptor open_inside(const Target& target, const std::string& path, int flags) {
  const FileDescriptor root(open(target.process().path("root").c_str(), O_PATH | O_CLOEXEC));
  const ActingAs user(target);
  open_how how{.flags = static_cast<std::uint64_t>(flags | O_CLOEXEC), .resolve = RESOLVE_IN_ROOT};
  const auto opened = static_cast<int>(syscall(SYS_openat2, root.get(), path.c_str(), &how, sizeof how));
  // Before Linux 5.6, and under some sandboxes.
  const bool is_unknown = opened < 0 && (errno == ENOSYS || errno == EPERM);
  return FileDescriptor(is_unknown ? openat(root.get(), path.c_str() + 1, flags | O_CLOEXEC) : opened);
}

void check_attachable(Target& target) {
  if (target.is_stopped()) throw Error("the process is stopped");
  if (is_set(target, "DisableAttachMechanism", true))
    throw Error("the JVM runs with -XX:+DisableAttachMechanism");
  if (is_set(target, "EnableDynamicAgentLoading", false))
    throw Error("the JVM runs with -XX:-EnableDynamicAgentLoading");
  if (!target.is_readable()) return;
  JvmView& jvm = target.view();
  if (!jvm.safepoints.lagging_for(100ms).empty()) throw Error("the JVM is stuck on its way to a safepoint");
  // The thread that answers SIGQUIT is among the last to start.
  JavaObjects objects(jvm.vm);
  bool has_dispatcher = jvm.vm.flags.is_on("ReduceSignalUsage");
  for (const ThreadRef& thread : list_java_threads(jvm.vm)) {
    ThreadDump described;
    const bool steady = objects.read_steadily([&] {
      if (const Address object = live_thread_object(objects, thread); object != 0)
        describe_thread(objects, object, described);
    });
    if (!steady && objects.heap.is_collecting()) throw Error("the JVM is in a long collection");
    has_dispatcher = has_dispatcher || described.name == "Signal Dispatcher";
    if (has_dispatcher) return;
  }
  throw Error("the JVM is still starting");
}

std::string load_by_attach(Target& target, const std::string& library) {
  using namespace std::string_literals;
  const FileDescriptor socket = reach_listener(target);
  // The protocol's version, the command, and always three arguments.
  send_all(socket, "1\0load\0"s + library + "\0true\0\0"s);
  std::string answer;
  for (const auto deadline = Clock::now() + kPatience;
       answer.size() < 4096 && receive_some(socket, answer, deadline);) {
  }
  if (answer == "0\n0\n" || answer.starts_with("0\nreturn code: 0")) return {};
  answer.erase(0, answer.find('\n') + 1);
  std::replace(answer.begin(), answer.end(), '\n', ' ');
  answer.erase(answer.find_last_not_of(' ') + 1);
  return answer.empty() ? "it gives no reason" : answer;
}

}  // namespace jstk
