#include "core/symbols/native_names.h"

#include <cxxabi.h>

#include <cstdlib>

#include "core/os/elf_symbols.h"

namespace jstk {
namespace {

std::string demangle(const std::string& name) {
  if (!name.starts_with("_Z")) return name;
  const std::unique_ptr<char, void (*)(void*)> readable(
      abi::__cxa_demangle(name.c_str(), nullptr, nullptr, nullptr), std::free);
  return readable ? readable.get() : name;
}

// Of several names for one function, such as `poll` and `__poll`, the one that callers use is the plainest.
bool is_plainer(const std::string& name, const std::string& other) {
  return other.empty() || std::pair(name.find_first_not_of('_'), name.size()) <
                              std::pair(other.find_first_not_of('_'), other.size());
}

void apply_table(const SymbolTable& table, const std::vector<Frame*>& frames) {
  table.for_each([&](const Elf64_Sym& symbol) {
    const unsigned type = ELF64_ST_TYPE(symbol.st_info);
    if (type != STT_FUNC && type != STT_NOTYPE) return;
    auto frame = std::partition_point(frames.begin(), frames.end(), [&](const Frame* f) {
      return instruction_offset(*f) < symbol.st_value;
    });
    std::string name;
    for (; frame != frames.end() && instruction_offset(**frame) - symbol.st_value < symbol.st_size; ++frame) {
      if (name.empty()) {
        name = table.name_of(symbol);
        name.resize(std::min(name.find('@'), name.size()));
      }
      if (!is_plainer(name, (*frame)->name)) continue;
      (*frame)->name = name;
      (*frame)->symbol_offset = (*frame)->library_offset - symbol.st_value;
    }
  });
}

}  // namespace

void name_native_frames(const Library& library, const Process& process, MemorySource& memory,
                        std::vector<Frame*> frames) {
  std::sort(frames.begin(), frames.end(), [](const Frame* left, const Frame* right) {
    return instruction_offset(*left) < instruction_offset(*right);
  });
  std::optional<SymbolTable> table = SymbolTable::in_file_of(library, process, memory);
  if (!table) table = SymbolTable::exported_by(library, memory);
  if (table) apply_table(*table, frames);
  const bool still_mapped = SourceMemory(memory).word(library.fingerprint_address) == library.fingerprint;
  for (Frame* frame : frames) frame->name = still_mapped ? demangle(frame->name) : "";
}

}  // namespace jstk
