#include <fcntl.h>
#include <poll.h>
#include <sys/signalfd.h>
#include <sys/stat.h>
#include <sys/wait.h>

#include <csignal>
#include <fstream>

#include "attach/agent_client.h"
#include "attach/load_agent.h"
#include "commands/commands.h"
#include "core/os/error.h"
#include "core/os/socket.h"
#include "core/records/control.h"
#include "core/records/options.h"
#include "core/records/text.h"
#include "output/record_file.h"

namespace jstk {
namespace {

using namespace std::chrono_literals;

// Takes the agent's stream of lines to the file, or to the screen.
class Destination {
 public:
  Destination(const std::string& path, std::uint64_t max_size)
      : printer_(out_, {.json = path == "-"}), max_size_(max_size) {
    if (!path.empty() && path != "-") file_.emplace(path);
  }

  void take_lines(std::string& received) {
    // Only the new bytes can hold a line's end, and a dump may be many megabytes.
    if (received.find('\n', std::exchange(searched_, received.size())) == std::string::npos) return;
    std::vector<std::string> lines = split(received, '\n');
    received = std::move(lines.back());
    searched_ = received.size();
    lines.pop_back();
    for (const std::string& line : lines) take(line);
    out_.flush();
  }

  std::optional<std::uint64_t> dropped;

 private:
  void take(const std::string& line) {
    if (header_.empty()) header_ = line;
    dropped = dropped_records_in(line);
    if (!file_) {
      printer_.print(line);
      return;
    }
    if (!dropped) file_->make_room(line.size(), max_size_, header_);
    file_->append({&line, 1});
  }

  Output out_;
  RecordPrinter printer_;
  std::optional<RecordFile> file_;
  std::uint64_t max_size_;
  std::string header_;
  std::size_t searched_ = 0;
};

FileDescriptor catch_signals(std::initializer_list<int> signals) {
  sigset_t set;
  sigemptyset(&set);
  for (const int signal : signals) sigaddset(&set, signal);
  sigprocmask(SIG_BLOCK, &set, nullptr);
  return FileDescriptor(signalfd(-1, &set, SFD_CLOEXEC));
}

// Until the stream or its `stats` ends. The first signal calls `on_signal`, which should bring that about.
void follow(const FileDescriptor& stream, std::string received, Destination& destination,
            const FileDescriptor& signals, const std::function<void()>& on_signal) {
  std::array<pollfd, 2> sources = {pollfd{stream.get(), POLLIN, 0}, pollfd{signals.get(), POLLIN, 0}};
  int patience_ms = -1;
  for (destination.take_lines(received); !destination.dropped; destination.take_lines(received)) {
    if (poll(sources.data(), sources.size(), patience_ms) == 0) return;
    if (sources[1].revents != 0) {
      sources[1].fd = -1;
      patience_ms = 6000;
      on_signal();
    }
    if (sources[0].revents != 0 && !receive_some(stream, received, Clock::now() + 1s)) return;
  }
}

bool is_complete(std::optional<std::uint64_t> dropped) {
  if (!dropped) tell_user("the recording broke off before its end; what came until then is kept");
  if (dropped > 0U)
    tell_user(std::to_string(*dropped) + " records were dropped; record fewer events, or to a faster disk");
  return dropped == 0U;
}

bool record_running(const RecordCommand& command) {
  const auto target = Target::named(command.target);
  const std::string path = expand_file_name(command.output, target->pid, unix_time_us());
  // A bad path should fail before the JVM is touched, and a refusal should leave an earlier file as it is.
  if (!path.empty() && access(path.c_str(), F_OK) != 0) Output{path};
  try {
    if (!has_agent(*target)) load_agent(*target, find_agent_library(command.agent_library));
  } catch (const Error& error) {
    throw Error(std::string("cannot load the agent: ") + error.what() +
                "; start the JVM with -agentpath, or use 'jstk dump'");
  }
  const Options options = parse_options(command.options);
  AgentReply reply = ask_agent(*target, kRecordRequest, command.options);
  Destination destination(path, options.max_file_size);
  const FileDescriptor signals = catch_signals({SIGINT, SIGTERM, SIGHUP});
  if (isatty(STDERR_FILENO) != 0)
    tell_user("recording process " + std::to_string(target->pid) + "; Ctrl-C ends it");
  follow(reply.socket, std::move(reply.received), destination, signals,
         [&] { shutdown(reply.socket.get(), SHUT_WR); });
  return is_complete(destination.dropped);
}

[[noreturn]] void become_jvm(std::vector<std::string> words, const std::string& agent_option) {
  words.insert(words.begin() + 1, agent_option);
  std::vector<char*> arguments(words.size() + 1);
  std::transform(words.begin(), words.end(), arguments.begin(),
                 [](std::string& word) { return word.data(); });
  sigset_t none;
  sigemptyset(&none);
  sigprocmask(SIG_SETMASK, &none, nullptr);
  static_cast<void>(std::signal(SIGPIPE, SIG_DFL));
  execvp(arguments[0], arguments.data());
  tell_user("cannot run " + words[0] + ": " + errno_text() + "; give the path of java");
  _exit(127);
}

std::optional<std::uint64_t> dropped_records_in_file(const std::string& path) {
  std::ifstream file(path, std::ios::ate);
  file.seekg(std::max<std::streamoff>(0, file.tellg() - std::streamoff{8192}));
  std::optional<std::uint64_t> dropped;
  for (std::string line; std::getline(file, line);)
    dropped = line == "]" ? dropped : dropped_records_in(line);
  return dropped;
}

// The agent writes the file itself, so the recording goes on if this command dies.
bool record_launch(const RecordCommand& command) {
  const std::string library = find_agent_library(command.agent_library);
  if (library.find('=') != std::string::npos)
    throw Error("the JVM cannot load " + library + "; move it to a path without '='");
  const bool is_live = command.output.empty() || command.output == "-";
  std::array<int, 2> ends = {-1, -1};
  if (is_live && pipe2(ends.data(), O_CLOEXEC) != 0) throw Error("cannot make a pipe: " + errno_text());
  const FileDescriptor stream(ends[0]);
  const std::int64_t start_time_us = unix_time_us();
  // Ctrl-C reaches the JVM too, and its exit ends the recording.
  catch_signals({SIGINT});
  const FileDescriptor child_exit = catch_signals({SIGCHLD});
  const pid_t child = fork();
  if (child < 0) throw Error("cannot start the JVM: " + errno_text());
  const std::string path = expand_file_name(command.output, child == 0 ? getpid() : child, start_time_us);
  if (child == 0) {
    const std::string file =
        is_live ? "/dev/fd/" + std::to_string(dup(ends[1])) : join(split(path, '%'), "%%");
    become_jvm(command.launch, "-agentpath:" + library + "=file=" + file + "," + command.options);
  }
  close(ends[1]);
  Destination screen(command.output == "-" ? "-" : "", 0);
  if (is_live) follow(stream, "", screen, child_exit, [] {});
  int status = 0;
  waitpid(child, &status, 0);
  if (status != 0) {
    tell_user(WIFEXITED(status) ? "the JVM exited with status " + std::to_string(WEXITSTATUS(status))
                                : "the JVM was killed by signal " + std::to_string(WTERMSIG(status)));
  }
  struct stat written {};
  const bool is_file = !is_live && stat(path.c_str(), &written) == 0 && S_ISREG(written.st_mode);
  return status == 0 &&
         (is_live ? is_complete(screen.dropped) : !is_file || is_complete(dropped_records_in_file(path)));
}

}  // namespace

bool run(const RecordCommand& command) {
  if (command.launch.empty()) return record_running(command);
  if (command.launch[0] != "java" && !command.launch[0].ends_with("/java")) {
    throw UsageError(
        "the command after -- must be java; for another launcher, put -agentpath in JAVA_TOOL_OPTIONS");
  }
  if (command.output.find(',') != std::string::npos)
    throw UsageError("the agent cannot take a file name with a comma; choose another");
  return record_launch(command);
}

}  // namespace jstk
