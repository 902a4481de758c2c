// Turns raw frames into the named frames of one dump, each distinct frame once.
#pragma once

#include <map>
#include <span>
#include <unordered_map>

#include "core/records/dump.h"
#include "core/unwind/unwind_tables.h"
#include "core/vmstructs/vm.h"
#include "core/walk/frame.h"

namespace jstk {

class FrameTable {
 public:
  FrameTable(const Vm& vm, const Process& process, UnwindTables& libraries)
      : vm_(vm), process_(process), libraries_(libraries) {}

  static bool is_shown(const RawFrame& frame) {
    return frame.kind != FrameKind::ContinuationEntry && frame.kind != FrameKind::Monitor;
  }

  // Call soon after the walk, while its methods and libraries are still loaded.
  std::vector<std::uint32_t> add(std::span<const RawFrame> frames);
  // Looks up the native symbols, and hands over the table.
  std::vector<Frame> finish();

 private:
  struct Hash {
    std::size_t operator()(const RawFrame& frame) const {
      return (frame.pc * 31 + frame.subject) * 31 + frame.bci;
    }
  };

  Frame name(const RawFrame& raw);

  const Vm& vm_;
  const Process& process_;
  UnwindTables& libraries_;
  std::vector<Frame> frames_;
  std::unordered_map<RawFrame, std::uint32_t, Hash> indexes_;
  std::map<std::shared_ptr<const Library>, std::vector<std::size_t>> native_frames_;
};

}  // namespace jstk
