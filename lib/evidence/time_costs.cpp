#include "evidence/time_costs.h"

#include <algorithm>
#include <span>

namespace jstk {
namespace {

// No sum of a damaged file's numbers overflows.
void add_bounded(std::int64_t& sum, std::int64_t more) {
  sum = std::min(sum + std::clamp<std::int64_t>(more, 0, INT64_MAX >> 16U), INT64_MAX >> 16U);
}

// The share of the first spells of `cost` for which the other has one that `fits`.
double share_of_spells(const Cost& cost, const Cost& other, const auto& fits) {
  constexpr std::size_t kMostCompared = 200;
  const auto compared = std::span(cost.spells).first(std::min(cost.spells.size(), kMostCompared));
  const auto count = std::ranges::count_if(compared, [&](const Spell& own) {
    return std::ranges::any_of(other.spells, [&](const Spell& theirs) { return fits(own, theirs); });
  });
  return compared.empty() ? 0 : static_cast<double>(count) / static_cast<double>(compared.size());
}

bool overlap(const Spell& one, const Spell& other) {
  return std::max(one.from_us, other.from_us) < std::min(one.to_us(), other.to_us());
}

bool lies_in(const Spell& own, const Spell& theirs) {
  const std::int64_t middle_us = own.from_us + own.length_ns / 2000;
  return theirs.from_us <= middle_us && middle_us <= theirs.to_us();
}

}  // namespace

std::int64_t Cost::usual_length_ns() const {
  std::vector<Spell> sorted = spells;
  std::ranges::sort(sorted, {}, &Spell::length_ns);
  return sorted.empty() ? 0 : sorted[sorted.size() / 2].length_ns;
}

std::int64_t Cost::count() const {
  std::int64_t sum = 0;
  for (const auto& [number, slot] : slots) add_bounded(sum, slot.count);
  return sum;
}

std::string Cost::usual_of(const Callers& callers) {
  std::int64_t all = 0;
  for (const auto& [name, count] : callers) all += count;
  const auto most =
      std::ranges::find_if(callers, [all](const auto& caller) { return caller.second * 3 > all * 2; });
  return most == callers.end() ? "" : most->first;
}

double Cost::share_ending_with(const Cost& other) const {
  return share_of_spells(*this, other, [](const Spell& own, const Spell& theirs) {
    const std::int64_t slack_us = 30000 + std::min(own.length_ns, theirs.length_ns) / 5000;
    return std::abs(own.to_us() - theirs.to_us()) <= slack_us && overlap(own, theirs);
  });
}

double Cost::share_during(const Cost& other) const { return share_of_spells(*this, other, overlap); }

bool Cost::takes_turns() const {
  return share_of_spells(*this, *this, [](const Spell& own, const Spell& theirs) {
           return &own != &theirs && lies_in(own, theirs);
         }) < 0.5;
}

Cost* TimeCosts::cost_of(const Cause& cause) {
  constexpr std::size_t kMostCauses = 4000;
  return all.size() < kMostCauses || all.contains(cause) ? &all[cause] : nullptr;
}

void TimeCosts::add(Cost& cost, Spell spell, std::int64_t lost_ns, std::int64_t count) {
  constexpr std::int64_t kMostSlots = 100;
  const std::int64_t first = spell.from_us / kSlotUs;
  const std::int64_t last = std::min(spell.to_us() / kSlotUs, first + kMostSlots);
  for (std::int64_t number = first; number <= last; ++number) {
    Cost::Slot& slot = cost.slots[number];
    const std::int64_t begin = std::max(spell.from_us, number * kSlotUs);
    const std::int64_t end = std::min(spell.to_us(), (number + 1) * kSlotUs);
    const double share =
        first == last ? 1 : static_cast<double>(end - begin) * 1000 / static_cast<double>(spell.length_ns);
    add_bounded(slot.ns, static_cast<std::int64_t>(share * static_cast<double>(lost_ns)));
    add_bounded(slot.count, number == first ? count : 0);
    slot.from_us = std::min(slot.from_us, begin);
    slot.to_us = std::max(slot.to_us, end);
  }
  add_bounded(cost.ns, lost_ns);
  cover(spell.from_us);
}

void TimeCosts::add_spell(Cost& cost, Spell spell, std::int64_t count) {
  constexpr std::int64_t kRoundingUs = 1000;
  const auto earlier =
      count != 0 ? cost.spells.end() : std::ranges::find_if(cost.spells, [&](const Spell& other) {
        return std::abs(other.from_us - spell.from_us) <= kRoundingUs;
      });
  if (earlier != cost.spells.end()) return void(*earlier = spell);
  if (cost.spells.size() < kMostSpells) cost.spells.push_back(spell);
  add_bounded(cost.long_count, count != 0 || cost.spells.size() == kMostSpells ? count : 1);
}

void TimeCosts::cover(std::int64_t time_us) {
  from_us = std::min(from_us, time_us);
  to_us = std::max(to_us, time_us);
}

std::int64_t TimeCosts::first_request_after(std::int64_t time_us) const {
  std::int64_t first_us = INT64_MAX;
  for (const auto& [cause, cost] : all) {
    if (!cost.is_in_request || cost.is_of_main_thread) continue;
    const auto slot =
        std::ranges::find_if(cost.slots, [&](const auto& each) { return each.second.from_us >= time_us; });
    if (slot != cost.slots.end()) first_us = std::min(first_us, slot->second.from_us);
  }
  return first_us;
}

std::int64_t TimeCosts::total_ns(Cause::Kind kind) const {
  std::int64_t sum = 0;
  for (const auto& [cause, cost] : all) sum += cause.kind == kind ? cost.ns : 0;
  return sum;
}

bool TimeCosts::has_patron(const Cost& cost) const {
  if (cost.is_in_request || cost.is_event_loop) return false;
  return std::ranges::any_of(all, [&cost](const auto& other) {
    return other.first.means == "future" && !other.second.serves && other.second.is_steady() &&
           cost.share_ending_with(other.second) >= 0.6;
  });
}

}  // namespace jstk
