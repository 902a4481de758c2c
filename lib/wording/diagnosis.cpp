#include "wording/diagnosis.h"

#include "findings/findings.h"
#include "wording/cpu_words.h"
#include "wording/excerpts.h"
#include "wording/heap_words.h"
#include "wording/jvm_words.h"
#include "wording/life_words.h"
#include "wording/lock_words.h"
#include "wording/memory_words.h"
#include "wording/pool_words.h"
#include "wording/stall_words.h"
#include "wording/time_words.h"

namespace jstk {
namespace {

// Culprits in two different places, and one of the threads that they block.
Threads usually_shown(const Dump& dump, const Finding& finding) {
  Threads shown;
  for (const std::uint32_t culprit : finding.culprits) {
    if (shown.size() == 2) break;
    if (shown.empty() || place_of(dump, dump.threads[culprit]) != place_of(dump, dump.threads[shown[0]]))
      shown.push_back(culprit);
  }
  if (!finding.blocked.empty() && !dump.threads[finding.blocked[0]].frames.empty())
    shown.push_back(finding.blocked[0]);
  return shown;
}

std::vector<std::string> usual_places(const Dump& dump, const Finding& finding) {
  constexpr std::size_t kMaxPlaces = 5;
  constexpr std::size_t kMaxThreads = 200;
  std::vector<std::string> places;
  for (const Threads* threads : {&finding.culprits, &finding.blocked}) {
    for (const std::uint32_t i : std::span(*threads).first(std::min(threads->size(), kMaxThreads))) {
      std::string place = place_of(dump, dump.threads[i]);
      if (places.size() < kMaxPlaces && !place.empty() &&
          std::find(places.begin(), places.end(), place) == places.end())
        places.push_back(std::move(place));
    }
  }
  return places;
}

void add_threads(FindingRecord& record, const Dump& dump, const Finding& finding, const Words& words) {
  for (const auto& [threads, names] :
       {std::pair(&finding.culprits, &record.culprits), {&finding.blocked, &record.blocked}}) {
    for (const std::uint32_t i : *threads) {
      names->push_back(dump.threads[i].name);
      record.thread_keys.push_back(dump.threads[i].key());
    }
  }
  for (const std::uint32_t i : finding.culprits) {
    if (record.labels.empty()) record.labels = dump.threads[i].labels;
  }
  if (!words.places) record.places = usual_places(dump, finding);
  const Threads shown = words.shown ? *words.shown : usually_shown(dump, finding);
  for (const std::uint32_t i : shown) record.excerpts.push_back(excerpt_of(dump, dump.threads[i]));
  Threads others = finding.blocked;
  std::erase_if(others,
                [&](std::uint32_t i) { return std::find(shown.begin(), shown.end(), i) != shown.end(); });
  record.also_blocked = names_text(dump, others);
}

FindingRecord record_of(const char* kind, const Finding& finding, const Words& words,
                        const Evidence& evidence) {
  using Certainty = FindingRecord::Certainty;
  FindingRecord record{.kind = kind,
                       .certainty = finding.is_proven ? Certainty::Proven : Certainty::Likely,
                       .summary = words.summary,
                       .advice = words.advice,
                       .lasted_ns = finding.lasted_ns,
                       .places = words.places.value_or(std::vector<std::string>()),
                       .from_us = finding.from_us,
                       .to_us = finding.to_us,
                       .rank = finding.rank,
                       .title = words.title + std::string(finding.is_proven ? "" : " (likely)"),
                       .names_itself = words.names_itself};
  record.excerpts = words.excerpts;
  if (!words.other_culprit.empty()) record.culprits.push_back(words.other_culprit);
  if (evidence.has(Need::Dump)) add_threads(record, evidence.dumps->dump(), finding, words);
  return record;
}

}  // namespace

std::vector<FindingRecord> describe_findings(const Findings& findings, const Evidence& evidence) {
  std::vector<FindingRecord> records;
  for (const Finding& finding : findings.all) {
    AllRules::for_each([&]<typename Rule>(const Rule* /*rule*/) {
      if (const Rule* subject = finding.as<Rule>())
        records.push_back(record_of(Rule::kKind, finding, words_for(*subject, finding, evidence), evidence));
    });
  }
  return records;
}

void note_findings(const Findings& findings, DumpSeries& dumps, Evidence more) {
  more.dumps = &dumps;
  Dump& dump = dumps.dump();
  dump.findings = describe_findings(findings, more);
  dump.cannot_tell = findings.cannot_tell;
  dump.deadlocks.clear();
  for (const Finding& finding : findings.all) {
    if (finding.as<Deadlock>() != nullptr) dump.deadlocks.push_back(finding.culprits);
  }
}

void add_findings(DumpSeries& dumps) { note_findings(apply_rules({&dumps}), dumps); }

void add_findings(Dump& dump) {
  DumpSeries dumps;
  dumps.add(std::move(dump));
  add_findings(dumps);
  dump = std::move(dumps.dump());
}

}  // namespace jstk
