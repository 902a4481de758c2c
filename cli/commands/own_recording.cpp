#include "commands/own_recording.h"

#include <poll.h>
#include <unistd.h>

#include "attach/agent_client.h"
#include "attach/headroom.h"
#include "attach/load_agent.h"
#include "base/error.h"
#include "formats/read/record_splitter.h"
#include "formats/write/control.h"

namespace jstk {

void prepare_to_record(Target& target, const std::string& options, const std::string& agent_library) {
  using namespace std::chrono_literals;
  const Options parsed = parse_options(options);
  if (target.is_stopped()) throw Error("the process is stopped");
  if (!has_agent(target)) {
    load_agent(target, find_agent_library(agent_library), need_to_record(parsed, true), 0s);
  } else if (const std::string shortage = find_shortage(target, need_to_record(parsed, false));
             !shortage.empty()) {
    throw Error(shortage);
  }
}

void record_into(ProfileSet& records, Target& target, const std::string& options,
                 const std::string& agent_library) {
  using namespace std::chrono_literals;
  prepare_to_record(target, options, agent_library);
  const AgentReply reply = ask_agent(target, kRecordRequest, options, 2s);
  bool has_ended = false;
  RecordSplitter splitter([&](Fields record) {
    deliver_record(record, records);
    has_ended = has_ended || record.text("type") == "stats";
  });
  records.begin_file();
  splitter.feed(reply.received);
  const Clock::time_point deadline = Clock::now() + parse_options(options).duration.value_or(0s) + 10s;
  std::vector<char> bytes(1U << 16U);
  while (!has_ended && Clock::now() < deadline) {
    if (pollfd wanted{reply.socket.get(), POLLIN, 0}; poll(&wanted, 1, 200) <= 0) continue;
    const ssize_t count = read(reply.socket.get(), bytes.data(), bytes.size());
    if (count <= 0) break;
    splitter.feed({bytes.data(), static_cast<std::size_t>(count)});
  }
  records.complete();
}

}  // namespace jstk
