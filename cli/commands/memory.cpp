#include "base/error.h"
#include "commands/commands.h"
#include "commands/dump_taker.h"
#include "commands/memory_watch.h"
#include "findings/findings.h"
#include "formats/write/json_records.h"
#include "remote/core_memory.h"
#include "views/memory_text.h"
#include "wording/diagnosis.h"

namespace jstk {
namespace {

// Returns whether it has all that was asked for.
bool read_running(const MemoryCommand& command, MemorySeries& series, DumpSeries& dumps) {
  constexpr std::int64_t kManyThreads = 200;
  JvmChoice outside = command.jvm;
  outside.force = true;
  outside.detail = DumpDetail::Stacks;
  DumpTaker taker(outside);
  MemoryWatch watch(taker.target(), command.jvm);
  watch.take_reading();
  if (command.duration != Duration()) watch.watch(command.duration, true);
  // Only their stacks tell a leak from a large pool.
  if (watch.series.last().threads >= kManyThreads) dumps.add(taker.take());
  watch.find_holders(&dumps, HeapLimits().max_pause);
  series = std::move(watch.series);
  return !watch.lacks_origins;
}

}  // namespace

bool run(const MemoryCommand& command) {
  const std::string& target = command.jvm.target;
  Output out(command.output);
  MemorySeries series;
  DumpSeries dumps;
  std::vector<std::string> lacks;
  bool is_complete = true;
  if (!names_a_file(target)) {
    is_complete = read_running(command, series, dumps);
  } else if (command.duration != Duration()) {
    throw UsageError("-d watches a running JVM; for the past, keep a history and give that to 'jstk why'");
  } else {
    const CoreProcess core(target, command.root);
    series.add(read_core_memory(core));
    lacks = core.lacks();
  }
  const Evidence evidence{.dumps = &dumps, .memory = &series};
  Findings findings = apply_rules(evidence);
  std::erase_if(findings.all, [](const Finding& finding) { return !rests_on(finding, Need::Memory); });
  const std::vector<FindingRecord> records = describe_findings(findings, evidence);
  if (row_of(command.has_format ? command.format : format_promised_by(command.output).value_or(Format::Text))
          .is_report) {
    write_memory(out, series, records);
  } else {
    out << to_json_line(series.last(), records) << "\n";
  }
  out.finish();
  return tell_faults(lacks) && is_complete;
}

}  // namespace jstk
