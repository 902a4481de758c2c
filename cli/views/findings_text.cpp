#include "views/findings_text.h"

#include <fmt/format.h>

#include <algorithm>
#include <span>

#include "evidence/stalls.h"
#include "views/frame_text.h"
#include "views/heap_text.h"
#include "views/overview.h"
#include "wording/excerpts.h"
#include "wording/phrases.h"

namespace jstk {
namespace {

constexpr std::size_t kMaxFindings = 12;
constexpr const char* kWhatTextLacks = "A thread dump shows no peers, queues or memory.\n";

// Another tool's file may not say when it was written.
bool is_known(std::int64_t time_us) { return time_us > 631152000000000; }

// Of a finding from a recording. Otherwise nothing.
std::string times_text(const FindingRecord& finding) {
  if (!is_known(finding.to_us)) return {};
  const std::string from = time_text(finding.from_us, false);
  const std::string to = time_text(finding.to_us, false);
  if (from == to) return "at " + to;
  const std::size_t day_size = from.find(' ') + 1;
  return "from " + from + " to " + (from.starts_with(to.substr(0, day_size)) ? to.substr(day_size) : to);
}

void write_excerpt(Output& out, const ThreadExcerpt& excerpt) {
  out << "     " << printable(excerpt.heading) << "\n";
  if (!excerpt.labels.empty())
    out << "         working on " << printable(labels_text(excerpt.labels)) << "\n";
  for (const auto& [link, frame] : excerpt.frames)
    out << "         " << link << " " << frame_text(frame) << "\n";
  if (excerpt.callee) out << out.dim("         calling " + frame_text(*excerpt.callee)) << "\n";
}

void write_finding(Output& out, const FindingRecord& finding, std::size_t number) {
  out << out.alarming(fmt::format("{}. {}", number, finding.title))
      << (finding.lasted_ns == 0 ? "" : ", for at least " + long_duration_text(finding.lasted_ns))
      << (!is_known(finding.to_us) ? "" : ", " + times_text(finding)) << "\n";
  out << "   " << printable(finding.summary) << ".\n";
  for (const ThreadExcerpt& excerpt : finding.excerpts) write_excerpt(out, excerpt);
  if (!finding.also_blocked.empty()) out << "   Also blocked: " << printable(finding.also_blocked) << ".\n";
  out << "   Next: " << printable(finding.advice) << ".\n\n";
}

// Any other end is a finding.
void write_exits(Output& out, std::span<const JvmLife> lives) {
  constexpr std::size_t kMaxShown = 5;
  std::vector<std::string> lines;
  for (const JvmLife& life : lives) {
    if (life.end == JvmLife::End::Exit)
      lines.push_back(fmt::format("Process {} shut down in order at {}.\n", life.jvm.pid,
                                  time_text(life.last_us, false)));
  }
  if (lines.size() > kMaxShown)
    out << fmt::format("There are {} orderly ends, and these are the last.\n", lines.size());
  for (const std::string& line : std::span(lines).last(std::min(lines.size(), kMaxShown))) out << line;
}

// A request may be stuck although nothing is wrong with the JVM.
void write_labelled_threads(Output& out, const Dump& dump) {
  constexpr std::size_t kMaxShown = 5;
  std::size_t count = 0;
  for (const ThreadDump& thread : dump.threads) {
    if (thread.labels.empty()) continue;
    if (++count == 1) out << "\n" << out.bold("Work in progress") << "\n";
    if (count <= kMaxShown) write_excerpt(out, excerpt_of(dump, thread));
  }
  if (count > kMaxShown)
    out << fmt::format("     and {} more; 'jstk dump' shows them all\n", count - kMaxShown);
}

}  // namespace

std::string finding_line(const FindingRecord& finding) {
  return printable((finding.names_itself ? "" : finding.title + ": ") + finding.summary + ".");
}

void write_findings_briefly(Output& out, const std::vector<FindingRecord>& findings) {
  for (const FindingRecord& finding : std::span(findings).first(std::min(findings.size(), kMaxFindings)))
    out << out.alarming(finding_line(finding))
        << (!is_known(finding.to_us) ? "" : " Seen " + times_text(finding) + ".") << "\n";
  if (findings.size() > kMaxFindings)
    out << fmt::format("And {} more findings.\n", findings.size() - kMaxFindings);
  if (!findings.empty()) out << "\n";
}

void write_findings(Output& out, const std::vector<FindingRecord>& findings) {
  for (std::size_t i = 0; i < std::min(findings.size(), kMaxFindings); ++i)
    write_finding(out, findings[i], i + 1);
  if (findings.size() > kMaxFindings)
    out << fmt::format("And {} more; --format json has them all.\n", findings.size() - kMaxFindings);
}

void write_diagnosis(Output& out, const Dump& dump, const Watch& watch) {
  const std::int64_t watched_ns = watch.duration_ns;
  std::size_t java_threads = 0;
  for (const ThreadDump& thread : dump.threads) java_threads += thread.id != 0 ? 1 + thread.alike : 0;
  const std::string seen =
      fmt::format("{} {} {}",
                  dump.threads.empty() && dump.heap ? "the objects of a heap dump"
                                                    : count_text(java_threads, "Java thread"),
                  watched_ns > 0 ? "over " + long_duration_text(watched_ns) + ", until" : "at",
                  is_known(dump.time_us) ? time_text(dump.time_us, false) : "an unknown time");
  if (!dump.findings.empty()) {
    out << out.bold(count_text(dump.findings.size(), "finding"))
        << (dump.findings[0].to_us != 0 ? (watch.is_of_recording ? " in the recording" : " in the file")
                                        : " among " + seen)
        << ".\n\n";
    write_findings(out, dump.findings);
    write_exits(out, watch.lives);
    if (dump.via == kViaText) out << kWhatTextLacks;
    if (dump.heap) write_heap_briefly(out, *dump.heap);
    return;
  }
  out << out.bold("Nothing found") << " among " << seen << ".\n";
  write_exits(out, watch.lives);
  if (watched_ns <= 0) out << "One reading cannot show what is slow, only what is stuck for good.\n";
  if (!watch.lives.empty() && watched_ns < 120000000000)
    out << "Under two minutes may hide a slowdown, which shows against calm times after the JVM's first "
           "minute.\n";
  std::string unjudged = printable(join(dump.cannot_tell, ", "));
  std::ranges::replace(unjudged, '_', ' ');
  if (!unjudged.empty()) out << "Not looked for, since that needs other evidence: " << unjudged << ".\n";
  if (dump.via == kViaText) out << kWhatTextLacks;
  if (dump.via == kViaText && watched_ns < Stalls::kUsualLeastNs)
    out << "What is stuck shows in several dumps of JDK 11 or later, taken with -l over 5 s or more.\n";
  if (dump.memory && !dump.memory->is_of_core && watched_ns < 5000000000)
    out << "For what is slow or grows slowly, watch for longer: 'jstk why PID -d 30s'.\n";
  write_overview(out, dump, watch);
  write_labelled_threads(out, dump);
  if (dump.heap) write_heap_briefly(out << "\n", *dump.heap);
}

}  // namespace jstk
