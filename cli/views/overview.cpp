#include "views/overview.h"

#include <fmt/format.h>

#include <algorithm>
#include <map>

#include "base/text.h"
#include "evidence/attribution.h"
#include "evidence/progress.h"
#include "evidence/stack_summary.h"
#include "model/labels.h"
#include "views/memory_text.h"
#include "wording/excerpts.h"
#include "wording/phrases.h"
#include "wording/units.h"

namespace jstk {
namespace {

constexpr std::size_t kMaxRows = 10;

// Any one of several threads that are named alike.
std::string group_text(const ThreadDump& thread) {
  return thread.name.empty() ? "a thread without a name" : pool_of(thread.name);
}

void write_use(Output& out, const Health& health, double cpu_share) {
  if (health.heap_used > 0)
    out << fmt::format("About {} of {} MB of the heap are in use.\n", health.heap_used >> 20,
                       health.heap_max >> 20);
  if (health.resident_bytes > 0) {
    out << fmt::format("The process has {} MB resident", health.resident_bytes >> 20)
        << (cpu_share < 0 ? "" : fmt::format(", and uses {:.0f}% of a processor", 100 * cpu_share)) << ".\n";
  }
  if (health.waiting_connections > 0)
    out << "Waiting to be accepted or read: " << count_text(health.waiting_connections, "connection")
        << ".\n";
}

void write_main_thread(Output& out, const Dump& dump, const std::vector<StackSummary>& stacks) {
  Threads keepers;
  for (std::uint32_t i = 0; i < stacks.size(); ++i) {
    const ThreadDump& thread = dump.threads[i];
    if (thread.id != 0 && !thread.daemon && !has_left_main(thread)) keepers.push_back(i);
    if (stacks[i].is_main && stacks[i].is_idle())
      out << printable(name_text(thread) + " " + activity_text(dump, thread) + in_place_text(dump, thread))
          << ".\n";
  }
  if (!keepers.empty() && std::ranges::any_of(dump.threads, has_left_main))
    out << "The main method has returned. The JVM lives on for " << printable(names_text(dump, keepers))
        << ".\n";
}

// A read that returns at once is no wait for work. A native frame alone does not tell whether it does.
bool runs_in_read(const Dump& dump, const ThreadDump& thread, const StackSummary& stack, bool uses_cpu) {
  if (stack.wait != MethodRole::Reads || !is_running(thread)) return false;
  const auto top = std::ranges::find(thread.frames, Frame::Kind::Java,
                                     [&](std::uint32_t index) { return dump.frames[index].kind; });
  return uses_cpu || dump.frames[*top].mode != "native";
}

void write_work(Output& out, const Dump& dump, const std::vector<StackSummary>& stacks, const Watch& watch) {
  struct Group {
    std::string name;
    std::string activity;
    bool is_idle;
    Threads threads;
    double cpu_share = 0;
  };
  std::map<std::pair<std::string, std::string>, Group> groups;
  for (std::uint32_t i = 0; i < stacks.size(); ++i) {
    const ThreadDump& thread = dump.threads[i];
    const double share = i < watch.thread_shares.size() ? watch.thread_shares[i] : 0;
    const std::string place = thread.id == 0 || thread.carried_id != 0 ? "" : in_place_text(dump, thread);
    const bool uses_cpu = share >= 0.002;
    const bool is_idle = stacks[i].is_idle() && !runs_in_read(dump, thread, stacks[i], uses_cpu);
    if (place.empty() || (is_idle && !uses_cpu)) continue;
    const std::string activity =
        is_idle ? "is between two pieces of work" : activity_text(dump, thread) + place;
    Group& group =
        groups.try_emplace({pool_of(thread.name), activity}, Group{name_text(thread), activity, is_idle})
            .first->second;
    if (!group.threads.empty()) group.name = group_text(thread);
    group.threads.push_back(i);
    group.cpu_share += share;
  }
  std::vector<Group> rows;
  rows.reserve(groups.size());
  for (auto& [key, group] : groups) rows.push_back(std::move(group));
  std::ranges::stable_sort(rows, std::greater(), [&](const Group& row) {
    return std::pair(!row.is_idle, count_of(dump, row.threads));
  });
  out << "\n"
      << (rows.empty() ? "No thread had work at the last reading."
                       : out.bold(fmt::format("{:>7} {:>6}  {}", "THREADS", "CPU%", "WHAT EACH DOES")))
      << "\n";
  for (const Group& row : std::span(rows).first(std::min(rows.size(), kMaxRows))) {
    const ThreadDump& first = dump.threads[row.threads[0]];
    out << fmt::format("{:7} {:>6}  {} {}", count_of(dump, row.threads),
                       watch.cpu_share < 0 ? "-" : fmt::format("{:.1f}", 100 * row.cpu_share),
                       printable(row.name), printable(row.activity))
        << (first.asleep_ns < 1000000000 ? "" : ", for " + long_duration_text(first.asleep_ns)) << "\n";
    if (!first.values.empty())
      out << "                working on " << printable(labels_text(first.values)) << "\n";
  }
  if (rows.size() > kMaxRows)
    out << fmt::format("and {} more groups; 'jstk top' shows them all\n", rows.size() - kMaxRows);
}

// Such as ", 620 times for about 42 ms". Empty if it has no long waits.
std::string waits_text(const TimeCosts& times, const Activity& activity) {
  const ThreadDump& thread = activity.example();
  const std::string means = purpose_of_wait(activity.reading->stacks[activity.thread].wait).first;
  std::int64_t ns = 0;
  std::int64_t count = 0;
  for (const auto& [cause, cost] : times.all) {
    const bool is_io = cause.means == "socket" || cause.means == "own_server" || cause.means == "file";
    if (cause.kind != Cause::Kind::Wait || cause.place != activity.place ||
        pool_of(cost.thread) != pool_of(thread.name) || (thread.io ? !is_io : cause.means != means))
      continue;
    // The first and the last of few are cut by the ends of the time.
    ns += cost.long_count * 4 >= cost.count() * 3 ? cost.usual_length_ns() * cost.count() : cost.ns;
    count += cost.count();
  }
  if (count < 3) return {};
  return fmt::format(", {} times for about {}", count, duration_text(ns / count));
}

void write_usual_work(Output& out, const Activities& seen, const TimeCosts* times) {
  std::vector<const Activity*> rows;
  for (const auto& [key, activity] : seen.all) {
    if (activity.sightings * 10 >= seen.dumps) rows.push_back(&activity);
  }
  std::ranges::stable_sort(rows, std::greater(), &Activity::sightings);
  out << "\n"
      << (rows.empty()
              ? "The threads had hardly any work."
              : out.bold(fmt::format("{:>7}  WHAT THEY DO, on average over {} dumps", "THREADS", seen.dumps)))
      << "\n";
  for (const Activity* row : std::span(rows).first(std::min(rows.size(), kMaxRows))) {
    const Dump& dump = row->reading->dump;
    const bool has_caller = !row->caller.empty() && !row->caller.starts_with("lambda$");
    out << fmt::format("{:7.1f}  ", static_cast<double>(row->sightings) / static_cast<double>(seen.dumps))
        << printable((row->threads.size() == 1 ? name_text(row->example()) : group_text(row->example())) +
                     " " + activity_text(dump, row->example()) +
                     (row->place.empty() ? "" : " in " + row->place) +
                     (has_caller ? ", called by " + row->caller : "") +
                     (times == nullptr || is_running(row->example()) ? "" : waits_text(*times, *row)))
        << "\n";
  }
  if (const std::size_t shown = std::min(rows.size(), kMaxRows); shown != 0 && seen.all.size() > shown)
    out << fmt::format("Rarer activities are left out: {}.\n", seen.all.size() - shown);
}

void write_pools(Output& out, const Dump& dump) {
  std::vector<Pool> pools = dump.pools;
  std::stable_sort(pools.begin(), pools.end(), [](const Pool& a, const Pool& b) {
    return std::pair(a.busy, a.workers.size()) > std::pair(b.busy, b.workers.size());
  });
  if (!pools.empty())
    out << "\n"
        << out.bold(fmt::format("{:>7} {:>6} {:>7}  {}", "THREADS", "BUSY", "QUEUED", "POOL")) << "\n";
  for (std::size_t i = 0; i < std::min(pools.size(), kMaxRows); ++i)
    out << fmt::format("{:7} {:6} {:7}  {}\n", pools[i].workers.size(), pools[i].busy, pools[i].queued,
                       printable(pools[i].name));
  if (pools.size() > kMaxRows) out << fmt::format("and {} more pools\n", pools.size() - kMaxRows);
}

}  // namespace

void write_overview(Output& out, const Dump& dump, const Watch& watch) {
  const std::vector<StackSummary> stacks = summarise_stacks(dump);
  write_use(out, dump.health, watch.cpu_share);
  if (dump.memory && dump.memory->resident_bytes - dump.memory->part(MemoryPart::Name::Heap).bytes >
                         std::max<std::int64_t>(dump.memory->resident_bytes / 2, 200 << 20))
    out << largest_parts_text(*dump.memory) << " 'jstk memory' shows more.\n";
  write_main_thread(out, dump, stacks);
  if (watch.activities != nullptr && watch.activities->dumps != 0) {
    write_usual_work(out, *watch.activities, watch.times);
  } else if (!dump.threads.empty()) {
    write_work(out, dump, stacks, watch);
  }
  write_pools(out, dump);
}

}  // namespace jstk
