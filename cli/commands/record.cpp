#include <fcntl.h>
#include <poll.h>
#include <sys/signalfd.h>
#include <sys/stat.h>
#include <sys/wait.h>

#include <csignal>

#include "attach/agent_client.h"
#include "attach/load_agent.h"
#include "commands/commands.h"
#include "commands/destination.h"
#include "core/os/blocked_signals.h"
#include "core/os/error.h"
#include "core/os/socket.h"
#include "core/records/control.h"
#include "core/records/options.h"
#include "core/records/text.h"

namespace jstk {
namespace {

using namespace std::chrono_literals;

// The defaults that suit what the user is after. The user's own options come later, and so win.
std::string with_defaults(const RecordCommand& command) {
  const Options given = parse_options(command.options);
  const std::string format = Destination::report_format(command.output, given);
  std::string defaults;
  if (!format.empty()) defaults = given.wall ? "dump=off," : "dump=off,cpu,";
  if (format.empty() ? command.output.empty() && given.traces() : format != "perfetto")
    defaults += "dump=off,events=none,";
  // The agent then says what each pattern has matched.
  if (given.traces() && !command.launch.empty()) defaults += "log=info,";
  return defaults + command.options;
}

FileDescriptor catch_signals(std::initializer_list<int> signals) {
  const sigset_t set = set_of(signals);
  sigprocmask(SIG_BLOCK, &set, nullptr);
  return FileDescriptor(signalfd(-1, &set, SFD_CLOEXEC));
}

// Until the stream or its `stats` ends. The first signal calls `on_signal`, which should bring that about.
void follow(const FileDescriptor& stream, std::string received, Destination& destination,
            const FileDescriptor& signals, const std::function<void()>& on_signal) {
  std::array<pollfd, 2> sources = {pollfd{stream.get(), POLLIN, 0}, pollfd{signals.get(), POLLIN, 0}};
  int patience_ms = -1;
  for (destination.take_lines(received); !destination.has_ended(); destination.take_lines(received)) {
    if (poll(sources.data(), sources.size(), patience_ms) == 0) return;
    if (sources[1].revents != 0) {
      sources[1].fd = -1;
      patience_ms = 6000;
      on_signal();
    }
    if (sources[0].revents != 0 && !receive_some(stream, received, Clock::now() + 1s)) return;
  }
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
  Destination destination(path, options);
  const FileDescriptor signals = catch_signals({SIGINT, SIGTERM, SIGHUP});
  if (isatty(STDERR_FILENO) != 0)
    tell_user("recording process " + std::to_string(target->pid) + "; Ctrl-C ends it");
  follow(reply.socket, std::move(reply.received), destination, signals,
         [&] { shutdown(reply.socket.get(), SHUT_WR); });
  return destination.finish();
}

[[noreturn]] void become_jvm(std::vector<std::string> words, const std::string& agent_option) {
  words.insert(words.begin() + 1, agent_option);
  std::vector<char*> arguments(words.size() + 1);
  std::transform(words.begin(), words.end(), arguments.begin(),
                 [](std::string& word) { return word.data(); });
  const sigset_t none = set_of({});
  sigprocmask(SIG_SETMASK, &none, nullptr);
  static_cast<void>(std::signal(SIGPIPE, SIG_DFL));
  execvp(arguments[0], arguments.data());
  tell_user("cannot run " + words[0] + ": " + errno_text() + "; give the path of java");
  _exit(127);
}

// The agent writes the file itself, so the recording goes on if this command dies.
bool record_launch(const RecordCommand& command) {
  const std::string library = find_agent_library(command.agent_library);
  if (library.find('=') != std::string::npos)
    throw Error("the JVM cannot load " + library + "; move it to a path without '='");
  const bool is_live =
      command.output.empty() || command.output == "-" || !format_of_file(command.output).empty();
  if (is_live) Output{command.output};
  std::array<int, 2> ends = {-1, -1};
  if (is_live && pipe2(ends.data(), O_CLOEXEC) != 0) throw Error("cannot make a pipe: " + errno_text());
  const FileDescriptor stream(ends[0]);
  const std::int64_t start_time_us = unix_time_us();
  // Ctrl-C reaches the JVM too, and its exit ends the recording.
  catch_signals({SIGINT});
  // Ctrl-Z is no exit.
  struct sigaction only_exits {};
  only_exits.sa_flags = SA_NOCLDSTOP;
  sigaction(SIGCHLD, &only_exits, nullptr);
  const FileDescriptor child_exit = catch_signals({SIGCHLD});
  const pid_t child = fork();
  if (child < 0) throw Error("cannot start the JVM: " + errno_text());
  const std::string path = expand_file_name(command.output, child == 0 ? getpid() : child, start_time_us);
  if (child == 0) {
    const std::string file =
        is_live ? "/dev/fd/" + std::to_string(dup(ends[1])) : join(split(path, '%'), "%%");
    // What the application prints must not come between the records.
    if (command.output == "-") dup2(STDERR_FILENO, STDOUT_FILENO);
    become_jvm(command.launch, "-agentpath:" + library + "=file=" + file + "," + command.options);
  }
  close(ends[1]);
  std::optional<Destination> destination;
  if (is_live)
    follow(stream, "", destination.emplace(path, parse_options("file=-," + command.options)), child_exit,
           [] {});
  // The report is due now, though the JVM may run on for days.
  bool is_complete = false;
  try {
    is_complete = !destination || destination->finish();
  } catch (const Error& error) {
    tell_user(error.what());
  }
  int status = 0;
  waitpid(child, &status, 0);
  if (status != 0) {
    tell_user(WIFEXITED(status) ? "the JVM exited with status " + std::to_string(WEXITSTATUS(status))
                                : "the JVM was killed by signal " + std::to_string(WTERMSIG(status)));
  }
  struct stat written {};
  const bool is_file = !is_live && stat(path.c_str(), &written) == 0 && S_ISREG(written.st_mode);
  return is_complete && (!is_file || Destination::is_complete_file(path)) && status == 0;
}

}  // namespace

bool run(const RecordCommand& given) {
  RecordCommand command = given;
  command.options = with_defaults(given);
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
