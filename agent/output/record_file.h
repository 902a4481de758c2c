// A file of records that is valid after every write: a JSON array with one record a line, or JSON Lines.
#pragma once

#include <span>
#include <string>

#include "core/os/file_descriptor.h"

namespace jstk {

// From the current folder, which a program may change later.
std::string absolute_path(const std::string& path);

class RecordFile {
 public:
  // Empties the file. Throws if it cannot be written or is not safely ours.
  explicit RecordFile(const std::string& path);
  // JSON Lines to a pipe or socket that is already open.
  explicit RecordFile(FileDescriptor stream) : file_(std::move(stream)), is_stream_(true), is_array_(false) {}

  // Throws if the records did not all go out; a regular file is then as it was before.
  void append(std::span<const std::string> lines);
  // If a line of this size would take the file beyond `max_size`, renames it to PATH.1 and starts a new one
  // with the header.
  void make_room(std::size_t line_size, std::uint64_t max_size, const std::string& header);

  [[nodiscard]] const std::string& path() const { return path_; }
  [[nodiscard]] bool is_stream() const { return is_stream_; }
  [[nodiscard]] std::uint64_t size() const { return end_; }

 private:
  void open_file();
  void open_stream();
  void write_all(std::string_view text, std::uint64_t offset);
  [[noreturn]] void fail(const std::string& cause, const std::string& remedy) const;

  std::string path_;
  FileDescriptor file_;
  bool is_stream_ = false;
  bool is_array_ = true;
  // Where the last record ends; an array's closing bracket follows.
  std::uint64_t end_ = 0;
};

}  // namespace jstk
