// Names native frames from ELF symbol tables.
#pragma once

#include "core/os/libraries.h"
#include "core/records/dump.h"

namespace jstk {

// Fills in `name` and `symbol_offset` of frames that all lie in `library`, in one pass over its symbols. A
// frame that no symbol covers keeps an empty name; the nearest symbol would often be the wrong one.
void name_native_frames(const Library& library, const Process& process, MemorySource& memory,
                        std::vector<Frame*> frames);

// Where the frame's current instruction is in its library's file.
inline Address instruction_offset(const Frame& frame) {
  return frame.library_offset - (frame.interrupted ? 0 : 1);
}

}  // namespace jstk
