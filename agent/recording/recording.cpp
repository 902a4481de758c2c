#include "recording/recording.h"

#include <algorithm>

#include "base/error.h"
#include "base/text.h"
#include "recording/dump_times.h"
#include "support/agent_thread.h"
#include "support/log.h"

namespace jstk {
namespace {

using namespace std::chrono_literals;

// The JVM's exit waits for the last records, but not for ever.
constexpr Duration kFilePatience = 2s;
constexpr Duration kEndPatience = 5s;

// A busy JVM takes a while to turn events on, and longer to change classes.
Duration time_to_begin(const Options& options) {
  if (options.traces() || options.changes_classes()) return 30s;
  return options.asks_for_events() ? 5s : 0s;
}

bool looks_wrong(const Dump& dump) {
  const auto waits_for_lock = [](const ThreadDump& thread) {
    return thread.wait && thread.wait->owner_id != 0;
  };
  return !dump.findings.empty() || std::ranges::count_if(dump.threads, waits_for_lock) >= 3 ||
         std::ranges::any_of(dump.pools, [](const Pool& pool) {
           return pool.queued > 0 && std::cmp_equal(pool.busy, pool.workers.size());
         });
}

}  // namespace

std::shared_ptr<Recording> Recording::start(RecordingHost& host, Options options, Sources sources,
                                            std::shared_ptr<Sink> sink) {
  HeaderRecord header = host.header();
  header.options = options.in_force;
  for (const auto& source : sources) source->describe(header);
  sink->begin(header, options);
  auto recording = std::make_shared<Recording>(host, std::move(options), std::move(sources), std::move(sink));
  try {
    start_agent_thread("dumps", [recording] { recording->run(); });
  } catch (const std::exception& error) {
    recording->notify(LogLevel::Error, error.what());
    recording->close_file({});
    throw;
  }
  return recording;
}

void Recording::start_sources(JvmView& jvm, Capturer& capturer) {
  const std::lock_guard lock(stream_mutex_);
  if (stream_ || !active_ || sources_.empty()) return;
  try {
    stream_ = std::make_shared<EventStream>(jvm, options_, sink_);
    if (std::any_of(sources_.begin(), sources_.end(), std::mem_fn(&Source::uses_ring)))
      EventStream::start_naming(stream_);
    for (const auto& source : sources_) {
      source->start({jvm, capturer, stream_, is_suspect_});
      started_.push_back(source);
    }
  } catch (const std::exception& error) {
    write_notice(*sink_, options_, LogLevel::Error,
                 std::string("some samples or events will be missing: ") + error.what(), true);
  }
  const std::lock_guard counting(mutex_);
  started_at_ = Clock::now();
  changed_.notify_all();
}

bool Recording::needs_jvmti() const {
  return std::any_of(sources_.begin(), sources_.end(), std::mem_fn(&Source::needs_jvmti));
}

void Recording::connect_sources(const JvmAccess& jvm) {
  {
    const std::lock_guard lock(stream_mutex_);
    if ((!stream_ && !sources_.empty()) || !active_ || is_connected_.exchange(true)) return;
  }
  for (const auto& source : started_) {
    try {
      source->connect(jvm);
    } catch (const std::exception& error) {
      notify(LogLevel::Error, error.what());
    }
  }
  start_counting();
}

void Recording::let_sources_catch_up(const JvmAccess& jvm) {
  if (!is_connected_) return;
  for (const auto& source : started_) run_logged([&] { source->catch_up(jvm); });
}

void Recording::start_counting() {
  const std::lock_guard lock(mutex_);
  connected_at_ = std::min(connected_at_, Clock::now());
  changed_.notify_all();
}

void Recording::disconnect_sources(const JvmAccess& jvm) {
  if (!is_connected_) return;
  for (const auto& source : started_) run_logged([&] { source->disconnect(jvm); });
  is_connected_ = false;
}

void Recording::notify(LogLevel level, const std::string& message) {
  write_notice(*sink_, options_, level, message);
}

Counts Recording::finish_sources() {
  Counts totals;
  const std::lock_guard lock(stream_mutex_);
  if (stream_) {
    for (const auto& source : started_) run_logged([&] { source->finish(totals); });
    run_logged([&] { stream_->finish(totals); });
  }
  active_ = false;
  return totals;
}

void Recording::request_dump(std::string reason) {
  const std::lock_guard lock(mutex_);
  if (requested_dumps_.empty() || requested_dumps_.back() != reason)
    requested_dumps_.push_back(std::move(reason));
  changed_.notify_all();
}

void Recording::stop() {
  begin_ending(Ending::Close);
  await_end(Clock::now() + kEndPatience);
}

void Recording::stop_all(const std::vector<std::shared_ptr<Recording>>& recordings) {
  const Clock::time_point deadline = Clock::now() + kEndPatience;
  for (const auto& recording : recordings) recording->begin_ending(Ending::Close);
  for (const auto& recording : recordings) recording->await_end(deadline);
}

std::shared_ptr<Sink> Recording::hand_over() {
  const bool stays_open = begin_ending(Ending::HandOver);
  await_end(Clock::now() + kEndPatience);
  return stays_open ? sink_ : nullptr;
}

bool Recording::begin_ending(Ending ending) {
  const std::lock_guard lock(mutex_);
  if (ending_ == Ending::None) ending_ = ending;
  changed_.notify_all();
  return ending_ == ending;
}

void Recording::await_end(Clock::time_point deadline) {
  std::unique_lock lock(mutex_);
  changed_.wait_until(lock, deadline, [this] { return ended_; });
}

void Recording::run() {
  const Clock::time_point latest_start = Clock::now() + time_to_begin(options_);
  // A long collection can hold up the start of the samplers.
  const Clock::time_point latest_sampling = Clock::now() + (sources_.empty() ? 0s : 3s);
  DumpTimes dump_times(options_);
  Watchdog watchdog(options_.watchdog);
  std::unique_lock lock(mutex_);
  while (ending_ == Ending::None || !requested_dumps_.empty()) {
    // The duration counts from when all that was asked for has begun.
    const Clock::time_point begun =
        std::max(std::min(latest_start, connected_at_), std::min(latest_sampling, started_at_));
    const Clock::time_point last_moment =
        options_.duration ? begun + *options_.duration : Clock::time_point::max();
    if (is_suspect_->exchange(false)) dump_times.look_closer();
    std::string reason;
    if (!requested_dumps_.empty()) {
      reason = std::move(requested_dumps_.front());
      requested_dumps_.pop_front();
    } else if (Clock::now() >= last_moment) {
      ending_ = Ending::Close;
      break;
    } else if (Clock::now() >= watchdog.next_look()) {
      reason = "watchdog";
    } else if (Clock::now() >= dump_times.next()) {
      reason = dump_times.reason();
    } else {
      changed_.wait_until(lock, std::min({last_moment, dump_times.next(), watchdog.next_look(),
                                          Clock::now() + (dump_times.may_look_closer() ? 1s : 1h)}));
      continue;
    }
    lock.unlock();
    run_logged([&] {
      if (reason != "watchdog" || watchdog.look(host_.lagging_threads(), Clock::now())) take_dump(reason);
    });
    if (reason == "periodic" || reason == "suspicion") dump_times.advance();
    lock.lock();
  }
  const bool closes = ending_ == Ending::Close;
  const bool has_connected = connected_at_ != Clock::time_point::max();
  lock.unlock();
  if (options_.asks_for_events() && !has_connected)
    notify(LogLevel::Error,
           "the recording ended before the JVM had begun to trace or send events; jstk dump shows whether it "
           "is stuck");
  const Counts totals = finish_sources();
  run_logged([this] { check_thread_patterns(LogLevel::Error, ""); });
  if (closes) close_file(totals);
  lock.lock();
  ended_ = true;
  changed_.notify_all();
  lock.unlock();
  host_.on_recording_ended();
}

void Recording::check_thread_patterns(LogLevel level, const std::string& remark) {
  if (options_.wants_all_threads() || *options_.has_matched_thread) return;
  host_.match_threads(options_);
  if (*options_.has_matched_thread) return;
  notify(level, "threads=" + join(options_.thread_patterns, "+") + " matches no thread" + remark +
                    "; * is a wildcard, and 'jstk dump' shows the names");
}

void Recording::take_dump(const std::string& reason) {
  try {
    const std::optional<Dump> dump = host_.dump(options_, reason);
    if (dump) sink_->write(*dump);
    if (dump && reason == "periodic" && looks_wrong(*dump)) *is_suspect_ = true;
    if (dump && dump->heap_unreadable)
      notify(LogLevel::Warn,
             "a dump may lack names, locks and deadlocks, because a garbage collection did not end in time");
    if (dump && !dump->turned_off.empty() && !std::exchange(has_told_of_missing_features_, true))
      notify(LogLevel::Warn, "on this JVM, jstk cannot show " + join(dump->turned_off, ", or "));
    if (reason == "attach") check_thread_patterns(LogLevel::Warn, " so far");
  } catch (const Error& error) {
    sink_->count_dropped(1);
    if (!std::exchange(has_lost_dump_, true))
      notify(LogLevel::Error, std::string("a dump is missing: ") + error.what());
  }
}

void Recording::close_file(const Counts& totals) {
  StatsRecord stats = host_.stats();
  for (const auto& total : totals) {
    const auto same = std::find_if(stats.totals.begin(), stats.totals.end(),
                                   [&](const auto& known) { return known.first == total.first; });
    (same != stats.totals.end() ? *same : stats.totals.emplace_back(total.first, 0)).second += total.second;
  }
  sink_->close(std::move(stats), kFilePatience);
}

}  // namespace jstk
