#include "attach/load_agent.h"

#include <fcntl.h>
#include <sys/sendfile.h>
#include <sys/stat.h>

#include <csignal>
#include <filesystem>
#include <random>

#include "attach/attach_listener.h"
#include "core/os/error.h"
#include "core/records/text.h"

namespace jstk {
namespace {

bool is_same_file_inside(const Target& target, const std::string& library) {
  const FileDescriptor its = open_inside(target, library, O_RDONLY | O_NONBLOCK);
  struct stat inside {};
  struct stat outside {};
  return its && fstat(its.get(), &inside) == 0 && stat(library.c_str(), &outside) == 0 &&
         inside.st_dev == outside.st_dev && inside.st_ino == outside.st_ino;
}

// For a JVM that cannot see or read the library. The copy is needed only until it has been loaded.
class TemporaryCopy {
 public:
  TemporaryCopy(const Target& target, const std::string& library)
      : folder_(open_inside(target, "/tmp", O_PATH | O_DIRECTORY)),
        name_("libjstk-" + hex(std::random_device()()) + ".so") {
    const FileDescriptor source(open(library.c_str(), O_RDONLY | O_CLOEXEC));
    const ActingAs user(target);
    const FileDescriptor copy(
        openat(folder_.get(), name_.c_str(), O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0500));
    ssize_t sent = copy ? 1 : -1;
    while (sent > 0) sent = sendfile(copy.get(), source.get(), nullptr, 1U << 30U);
    if (sent == 0) return;
    const std::string cause = errno_text();
    if (copy) unlinkat(folder_.get(), name_.c_str(), 0);
    throw Error("the JVM cannot read " + library + ", and copying it into its /tmp failed: " + cause);
  }
  TemporaryCopy(const TemporaryCopy&) = delete;
  TemporaryCopy& operator=(const TemporaryCopy&) = delete;
  ~TemporaryCopy() { unlinkat(folder_.get(), name_.c_str(), 0); }

  [[nodiscard]] std::string path() const { return "/tmp/" + name_; }

 private:
  FileDescriptor folder_;
  std::string name_;
};

// Ctrl-C takes effect once the files in the JVM's /tmp are gone again.
class InterruptsDeferred {
 public:
  InterruptsDeferred() {
    sigset_t interrupts;
    sigemptyset(&interrupts);
    for (const int signal : {SIGINT, SIGTERM, SIGHUP}) sigaddset(&interrupts, signal);
    pthread_sigmask(SIG_BLOCK, &interrupts, &before_);
  }
  InterruptsDeferred(const InterruptsDeferred&) = delete;
  InterruptsDeferred& operator=(const InterruptsDeferred&) = delete;
  ~InterruptsDeferred() { pthread_sigmask(SIG_SETMASK, &before_, nullptr); }

 private:
  sigset_t before_{};
};

}  // namespace

std::string find_agent_library(const std::string& given) {
  namespace fs = std::filesystem;
  const fs::path folder = fs::read_symlink("/proc/self/exe").parent_path();
  fs::path library = given;
  if (given.empty())
    library = fs::exists(folder / "../lib/libjstk.so") ? folder / "../lib/libjstk.so" : folder / "libjstk.so";
  if (access(library.c_str(), R_OK) != 0)
    throw Error("cannot read " + library.string() + ": " + errno_text() + "; name libjstk.so with --agent");
  if (const std::string kind = foreign_kind_of(library); !kind.empty()) {
    throw Error(library.string() + " is " + kind + "; name a libjstk.so for x86-64 with --agent");
  }
  return fs::canonical(library);
}

void load_agent(Target& target, const std::string& library) {
  // Loading it again would replace the options that it runs with.
  if (target.has_mapped("libjstk.so")) throw Error("libjstk.so is loaded but has no control socket");
  if (geteuid() != 0 && !target.shares_namespace("net"))
    throw Error("the JVM is in another network namespace, which only root may enter");
  check_attachable(target);
  const InterruptsDeferred deferred;
  std::optional<TemporaryCopy> copy;
  if (!is_same_file_inside(target, library)) copy.emplace(target, library);
  const std::string complaint = load_by_attach(target, copy ? copy->path() : library);
  if (!complaint.empty()) {
    throw Error("the JVM cannot load " + library + " (" + complaint +
                "); it needs libunwind and a C library as new as this machine's");
  }
}

}  // namespace jstk
