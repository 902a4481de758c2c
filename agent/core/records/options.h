// The agent's options.
#pragma once

#include <csignal>
#include <optional>
#include <string>
#include <utility>
#include <vector>

#include "core/os/clock.h"

namespace jstk {

enum class LogLevel : std::uint8_t { Debug, Info, Warn, Error, Off };
enum class DumpSchedule : std::uint8_t { Doubling, Periodic, Off };

struct Options {
  // Empty to stand by.
  std::string file;
  DumpSchedule dump_schedule = DumpSchedule::Doubling;
  Duration dump_period{};
  std::optional<Duration> watchdog = std::chrono::seconds(2);
  bool thread_events = true;
  bool gc_events = true;
  std::vector<std::string> thread_patterns;
  bool interpose = false;
  bool signal_sleepers = false;
  int signal = SIGTRAP;
  std::uint32_t depth = 2048;
  std::optional<Duration> duration;
  std::uint64_t max_file_size = std::uint64_t{256} << 20U;
  LogLevel log_level = LogLevel::Warn;
  std::string log_file;
  // Every option with the value in force, as text.
  std::vector<std::pair<std::string, std::string>> in_force;

  [[nodiscard]] bool wants_thread(std::string_view name) const;
};

struct OptionSpec {
  std::string name;
  // What the value looks like; empty for a flag.
  std::string value;
  std::string by_default;
  std::string help;
  void (*apply)(Options&, const std::string&);
};

const std::vector<OptionSpec>& option_specs();

// These throw an Error that names the bad part and what would be valid.
Options parse_options(std::string_view text);
Duration parse_duration(const std::string& text);

// Replaces %p and %t.
std::string expand_file_name(std::string_view pattern, int pid, std::int64_t start_time_us);

}  // namespace jstk
