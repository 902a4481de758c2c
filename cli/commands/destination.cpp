#include "commands/destination.h"

#include <fstream>

#include "core/os/error.h"
#include "read/record_splitter.h"

namespace jstk {
namespace {

bool is_of_type(std::string_view line, std::string_view type) {
  constexpr std::string_view kBegin = R"({"type":")";
  return line.starts_with(kBegin) &&
         line.substr(kBegin.size(), line.find('"', kBegin.size()) - kBegin.size()) == type;
}

}  // namespace

void Destination::Outcome::take(const std::string& type, Json& record) {
  if (type == "stats") dropped = integer_in(record, "dropped_records");
  if (type != "notice") return;
  has_failed = has_failed || text_in(record, "level") == "error";
  if (tells_user) tell_user(text_in(record, "message"));
}

bool Destination::Outcome::is_complete() const {
  if (!dropped) tell_user("the recording broke off before its end; what came until then is kept");
  if (dropped > 0)
    tell_user(std::to_string(dropped.value_or(0)) +
              " records were dropped; record fewer events, or to a faster disk");
  return dropped == 0 && !has_failed;
}

Destination::Destination(const std::string& path, const Options& options)
    : printer_(screen_, {.json = path == "-"}) {
  // An agent with a file of its own has logged its notices.
  outcome_.tells_user = options.file.empty();
  is_text_ = path.empty();
  shows_only_calls_ = is_text_ && options.dump_schedule == DumpSchedule::Off && options.traces();
  if (const std::string format = report_format(path, options); !format.empty()) {
    const char* clock = options.cpu ? "cpu" : (options.wall ? "wall" : "");
    report_.emplace(ReportSettings{.format = format, .clock = format == "perfetto" ? "" : clock}, path);
  } else if (!path.empty() && path != "-") {
    file_.emplace(path);
  }
}

std::string Destination::report_format(const std::string& path, const Options& options) {
  return path.empty() && (options.cpu || options.wall) && !options.traces() ? "text" : format_of_file(path);
}

void Destination::take_lines(std::string& received) {
  // Only the new bytes can hold a line's end, and a dump may be many megabytes.
  std::size_t begin = 0;
  for (std::size_t end = searched_; (end = received.find('\n', end)) != std::string::npos; begin = ++end)
    take(std::string_view(received).substr(begin, end - begin));
  received.erase(0, begin);
  searched_ = received.size();
  if (searched_ > RecordSplitter::kMaxRecordSize)
    throw Error("the JVM sent a record of over 1 GB; lower --depth");
  write_pending();
  screen_.flush();
}

void Destination::take(std::string_view line) {
  const bool is_notice = is_of_type(line, "notice");
  if (is_notice || is_of_type(line, "stats")) deliver_record(line, outcome_);
  if (report_) {
    deliver_record(line, *report_);
  } else if (!file_) {
    const bool is_background = is_of_type(line, "header") || is_of_type(line, "dump") ||
                               is_of_type(line, "match") || is_of_type(line, "stats");
    if (!(is_text_ && is_notice) && !(shows_only_calls_ && is_background)) deliver_record(line, printer_);
  } else {
    // The agent sends the header again where the file is to be rotated.
    if (is_of_type(line, "header") && std::exchange(has_header_, true)) {
      write_pending();
      file_->rotate();
    }
    pending_.append(line).push_back('\n');
  }
}

void Destination::write_pending() {
  if (file_ && !pending_.empty()) file_->append(std::exchange(pending_, {}));
}

bool Destination::finish() {
  const bool is_complete = outcome_.is_complete();
  return (!report_ || report_->finish()) && is_complete;
}

bool Destination::is_complete_file(const std::string& path) {
  Outcome outcome;
  outcome.tells_user = false;
  std::ifstream file(path);
  for (std::string line; std::getline(file, line);) {
    if (line.ends_with(',')) line.pop_back();
    if (is_of_type(line, "notice") || is_of_type(line, "stats")) deliver_record(line, outcome);
  }
  return outcome.is_complete();
}

}  // namespace jstk
