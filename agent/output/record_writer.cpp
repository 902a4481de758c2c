#include "output/record_writer.h"

#include <algorithm>

#include "output/agent_thread.h"
#include "output/log.h"

namespace jstk {
namespace {

constexpr std::size_t kPieceSize = 128U << 10U;

}  // namespace

std::shared_ptr<RecordWriter> RecordWriter::start(RecordFile file) {
  auto writer = std::make_shared<RecordWriter>(std::move(file));
  start_agent_thread("writer", [writer] { writer->run(); });
  return writer;
}

void RecordWriter::begin(std::string header, std::uint64_t max_file_size) {
  const std::lock_guard lock(mutex_);
  header_ = std::move(header) + "\n";
  max_file_size_ = max_file_size;
  enqueue_header(false);
  changed_.notify_all();
}

// One record may overshoot the bound, or a large dump could never be written.
bool RecordWriter::has_room() {
  if (queued_bytes_ < kQueueBytes) return true;
  ++dropped_;
  return false;
}

void RecordWriter::write(std::string line) {
  line += '\n';
  const std::lock_guard lock(mutex_);
  if (last_line_ || !has_room()) return;
  make_room(line.size());
  if (line.size() < kPieceSize) {
    enqueue(line);
  } else {
    queued_bytes_ += line.size();
    file_size_ += line.size();
    queue_.push_back({std::move(line)});
  }
  changed_.notify_all();
}

bool RecordWriter::write_in_part(std::uint64_t part, std::string_view lines) {
  const std::lock_guard lock(mutex_);
  if (last_line_) return true;
  make_room(lines.size());
  if (part != part_) return false;
  enqueue(lines);
  if (queue_.size() > 1) changed_.notify_all();
  return true;
}

void RecordWriter::make_room(std::size_t size) {
  if (file_size_ <= header_.size() || file_size_ + size <= max_file_size_) return;
  file_size_ = 0;
  enqueue_header(true);
}

// The header goes alone, so that it is not lost together with a record that the disk cannot hold.
void RecordWriter::enqueue_header(bool starts_file) {
  queue_.push_back({header_, true, starts_file});
  queued_bytes_ += header_.size();
  file_size_ += header_.size();
  ++part_;
}

void RecordWriter::enqueue(std::string_view lines) {
  if (queue_.empty() || queue_.back().is_header || queue_.back().lines.size() >= kPieceSize)
    queue_.emplace_back();
  queue_.back().lines += lines;
  queued_bytes_ += lines.size();
  // An array has a comma more for each.
  file_size_ += lines.size() + 1;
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
    std::vector<Piece> batch = std::exchange(queue_, {});
    queued_bytes_ = 0;
    last = batch.empty();
    lock.unlock();
    if (last) batch.push_back({last_line_(dropped_) + "\n"});
    is_full_ = is_full_ && !last;
    for (const Piece& piece : batch) write_piece(piece);
  }
  file_ = RecordFile(FileDescriptor());
  const std::lock_guard lock(mutex_);
  closed_ = true;
  changed_.notify_all();
}

void RecordWriter::drop(const Piece& piece) {
  dropped_ += std::count(piece.lines.begin(), piece.lines.end(), '\n');
  ++part_;
}

void RecordWriter::write_piece(const Piece& piece) {
  if (is_full_ && !piece.starts_file) return drop(piece);
  try {
    is_full_ = piece.starts_file;
    if (piece.starts_file) file_.rotate();
    is_full_ = false;
    file_.append(piece.lines);
    failing_ = false;
  } catch (const std::exception& error) {
    drop(piece);
    if (!std::exchange(failing_, true) && !path_.empty())
      log(LogLevel::Warn, std::string("dropping records: ") + error.what());
  }
}

}  // namespace jstk
