#include "core/symbols/frame_table.h"

#include "core/os/elf_symbols.h"
#include "core/symbols/java_names.h"
#include "core/symbols/native_names.h"

namespace jstk {

std::vector<std::uint32_t> FrameTable::add(std::span<const RawFrame> frames) {
  std::vector<std::uint32_t> indexes;
  indexes.reserve(frames.size());
  for (const RawFrame& raw : frames) {
    if (!is_shown(raw)) continue;
    const auto [entry, is_new] = indexes_.try_emplace(raw, frames_.size());
    if (is_new) frames_.push_back(name(raw));
    indexes.push_back(entry->second);
  }
  return indexes;
}

Frame FrameTable::name(const RawFrame& raw) {
  if (is_java(raw.kind)) return name_java_frame(vm_, raw);
  Frame frame;
  frame.kind = Frame::Kind::Stub;
  frame.pc = raw.pc;
  frame.interrupted = (raw.flags & frame_flag::kInterrupted) != 0;
  if (raw.kind == FrameKind::Entry) {
    frame.name = "call_stub";
  } else if (raw.kind == FrameKind::Stub) {
    SourceMemory memory(vm_.source());
    frame.name = memory.c_string(raw.subject);
    if (memory.word(raw.subject) != raw.identity || memory.faulted) frame.name = "unknown";
  } else if (raw.kind == FrameKind::Gap) {
    frame.kind = Frame::Kind::Gap;
    frame.name = name_of(static_cast<WalkEnd>(raw.bci));
  } else {
    frame.kind = Frame::Kind::Native;
    const auto library = libraries_.library_at(raw.pc - (frame.interrupted ? 0 : 1));
    frame.library = library ? library->name() : "unknown";
    frame.library_offset = library ? raw.pc - library->load_address : 0;
    if (library) native_frames_[library].push_back(frames_.size());
  }
  return frame;
}

std::vector<Frame> FrameTable::finish() {
  for (const auto& [library, indexes] : native_frames_) {
    std::vector<Frame*> frames;
    for (const std::size_t index : indexes) frames.push_back(&frames_[index]);
    const std::string build_id = build_id_of(*library, vm_.source());
    for (Frame* frame : frames) {
      frame->library_path = library->path;
      frame->build_id = build_id;
    }
    name_native_frames(*library, process_, vm_.source(), std::move(frames));
  }
  return std::move(frames_);
}

}  // namespace jstk
