#include "render/output.h"

#include <fcntl.h>
#include <sys/stat.h>

#include <cstdio>
#include <cstdlib>

#include "core/os/error.h"
#include "core/os/own_file.h"
#include "core/records/text.h"

namespace jstk {

Output::Output(const std::string& path) : path_(path == "-" ? "" : path) {
  struct stat status {};
  if (path_.empty()) {
    file_ = FileDescriptor(fcntl(STDOUT_FILENO, F_DUPFD_CLOEXEC, 0));
  } else if (lstat(path_.c_str(), &status) == 0 && !S_ISREG(status.st_mode)) {
    file_ = open_own_file(path_, O_APPEND);
    const bool is_link_to_file =
        file_ && !names_a_descriptor(path_) && fstat(file_.get(), &status) == 0 && S_ISREG(status.st_mode);
    if (is_link_to_file && ftruncate(file_.get(), 0) != 0) fail();
  } else {
    partial_path_ = path_ + ".XXXXXX";
    file_ = FileDescriptor(mkostemp(partial_path_.data(), O_CLOEXEC));
  }
  if (!file_) fail();
  has_colour_ = is_terminal() && std::getenv("NO_COLOR") == nullptr;
}

Output::~Output() {
  if (!partial_path_.empty()) unlink(partial_path_.c_str());
}

void Output::fail() const {
  if (errno == EPIPE) throw ReaderLeft();
  throw Error("cannot write " + (path_.empty() ? "the output" : path_) + ": " + errno_text() +
              "; choose another place for it");
}

Output& Output::operator<<(std::string_view text) {
  constexpr std::size_t kBufferSize = 1U << 16U;
  buffer_ += text;
  if (buffer_.size() >= kBufferSize) flush();
  return *this;
}

void Output::flush() {
  for (std::string_view rest = buffer_; !rest.empty();) {
    const ssize_t written = write(file_.get(), rest.data(), rest.size());
    if (written < 0 && errno != EINTR) fail();
    if (written > 0) rest.remove_prefix(written);
  }
  buffer_.clear();
}

void Output::finish() {
  flush();
  if (!partial_path_.empty() && std::rename(partial_path_.c_str(), path_.c_str()) != 0) fail();
  partial_path_.clear();
}

std::string Output::coloured(const char* code, const std::string& text) const {
  return has_colour_ ? "\033[" + std::string(code) + "m" + text + "\033[0m" : text;
}

std::string printable(std::string_view text) {
  std::string safe;
  safe.reserve(text.size());
  for (std::size_t i = 0; i < text.size(); ++i) {
    auto code = static_cast<std::uint8_t>(text[i]);
    const bool is_high_control =
        code == 0xc2 && i + 1 < text.size() && (static_cast<std::uint8_t>(text[i + 1]) & 0xe0U) == 0x80;
    if (is_high_control) code = static_cast<std::uint8_t>(text[++i]);
    if (code < 0x20 || code == 0x7f || is_high_control) {
      safe += "\\u" + hex(0x10000U | code).substr(3);
    } else {
      safe += text[i];
    }
  }
  return safe;
}

void tell_user(std::string_view message) {
  static_cast<void>(std::fputs(("jstk: " + printable(message) + "\n").c_str(), stderr));
}

}  // namespace jstk
