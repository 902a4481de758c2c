#include "report/recorded_findings.h"

#include <unistd.h>

#include <climits>
#include <csignal>
#include <set>

#include "base/clock.h"
#include "findings/findings.h"
#include "formats/read/dump_reader.h"
#include "model/struct_fields.h"
#include "report/life_reader.h"
#include "wording/diagnosis.h"

namespace jstk {
namespace {

// The owner of a convoy changes, and its place does not.
std::string subject_of(const FindingRecord& finding) {
  return std::to_string(finding.rank) + " " +
         (finding.places.empty() || finding.kind == Deadlock::kKind ? join(finding.culprits, " ")
                                                                    : finding.places[0]);
}

bool comes_before(const FindingRecord& a, const FindingRecord& b) {
  return std::tuple(a.rank, b.to_us, b.blocked.size()) < std::tuple(b.rank, a.to_us, a.blocked.size());
}

}  // namespace

void RecordedFindings::add_dump(JvmIdentity jvm, Fields record,
                                const std::vector<std::string>& app_packages) {
  constexpr std::size_t kMostJvms = 32;
  // jcmd names the pid, and jstack does not.
  if (!jvm.instance.empty()) jvm.pid = 0;
  Dump dump = dump_from(record);
  for (Frame& frame : dump.frames) choose_application(frame, app_packages);
  // A history of a JVM that restarts all the time must not keep the dumps of each.
  if (jvms_.size() == kMostJvms && !jvms_.contains(jvm)) {
    const auto oldest = std::min_element(jvms_.begin(), jvms_.end(), [](const auto& a, const auto& b) {
      return a.second.dumps.dump().time_us < b.second.dumps.dump().time_us;
    });
    for (auto& [subject, finding] : oldest->second.open) close(std::move(finding));
    jvms_.erase(oldest);
  }
  auto& [dumps, open] = jvms_[jvm];
  dumps.add(std::move(dump));
  add_findings(dumps);
  latest_ = &dumps.dump();
  note_undecided(latest_->cannot_tell);

  std::map<std::string, FindingRecord> now;
  for (FindingRecord finding : latest_->findings) {
    std::string subject = subject_of(finding);
    while (now.contains(subject)) subject += "+";
    finding.to_us = latest_->time_us;
    finding.from_us = finding.to_us - finding.lasted_ns / 1000;
    if (const auto before = open.extract(subject)) {
      finding.from_us = std::min(finding.from_us, before.mapped().from_us);
      finding.to_us = std::max(finding.to_us, before.mapped().to_us);
    }
    now.emplace(std::move(subject), std::move(finding));
  }
  for (auto& [subject, finding] : std::exchange(open, std::move(now))) close(std::move(finding));

  const bool is_worst =
      !latest_->findings.empty() && (!worst_ || latest_->findings[0].rank <= worst_->findings[0].rank);
  if (is_worst) worst_ = *latest_;
  if (is_worst || !worst_) watched_ns_ = dumps.span_ns();
}

void RecordedFindings::add_memory(const JvmIdentity& jvm, Fields record) {
  constexpr std::size_t kMostJvms = 256;
  auto reading = struct_from<MemoryReport>(record);
  reading.time_us = std::clamp<std::int64_t>(record.integer("time_us"), 0, INT64_MAX / 2);
  if (!reading.is_sound()) throw MalformedRecord();
  if (memory_.size() == kMostJvms && !memory_.contains(jvm)) {
    const auto oldest =
        std::ranges::min_element(memory_, {}, [](const auto& entry) { return entry.second.last().time_us; });
    judge_memory(oldest->first, oldest->second);
    memory_.erase(oldest);
  }
  MemorySeries& series = memory_[jvm];
  series.add(std::move(reading));
  series.has_stopped_short = true;
}

void RecordedFindings::note_end(const JvmIdentity& jvm) {
  if (const auto known = memory_.find(jvm); known != memory_.end()) known->second.has_stopped_short = false;
}

void RecordedFindings::judge_memory(const JvmIdentity& jvm, MemorySeries& series) {
  series.has_stopped_short = series.has_stopped_short && is_gone(jvm, series.last().time_us);
  const Evidence evidence{.memory = &series};
  for (FindingRecord& finding : describe_findings(apply_rules(evidence), evidence)) {
    finding.from_us = series.all()[0].time_us;
    finding.to_us = series.last().time_us;
    close(std::move(finding));
  }
}

void RecordedFindings::add_times(const JvmIdentity& jvm, const TimeCosts& times) {
  const auto memory = memory_.find(jvm);
  const Evidence evidence{.memory = memory == memory_.end() ? nullptr : &memory->second, .times = &times};
  Findings findings = apply_rules(evidence);
  std::erase_if(findings.all, [](const Finding& finding) { return rests_on(finding, Need::Memory); });
  std::ranges::for_each(findings.all, date_by_spells);
  for (FindingRecord& finding : describe_findings(findings, evidence)) {
    if (finding.to_us == 0) std::tie(finding.from_us, finding.to_us) = std::pair(times.from_us, times.to_us);
    close(std::move(finding));
  }
}

void RecordedFindings::add_life(const JvmLife& life) {
  const Evidence evidence{.life = &life};
  for (FindingRecord& finding : describe_findings(apply_rules(evidence), evidence)) close(std::move(finding));
}

void RecordedFindings::add_profiles(const CallTree& tree, const std::vector<const Profile*>& profiles) {
  for (auto& [jvm, series] : memory_) judge_memory(jvm, series);
  const Evidence evidence{.tree = &tree, .profiles = profiles};
  const Findings findings = apply_rules(evidence);
  note_undecided(findings.cannot_tell);
  std::int64_t end_us = 0;
  for (const Profile* profile : profiles)
    end_us = std::max(end_us, profile->kind->is_census ? profile->last_us : 0);
  for (FindingRecord& finding : describe_findings(findings, evidence)) {
    finding.to_us = end_us;
    finding.from_us = std::max<std::int64_t>(end_us - finding.lasted_ns / 1000, 0);
    close(std::move(finding));
  }
}

void RecordedFindings::close(FindingRecord finding) {
  constexpr std::size_t kMostKept = 200;
  closed_.insert(std::upper_bound(closed_.begin(), closed_.end(), finding, comes_before), std::move(finding));
  if (closed_.size() <= kMostKept) return;
  closed_.pop_back();
  ++left_out_;
}

void RecordedFindings::note_undecided(const std::vector<std::string>& kinds) {
  if (!cannot_tell_) cannot_tell_ = kinds;
  std::erase_if(*cannot_tell_, [&](const std::string& kind) {
    return std::find(kinds.begin(), kinds.end(), kind) == kinds.end();
  });
}

std::vector<FindingRecord> RecordedFindings::all() const {
  std::vector<FindingRecord> findings = closed_;
  for (const auto& [jvm, watched] : jvms_) {
    for (const auto& [subject, finding] : watched.open) findings.push_back(finding);
  }
  std::stable_sort(findings.begin(), findings.end(), comes_before);
  // What comes and goes must not push other trouble off the first screen.
  std::set<std::string> seen;
  std::vector<FindingRecord> firsts;
  std::vector<FindingRecord> repeats;
  for (FindingRecord& finding : findings)
    (seen.insert(subject_of(finding)).second ? firsts : repeats).push_back(std::move(finding));
  std::move(repeats.begin(), repeats.end(), std::back_inserter(firsts));
  return firsts;
}

}  // namespace jstk
