#include "attach/agent_client.h"

#include <fcntl.h>
#include <sched.h>

#include <future>

#include "attach/own_sockets.h"
#include "core/os/error.h"
#include "core/os/socket.h"
#include "core/records/control.h"

namespace jstk {
namespace {

using namespace std::chrono_literals;

// Containers that share a network may each have a process of the same number.
std::vector<std::string> own_socket_names(const Target& target) {
  return own_sockets_named(target.process(), control_socket_prefix(target.own_pid()));
}

FileDescriptor connect_inside(const Target& target) {
  if (!target.shares_namespace("net")) {
    const FileDescriptor network(open(target.process().path("ns/net").c_str(), O_RDONLY | O_CLOEXEC));
    if (setns(network.get(), CLONE_NEWNET) != 0)
      throw Error("the JVM is in another network namespace, which only root may enter");
  }
  for (const std::string& name : own_socket_names(target)) {
    FileDescriptor socket = connect_to(name);
    if (socket && peer_of(socket).pid == target.pid) return socket;
  }
  throw Error("the agent's control socket does not answer");
}

}  // namespace

bool has_agent(const Target& target) { return !own_socket_names(target).empty(); }

AgentReply ask_agent(const Target& target, std::string_view request, const std::string& options) {
  if (target.is_stopped()) throw Error("the process is stopped; send it SIGCONT");
  // A namespace is entered by one thread, and for good.
  AgentReply reply{std::async(std::launch::async, connect_inside, std::cref(target)).get(), {}};
  try {
    send_all(reply.socket, std::string(request) + " " + options + "\n");
  } catch (const Error&) {
    // A refusal may come before the request is read.
  }
  const auto answer = receive_line(reply.socket, reply.received, Clock::now() + 60s, kMaxRequestSize);
  if (answer != kAccepted) throw Error(answer.value_or("the agent hung up; the JVM may have exited"));
  return reply;
}

Dump dump_by_agent(const Target& target, const std::string& options) {
  constexpr std::size_t kMaxDumpSize = std::size_t{4} << 30U;
  AgentReply reply = ask_agent(target, kDumpRequest, options);
  const Clock::time_point deadline = Clock::now() + 60s;
  while (reply.received.size() < kMaxDumpSize && receive_some(reply.socket, reply.received, deadline)) {
  }
  return unpack_dump(reply.received);
}

}  // namespace jstk
