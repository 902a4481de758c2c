#include "findings/findings.h"

#include <unordered_set>

namespace jstk {

namespace {

// The threads that the one blames are among those that the other keeps waiting.
bool explains(const Finding& cause, const Finding& effect) {
  const std::unordered_set<std::uint32_t> blocked(cause.blocked.begin(), cause.blocked.end());
  return !effect.culprits.empty() &&
         std::ranges::all_of(effect.culprits, [&](std::uint32_t thread) { return blocked.contains(thread); });
}

void put_causes_first(std::vector<Finding>& findings) {
  constexpr std::ptrdiff_t kMaxOrdered = 24;
  const auto end = findings.begin() + std::min(std::ssize(findings), kMaxOrdered);
  for (auto effect = findings.begin(); effect != end; ++effect) {
    const auto cause = std::find_if(effect + 1, end, [&](const Finding& other) {
      return explains(other, *effect) && !explains(*effect, other);
    });
    if (cause != end) std::rotate(effect, cause, cause + 1);
  }
}

// Between two of its pauses, it shows no loop or another. The next reading tells whether it has left its own.
bool has_caught_a_poller_awake(const DumpSeries& dumps) {
  for (std::uint32_t i = 0; i < dumps.thread_count(); ++i) {
    const auto polled_otherwise = [&](const ThreadDump& /*then*/, const StackSummary& stack) {
      return stack.poll != CallSite::Loop::None && stack.poll != dumps.stack(i).poll && !stack.is_idle();
    };
    if (dumps.count_readings(i, polled_otherwise) + 1 == DumpSeries::kUsualLength) return true;
  }
  return false;
}

}  // namespace

bool rests_on(const Finding& finding, Need need) {
  bool is_needed = false;
  AllRules::for_each([&]<typename Rule>(const Rule* /*rule*/) {
    is_needed = is_needed || (finding.as<Rule>() != nullptr && std::ranges::count(Rule::kNeeds, need) != 0);
  });
  return is_needed;
}

bool needs_longer_watch(const DumpSeries& dumps) {
  if (has_caught_a_poller_awake(dumps)) return true;
  if (dumps.watched_ns() >= Stalls::kUsualLeastNs) return false;
  const Findings now = apply_rules({&dumps});
  const std::vector<bool> named = now.named(dumps);
  const Findings later = apply_rules({.dumps = &dumps, .least_ns = dumps.watched_ns()});
  return later.all.size() > now.all.size() || later.named(dumps) != named;
}

void date_by_spells(Finding& finding) {
  const auto* spike = finding.as<Spike>();
  // Past their limit, only the first spells are kept.
  if (spike == nullptr || spike->cost->spells.size() == TimeCosts::kMostSpells) return;
  finding.from_us = std::ranges::min(spike->cost->spells, {}, &Spell::from_us).from_us;
  finding.to_us = std::ranges::max(spike->cost->spells, {}, &Spell::to_us).to_us();
}

Findings apply_rules(const Evidence& evidence) {
  Findings findings;
  AllRules::for_each([&]<typename Rule>(const Rule* /*rule*/) {
    if (std::all_of(Rule::kNeeds.begin(), Rule::kNeeds.end(),
                    [&](Need need) { return evidence.has(need); })) {
      Rule::find(evidence, findings);
    } else if (requires { Rule::kIsOptional; }) {
      // Its evidence is seldom there, and another rule's doubt covers most of what it would find.
    } else if (std::ranges::count(findings.cannot_tell, std::string(Rule::kKind)) == 0) {
      findings.cannot_tell.emplace_back(Rule::kKind);
    }
    ++findings.rank;
  });
  std::stable_sort(findings.all.begin(), findings.all.end(), [](const Finding& a, const Finding& b) {
    return std::pair(a.rank, b.blocked.size()) < std::pair(b.rank, a.blocked.size());
  });
  put_causes_first(findings.all);
  return findings;
}

}  // namespace jstk
