#include "output/record_writer.h"

#include "output/agent_thread.h"
#include "output/log.h"

namespace jstk {

std::shared_ptr<RecordWriter> RecordWriter::start(RecordFile file) {
  auto writer = std::make_shared<RecordWriter>(std::move(file));
  start_agent_thread("writer", [writer] { writer->run(); });
  return writer;
}

void RecordWriter::begin(std::string header, std::uint64_t max_file_size) {
  const std::lock_guard lock(mutex_);
  queue_.push_back(header);
  header_ = std::move(header);
  max_file_size_ = max_file_size;
  changed_.notify_all();
}

void RecordWriter::write(std::string line) {
  const std::lock_guard lock(mutex_);
  if (last_line_) return;
  // One record may overshoot the bound, or a large dump could never be written.
  if (queued_bytes_ >= kQueueBytes) {
    ++dropped_;
    return;
  }
  queued_bytes_ += line.size();
  queue_.push_back(std::move(line));
  if (queue_.size() == 1) changed_.notify_all();
}

void RecordWriter::close(std::function<std::string(std::uint64_t)> last_line, Duration patience) {
  std::unique_lock lock(mutex_);
  if (!last_line_) last_line_ = std::move(last_line);
  changed_.notify_all();
  if (changed_.wait_for(lock, patience, [this] { return closed_; })) return;
  lock.unlock();
  log(LogLevel::Warn, "the last records did not reach " + path_ + " in time; check its disk or its reader");
}

void RecordWriter::run() {
  for (bool last = false; !last;) {
    std::unique_lock lock(mutex_);
    changed_.wait(lock, [this] { return !queue_.empty() || last_line_; });
    std::vector<std::string> batch = std::exchange(queue_, {});
    queued_bytes_ = 0;
    const std::string header = header_;
    const std::uint64_t max_file_size = max_file_size_;
    last = batch.empty();
    lock.unlock();
    if (last) batch.push_back(last_line_(dropped_));
    write_batch(batch, header, last ? ~std::uint64_t{0} : max_file_size);
  }
  file_ = RecordFile(FileDescriptor());
  const std::lock_guard lock(mutex_);
  closed_ = true;
  changed_.notify_all();
}

void RecordWriter::write_batch(std::span<const std::string> lines, const std::string& header,
                               std::uint64_t max_file_size) {
  const auto fits = [&](std::uint64_t size) { return file_.is_stream() || size <= max_file_size; };
  while (!lines.empty()) {
    std::size_t count = 1;
    try {
      file_.make_room(lines[0].size(), max_file_size, header);
      std::uint64_t size = file_.size() + lines[0].size();
      // The header goes alone, so that it is not lost together with a record that the disk cannot hold.
      while (lines[0] != header && count < lines.size() && fits(size += lines[count].size() + 2)) ++count;
      file_.append(lines.first(count));
      failing_ = false;
    } catch (const std::exception& error) {
      dropped_ += count;
      if (!std::exchange(failing_, true) && !path_.empty())
        log(LogLevel::Warn, std::string("dropping records: ") + error.what());
    }
    lines = lines.subspan(count);
  }
}

}  // namespace jstk
