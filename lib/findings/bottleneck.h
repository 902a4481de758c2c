// Again and again, several threads stand in line at one place, or tasks wait for a pool whose workers are all
// busy. Each wait may be short. A queue that only shrinks is that of a batch.
#pragma once

#include <algorithm>

#include "findings/finding.h"
#include "findings/spike.h"

namespace jstk {

struct Bottleneck {
  static constexpr const char* kKind = "bottleneck";
  static constexpr std::array kNeeds = {Need::Activities};
  static constexpr bool kIsOptional = true;

  // One of these two.
  const Activity* waiters = nullptr;
  const std::pair<const std::string, PoolLoad>* pool = nullptr;
  // What they wait behind. Null if unknown.
  const Activity* holder = nullptr;

  static void find(const Evidence& evidence, Findings& findings) {
    constexpr std::size_t kMostListed = 3;
    const Activities& seen = *evidence.activities;
    std::set<std::string> told = places_told(evidence, findings);
    std::vector<Bottleneck> found;
    // One call may stand in line for several locks.
    std::map<std::string, std::size_t> by_place;
    for (const auto& [key, activity] : seen.all) {
      if (activity.is_queueing && !activity.place.empty()) by_place[activity.place] += activity.sightings;
    }
    for (const auto& [key, activity] : seen.all) {
      if (activity.is_queueing && activity.threads.size() >= 2 &&
          activity.dumps >= std::max<std::size_t>(seen.dumps / 8, 3) &&
          std::max(activity.sightings, by_place[activity.place]) * 4 >= seen.dumps * 3)
        found.push_back({&activity, nullptr, most_seen(activity.holders)});
    }
    std::ranges::stable_sort(found, std::greater(),
                             [](const Bottleneck& each) { return each.waiters->sightings; });
    for (const auto& pool : seen.pools) {
      const std::vector<std::int64_t>& queued = pool.second.queued;
      const bool is_often_full =
          std::ranges::count(queued, 0) * 3 <= std::ssize(queued) * 2 && queued.size() * 2 > seen.dumps;
      if (is_often_full && !pool.second.work.empty() && (pool.second.has_overdue || !is_batch(queued)))
        found.push_back({nullptr, &pool, most_seen(pool.second.work)});
    }
    std::size_t listed = 0;
    for (const Bottleneck& each : found) {
      if ((each.waiters != nullptr && told.contains(each.waiters->place)) ||
          (each.pool != nullptr && told.contains(each.holder->place)) || ++listed > kMostListed)
        continue;
      if (each.holder != nullptr) told.insert(each.holder->place);
      if (each.waiters != nullptr) told.insert(each.waiters->place);
      findings.add(each, {});
    }
  }

 private:
  // Its tasks come all at once, and so the queue seldom rises.
  static bool is_batch(const std::vector<std::int64_t>& queued) {
    std::size_t rises = 0;
    for (std::size_t i = 1; i < queued.size(); ++i) rises += queued[i] > queued[i - 1] ? 1 : 0;
    return rises < std::max<std::size_t>(queued.size() / 8, 3);
  }

  static std::set<std::string> places_told(const Evidence& evidence, const Findings& findings) {
    std::set<std::string> places;
    for (const Finding& finding : findings.all) {
      for (const Threads* threads : {&finding.culprits, &finding.blocked}) {
        for (const std::uint32_t i : *threads)
          places.insert(place_of(evidence.dumps->dump(), evidence.dumps->thread(i)));
      }
      const auto* spike = finding.as<Spike>();
      if (spike == nullptr) continue;
      if (spike->cause->waits_inside()) places.insert(spike->cause->place);
      for (const auto& [cause, cost] : spike->followers) {
        if (cause->means != "own_server") places.insert(cause->place);
      }
    }
    return places;
  }
};

}  // namespace jstk
