#include "app/control_server.h"

#include <fcntl.h>
#include <poll.h>
#include <sys/random.h>

#include <thread>

#include "core/os/error.h"
#include "core/os/socket.h"
#include "core/records/control.h"
#include "core/records/text.h"
#include "output/agent_thread.h"
#include "output/log.h"

namespace jstk {
namespace {

constexpr long kMaxClients = 8;

void accept_request(const FileDescriptor& client) { send_all(client, std::string(kAccepted) + "\n"); }

// The recording lasts until the command hangs up or dies, or until it ends by itself and closes the socket.
void stream_recording(ControlHost& host, const FileDescriptor& client, const Options& options) {
  accept_request(client);
  // A command that stops reading must not keep the writer thread for ever.
  const timeval patience{30, 0};
  setsockopt(client.get(), SOL_SOCKET, SO_SNDTIMEO, &patience, sizeof patience);
  const std::shared_ptr<Recording> recording = host.record_for_command(
      options, RecordWriter::start(RecordFile(FileDescriptor(fcntl(client.get(), F_DUPFD_CLOEXEC, 0)))));
  for (pollfd hang_up{client.get(), POLLRDHUP, 0}; recording->is_active() && poll(&hang_up, 1, 50) <= 0;) {
  }
  recording->stop();
}

void serve(ControlHost& host, const FileDescriptor& client) {
  std::string received;
  const std::string request =
      receive_line(client, received, Clock::now() + std::chrono::seconds(2), kMaxRequestSize).value_or("");
  const std::string command = request.substr(0, request.find(' '));
  if (command != kDumpRequest && command != kRecordRequest) {
    throw Error("the agent in this JVM is jstk " JSTK_VERSION
                ", which does not know this request; use its own command");
  }
  const Options options = parse_options(request.substr(std::min(command.size() + 1, request.size())));
  if (command == kRecordRequest) return stream_recording(host, client, options);
  const std::string dump = pack_dump(host.dump_for_command(options));
  accept_request(client);
  send_all(client, dump);
}

void refuse(const FileDescriptor& client, const std::string& reason) {
  log(LogLevel::Debug, "refused a command: " + reason);
  const std::string line = reason + "\n";
  send(client.get(), line.data(), line.size(), MSG_NOSIGNAL | MSG_DONTWAIT);
}

// Each client's thread holds the listener, so that counts them.
void admit(ControlHost& host, const std::shared_ptr<FileDescriptor>& listener,
           const std::shared_ptr<FileDescriptor>& client) {
  const uid_t user = peer_of(*client).uid;
  if (user != geteuid() && user != 0)
    return refuse(*client, "no permission: run jstk as the JVM's user or as root");
  if (listener.use_count() > kMaxClients)
    return refuse(*client, "the agent is serving too many commands; end some of them");
  start_agent_thread("command", [&host, listener, client] {
    try {
      serve(host, *client);
    } catch (const std::exception& error) {
      refuse(*client, error.what());
    }
    // A child that the application has forked may hold the socket too.
    shutdown(client->get(), SHUT_RDWR);
  });
}

}  // namespace

void start_control_server(ControlHost& host) {
  std::uint64_t random = unix_time_us();
  [[maybe_unused]] const ssize_t filled = getrandom(&random, sizeof random, GRND_NONBLOCK);
  auto listener = std::make_shared<FileDescriptor>(listen_at(control_socket_prefix(getpid()) + hex(random)));
  if (!*listener)
    throw Error("cannot open the control socket: " + errno_text() + "; jstk dump will read from outside");
  start_agent_thread("control", [&host, listener = std::move(listener)] {
    for (;;) {
      const auto client =
          std::make_shared<FileDescriptor>(accept4(listener->get(), nullptr, nullptr, SOCK_CLOEXEC));
      if (*client) {
        run_logged([&] { admit(host, listener, client); });
      } else if (errno == EBADF || errno == ENOTSOCK || errno == EINVAL) {
        throw Error("the application has closed the control socket; jstk dump will read from outside");
      } else {
        std::this_thread::sleep_for(std::chrono::milliseconds(100));
      }
    }
  });
}

}  // namespace jstk
