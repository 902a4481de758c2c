// A file of records that is valid after every write: a JSON array with one record a line, or JSON Lines.
#pragma once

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

  // Each line ends with a newline. Throws if they did not all go out; a regular file is then as it was
  // before.
  void append(std::string_view lines);
  // Renames a regular file to PATH.1, and starts a new one.
  void rotate();

  [[nodiscard]] const std::string& path() const { return path_; }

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
