#include "core/records/options.h"

#include <algorithm>
#include <array>
#include <charconv>
#include <ctime>

#include "core/os/error.h"
#include "core/records/text.h"

namespace jstk {
namespace {

using Units = std::vector<std::pair<std::string, double>>;

double parse_quantity(const std::string& text, const Units& units, const std::string& expected) {
  constexpr double kLimit = 1e18;
  double number = 0;
  const auto [unit, error] =
      std::from_chars(text.data(), text.data() + text.size(), number, std::chars_format::fixed);
  for (const auto& [name, factor] : units) {
    if (error == std::errc() && name == unit && number * factor >= 1 && number * factor < kLimit)
      return number * factor;
  }
  throw Error("expected " + expected);
}

std::size_t parse_choice(const std::string& text, const std::vector<std::string>& choices) {
  const auto found = std::find(choices.begin(), choices.end(), text);
  if (found != choices.end()) return found - choices.begin();
  throw Error("did you mean '" + nearest(text, choices) + "'? Valid: " + join(choices, ", "));
}

void set_dump(Options& options, const std::string& value) {
  if (std::isalpha(static_cast<unsigned char>(value[0])) != 0) {
    options.dump_schedule =
        parse_choice(value, {"off", "doubling"}) == 0 ? DumpSchedule::Off : DumpSchedule::Doubling;
    return;
  }
  options.dump_schedule = DumpSchedule::Periodic;
  options.dump_period = parse_duration(value);
}

void set_events(Options& options, const std::string& value) {
  options.thread_events = options.gc_events = false;
  for (const std::string& name : split(value, '+')) {
    parse_choice(name, {"thread", "gc", "all", "none"});
    options.thread_events = options.thread_events || name == "thread" || name == "all";
    options.gc_events = options.gc_events || name == "gc" || name == "all";
  }
}

// Only signals that neither HotSpot nor the JDK's libraries use, and that no fault raises.
void set_signal(Options& options, const std::string& value) {
  std::vector<std::string> names = {"SIGTRAP", "SIGPROF",   "SIGVTALRM", "SIGUSR1",
                                    "SIGURG",  "SIGSTKFLT", "SIGPWR"};
  std::vector<int> numbers = {SIGTRAP, SIGPROF, SIGVTALRM, SIGUSR1, SIGURG, SIGSTKFLT, SIGPWR};
  options.signal = numbers[parse_choice(value.starts_with("SIG") ? value : "SIG" + value, names)];
}

void set_depth(Options& options, const std::string& value) {
  constexpr std::uint32_t kMaxDepth = 1000000;
  const auto [rest, error] = std::from_chars(value.data(), value.data() + value.size(), options.depth);
  if (error != std::errc() || *rest != '\0' || options.depth == 0 || options.depth > kMaxDepth) {
    throw Error("expected a whole number from 1 to 1000000");
  }
}

void set_max_size(Options& options, const std::string& value) {
  options.max_file_size = static_cast<std::uint64_t>(parse_quantity(
      value, {{"", 1}, {"k", 0x1p10}, {"m", 0x1p20}, {"g", 0x1p30}}, "a size such as 64m (k, m or g)"));
}

std::vector<std::string> option_names() {
  std::vector<std::string> names;
  for (const OptionSpec& spec : option_specs()) names.push_back(spec.name);
  return names;
}

// A bare word that is nearly an option's name is more likely a slip than a file.
bool is_file_name(const std::string& item) {
  if (item.find('=') != std::string::npos) return false;
  return item.find_first_of("./") != std::string::npos ||
         edit_distance(item, nearest(item, option_names())) > 1;
}

void apply_option(Options& options, const std::string& item) {
  const std::size_t equals = item.find('=');
  const std::string name = item.substr(0, equals);
  const auto& specs = option_specs();
  const auto spec = std::find_if(specs.begin(), specs.end(), [&](const auto& s) { return s.name == name; });
  if (spec == specs.end()) {
    throw Error("unknown option '" + name + "'; did you mean '" + nearest(name, option_names()) + "'?");
  }
  const std::string value = equals == std::string::npos ? "" : item.substr(equals + 1);
  if (spec->value.empty() && equals != std::string::npos) throw Error("option '" + name + "' takes no value");
  if (!spec->value.empty() && value.empty()) {
    throw Error("option '" + name + "' needs a value, as in " + name + "=" + spec->value +
                (equals == std::string::npos
                     ? "; with jcmd, put the options in two pairs of quotes: '\"...\"'"
                     : ""));
  }
  try {
    spec->apply(options, value);
  } catch (const Error& error) {
    throw Error("bad value in '" + item + "': " + error.what());
  }
  options.in_force[spec - specs.begin()].second = spec->value.empty() ? "on" : value;
}

}  // namespace

const std::vector<OptionSpec>& option_specs() {
  using Value = const std::string&;
  // Never destroyed: the agent's threads outlive static destructors.
  static const auto& specs = *new std::vector<OptionSpec>{
      {"file", "FILE", "", "where records go", [](Options& o, Value v) { o.file = v; }},
      {"dump", "DUR", "doubling", "period of dumps, or off", set_dump},
      {"events", "LIST", "thread+gc", "of thread and gc, or all or none", set_events},
      {"watchdog", "DUR", "2s", "dump when a safepoint has been pending this long, or off",
       [](Options& o, Value v) {
         o.watchdog = v == "off" ? std::nullopt : std::optional(parse_duration(v));
       }},
      {"threads", "LIST", "*", "only threads whose name matches",
       [](Options& o, Value v) { o.thread_patterns = split(v, '+'); }},
      {"interpose", "", "off", "give later agents jstk's stack functions",
       [](Options& o, Value) { o.interpose = true; }},
      {"capture", "MODE", "auto", "auto, or signal to wake sleeping threads too",
       [](Options& o, Value v) {
         o.signal_sleepers = parse_choice(v, {"auto", "signal"}) == 1;
       }},
      {"signal", "NAME", "SIGTRAP", "the capture signal", set_signal},
      {"depth", "N", "2048", "frames kept of each stack", set_depth},
      {"duration", "DUR", "never", "stop recording after this long",
       [](Options& o, Value v) {
         o.duration = v == "never" ? std::nullopt : std::optional(parse_duration(v));
       }},
      {"maxsize", "SIZE", "256m", "rotate the file at this size", set_max_size},
      {"log", "LEVEL", "warn", "debug, info, warn, error or off",
       [](Options& o, Value v) {
         o.log_level = static_cast<LogLevel>(parse_choice(v, {"debug", "info", "warn", "error", "off"}));
       }},
      {"logfile", "FILE", "", "where diagnostics go instead of stderr",
       [](Options& o, Value v) { o.log_file = v; }},
  };
  return specs;
}

bool Options::wants_thread(std::string_view name) const {
  return thread_patterns.empty() ||
         std::any_of(thread_patterns.begin(), thread_patterns.end(),
                     [name](const auto& pattern) { return matches_wildcard(pattern, name); });
}

Options parse_options(std::string_view text) {
  Options options;
  for (const OptionSpec& spec : option_specs()) options.in_force.emplace_back(spec.name, spec.by_default);
  const std::vector<std::string> items = split(text, ',');
  for (const std::string& item : items) {
    if (!item.empty())
      apply_option(options, &item == items.data() && is_file_name(item) ? "file=" + item : item);
  }
  return options;
}

Duration parse_duration(const std::string& text) {
  const Units units = {{"us", 1e3}, {"ms", 1e6}, {"s", 1e9}, {"m", 60e9}, {"h", 3600e9}};
  return Duration(static_cast<std::int64_t>(
      parse_quantity(text, units, "a duration above zero with a unit, such as 5s (us, ms, s, m or h)")));
}

std::string expand_file_name(std::string_view pattern, int pid, std::int64_t start_time_us) {
  const std::time_t seconds = start_time_us / 1000000;
  std::tm utc{};
  std::array<char, 32> stamp{};
  const std::size_t stamp_length =
      std::strftime(stamp.data(), stamp.size(), "%Y-%m-%d_%H-%M-%S", gmtime_r(&seconds, &utc));
  std::string name;
  for (std::size_t i = 0; i < pattern.size(); ++i) {
    const std::string_view pair = pattern.substr(i, 2);
    if (pair == "%p") {
      name += std::to_string(pid);
    } else if (pair == "%t") {
      name.append(stamp.data(), stamp_length);
    } else {
      name += pattern[i];
      if (pair != "%%") continue;
    }
    ++i;
  }
  return name;
}

}  // namespace jstk
