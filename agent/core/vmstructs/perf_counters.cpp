#include "core/vmstructs/perf_counters.h"

namespace jstk {

Address find_perf_counter(const VmTables& tables, std::string_view name) {
  SourceMemory memory(tables.source());
  const Address prologue = memory.word(tables.address({"PerfMemory::_prologue"}));
  if (prologue == 0) return 0;
  const Offset name_offset = tables.offset({"PerfDataEntry::name_offset"});
  const Offset length = tables.offset({"PerfDataEntry::entry_length"});
  Address entry = prologue + memory.i32(prologue + tables.offset({"PerfDataPrologue::entry_offset"}));
  for (std::int32_t left = memory.i32(prologue + tables.offset({"PerfDataPrologue::num_entries"}));
       left > 0 && !memory.faulted; --left, entry += memory.i32(entry + length)) {
    if (memory.c_string(entry + memory.i32(entry + name_offset)) == name) {
      return entry + memory.i32(entry + tables.offset({"PerfDataEntry::data_offset"}));
    }
  }
  return 0;
}

}  // namespace jstk
