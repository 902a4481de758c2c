// Files at names that other users can foresee, in a folder that they can write.
#pragma once

#include <string>
#include <string_view>

#include "core/os/file_descriptor.h"

namespace jstk {

// Makes a file that only this user can read, and then moves it to `path`. So it follows no link, writes
// into nobody's file, and is never seen half written. These throw.
FileDescriptor replace_private_file(const std::string& path, std::string_view content);
void write_whole(const FileDescriptor& file, std::string_view bytes, const std::string& path);

}  // namespace jstk
