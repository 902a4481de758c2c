#include "output/private_file.h"

#include <fcntl.h>

#include <cstdio>
#include <cstdlib>

#include "core/os/error.h"

namespace jstk {

FileDescriptor replace_private_file(const std::string& path, std::string_view content) {
  std::string draft = path + ".XXXXXX";
  FileDescriptor file(mkostemp(draft.data(), O_CLOEXEC));
  if (!file)
    throw Error("cannot write " + path + ": " + errno_text() + "; let the JVM's user write its folder");
  try {
    write_whole(file, content, path);
    if (std::rename(draft.c_str(), path.c_str()) != 0)
      throw Error("cannot replace " + path + ": " + errno_text() + "; have its owner remove it");
  } catch (const Error&) {
    unlink(draft.c_str());
    throw;
  }
  return file;
}

void write_whole(const FileDescriptor& file, std::string_view bytes, const std::string& path) {
  while (!bytes.empty()) {
    const ssize_t written = write(file.get(), bytes.data(), bytes.size());
    if (written < 0 && errno != EINTR)
      throw Error("cannot write " + path + ": " + errno_text() + "; free some space");
    if (written > 0) bytes.remove_prefix(written);
  }
}

}  // namespace jstk
