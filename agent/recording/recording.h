// One stream of records, with its sources and the thread that takes its dumps.
#pragma once

#include <condition_variable>
#include <deque>

#include "model/options.h"
#include "model/records.h"
#include "model/sink.h"
#include "recording/source.h"
#include "recording/watchdog.h"

namespace jstk {

// What a recording needs of the agent.
class RecordingHost {
 public:
  virtual ~RecordingHost() = default;
  virtual HeaderRecord header() = 0;
  // Empty while the JVM is still starting.
  virtual std::optional<Dump> dump(const Options& options, const std::string& reason) = 0;
  virtual std::vector<ThreadRef> lagging_threads() = 0;
  virtual StatsRecord stats() = 0;
  // Has `threads=` look at the name of each thread that is there now.
  virtual void match_threads(const Options& options) = 0;
  // On the recording's own thread, which it may keep. The sources are still to be disconnected.
  virtual void on_recording_ended() = 0;
};

class Recording {
 public:
  using Sources = std::vector<std::shared_ptr<Source>>;

  static std::shared_ptr<Recording> start(RecordingHost& host, Options options, Sources sources,
                                          std::shared_ptr<Sink> sink);
  Recording(RecordingHost& host, Options options, Sources sources, std::shared_ptr<Sink> sink)
      : host_(host), options_(std::move(options)), sources_(std::move(sources)), sink_(std::move(sink)) {}

  // Each does its work once. The caller of the last two is attached to the JVM, and is their only one.
  void start_sources(JvmView& jvm, Capturer& capturer);
  void connect_sources(const JvmAccess& jvm);
  void let_sources_catch_up(const JvmAccess& jvm);
  void disconnect_sources(const JvmAccess& jvm);
  // The duration of a trace no longer waits for the sources to connect.
  void start_counting();
  [[nodiscard]] bool has_sources() const { return !sources_.empty(); }
  [[nodiscard]] bool needs_jvmti() const;
  [[nodiscard]] bool is_connected() const { return is_connected_; }
  void notify(LogLevel level, const std::string& message);

  void request_dump(std::string reason);
  // Takes the dumps that were requested, writes `stats` and closes the file. Waits a bounded time.
  void stop();
  // The same time bounds them all.
  static void stop_all(const std::vector<std::shared_ptr<Recording>>& recordings);
  // Stops, but leaves the file open for a successor. Null if the file is already closed.
  std::shared_ptr<Sink> hand_over();

  [[nodiscard]] bool is_active() const { return active_; }
  [[nodiscard]] const Options& options() const { return options_; }
  [[nodiscard]] Sink& sink() const { return *sink_; }

 private:
  enum class Ending : std::uint8_t { None, Close, HandOver };

  void run();
  void take_dump(const std::string& reason);
  void check_thread_patterns(LogLevel level, const std::string& remark);
  Counts finish_sources();
  void close_file(const Counts& totals);
  // False if it is already ending in the other way.
  bool begin_ending(Ending ending);
  void await_end(Clock::time_point deadline);

  RecordingHost& host_;
  const Options options_;
  const Sources sources_;
  const std::shared_ptr<Sink> sink_;
  std::atomic<bool> active_{true};
  std::atomic<bool> is_connected_{false};

  std::mutex stream_mutex_;
  // Null until the sources have started.
  std::shared_ptr<EventStream> stream_;
  const std::shared_ptr<std::atomic<bool>> is_suspect_ = std::make_shared<std::atomic<bool>>();
  // It does not change once there is a stream.
  Sources started_;

  std::mutex mutex_;
  std::condition_variable changed_;
  std::deque<std::string> requested_dumps_;
  Ending ending_ = Ending::None;
  bool ended_ = false;
  bool has_lost_dump_ = false;
  bool has_told_of_missing_features_ = false;
  Clock::time_point started_at_ = Clock::time_point::max();
  Clock::time_point connected_at_ = Clock::time_point::max();
};

}  // namespace jstk
