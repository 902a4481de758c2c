// A bounded queue and the one thread that empties it into a file. A slow or full disk costs records, which
// are counted, and never blocks a caller.
#pragma once

#include <condition_variable>
#include <functional>
#include <memory>
#include <mutex>
#include <vector>

#include "core/os/clock.h"
#include "output/record_file.h"

namespace jstk {

class RecordWriter {
 public:
  static constexpr std::size_t kQueueBytes = 4U << 20U;

  static std::shared_ptr<RecordWriter> start(RecordFile file);
  explicit RecordWriter(RecordFile file) : path_(file.path()), file_(std::move(file)) {}

  // The header is written now, and again at the top of each file that a rotation starts.
  void begin(std::string header, std::uint64_t max_file_size);
  void write(std::string line);
  // Writes what is queued, then the line made from the number of dropped records. Waits no longer than
  // `patience` for that.
  void close(std::function<std::string(std::uint64_t)> last_line, Duration patience);

  [[nodiscard]] const std::string& path() const { return path_; }

 private:
  void run();
  void write_batch(std::span<const std::string> lines, const std::string& header,
                   std::uint64_t max_file_size);

  const std::string path_;

  std::mutex mutex_;
  std::condition_variable changed_;
  std::vector<std::string> queue_;
  std::size_t queued_bytes_ = 0;
  std::string header_;
  std::uint64_t max_file_size_ = 0;
  std::function<std::string(std::uint64_t)> last_line_;
  bool closed_ = false;
  std::atomic<std::uint64_t> dropped_{0};

  // The writer thread's own.
  RecordFile file_;
  bool failing_ = false;
};

}  // namespace jstk
