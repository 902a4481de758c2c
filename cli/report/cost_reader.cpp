#include "report/cost_reader.h"

#include "base/name_patterns.h"
#include "formats/read/foreign_text.h"
#include "libraries/libraries.h"
#include "report/hot_spot.h"

namespace jstk {
namespace {

constexpr std::int64_t kLongSpellNs = 100000000;

std::int64_t amount_in(Fields record, std::string_view name) {
  return std::clamp<std::int64_t>(record.integer(name), 0, std::int64_t{1} << 52U);
}

Spell spell_in(Fields record) { return {amount_in(record, "time_us"), amount_in(record, "duration_ns")}; }

void count_caller(Cost::Callers& callers, const std::string& caller) {
  constexpr std::size_t kMostCallers = 16;
  if (callers.size() < kMostCallers || callers.contains(caller)) ++callers[caller];
}

const ProfileKind& profile_kind_named(std::string_view name) {
  return *std::ranges::find(kProfileKinds, name, &ProfileKind::name);
}

}  // namespace

void CostReader::begin_recording(const JvmIdentity& jvm, Fields header) {
  constexpr std::size_t kMostJvms = 256;
  const Fields options = header["options"].type == FieldType::Object ? header["options"].items() : Fields();
  const bool has_waits = header.text("source") == kJfrSource ||
                         (!options.text("waits").empty() && options.text("waits") != "off");
  const bool is_wanted =
      (has_waits || !options.text("history").empty()) && (by_jvm.size() < kMostJvms || by_jvm.contains(jvm));
  TimeCosts* next = is_wanted ? &by_jvm[jvm] : nullptr;
  if (next != times_) complete();
  times_ = next;
  if (times_ == nullptr) return;
  if (times_->start_us == 0) times_->start_us = amount_in(header, "time_us");
  times_->has_waits = has_waits;
}

void CostReader::complete() {
  for (auto& [tid, run] : runs_) end_run(run);
  runs_.clear();
  find_hot_spots();
  cpu_costs_.clear();
}

void CostReader::find_hot_spots() {
  constexpr std::int64_t kLeastNs = 500000000;
  std::map<Cost*, std::vector<CountedStack>> by_cost;
  const Attributor attributor(tree_, profile_kind_named("cpu"), false);
  for (const auto& [leaf, samples] : cpu_costs_) {
    if (samples.cost != nullptr && samples.cost->ns >= kLeastNs)
      by_cost[samples.cost].push_back({leaf, samples.count, attributor.of(leaf).origin});
  }
  for (const auto& [cost, stacks] : by_cost) {
    if (std::string spot = hot_spot_of(tree_, stacks); !spot.empty()) cost->hot_spot = std::move(spot);
  }
}

void CostReader::take(std::string_view type, Fields record) {
  if (times_ == nullptr) return;
  if (type == "sample" && record.text("clock") == "cpu") return add_sample(record);
  if (type == "wait" || (type == "lock" && !times_->has_waits)) return add_wait(record, type == "lock");
  if (type == "task") return add_queued(record);
  if (type == "gc" || type == "safepoint") return add_pause(record, type == "gc");
  if (type == "dump" || type == "stats" || (type == "header" && !record.has("part")))
    times_->cover(amount_in(record, "time_us"));
  if (type != "safepoint_delay") return;
  if (Cost* cost = cost_at({Cause::Kind::Lagging}, stacks_.stack_of(record), record))
    times_->add(*cost, {amount_in(record, "time_us")}, amount_in(record, "delay_ns"), 1);
}

std::string CostReader::caller_in(std::uint32_t stack, std::uint32_t place) const {
  std::string caller;
  bool is_outside = false;
  for (std::uint32_t node = stack; node != 0 && caller.empty(); node = tree_.caller_of(node)) {
    const std::uint32_t frame = tree_.frame_of(node);
    const std::string& name = tree_.name_of(frame);
    if (is_outside && tree_.frames[frame].role == tree_.frames[place].role && name != tree_.name_of(place) &&
        name.find("ambda") == std::string::npos)
      caller = name;
    // A lambda's callers only pass it on.
    if (is_outside && name.find("ambda") != std::string::npos) break;
    is_outside = is_outside || (frame == place && name.find("ambda") == std::string::npos);
  }
  return caller;
}

Cost* CostReader::cost_at(Cause cause, const ReadStack& stack, Fields record) {
  const Attribution whose =
      Attributor(tree_, profile_kind_named(cause.kind == Cause::Kind::Wait ? "waits" : "cpu"), false)
          .of(stack.node);
  cause.place = tree_.name_of(whose.origin);
  const std::string caller = caller_in(stack.node, whose.origin);
  if (cause.means == "sleep") cause.caller = caller;
  Cost* cost = times_->cost_of(cause);
  if (cost == nullptr) return nullptr;
  if (cost->thread.empty()) cost->thread = record.text("thread");
  cost->has_other_threads = cost->has_other_threads || cost->thread != record.text("thread");
  // The name of one of the JVM's stubs tells nothing.
  if (cost->callee.empty() && whose.callee != Attribution::kNone &&
      tree_.frames[whose.callee].role != FrameRole::Plumbing)
    cost->callee = tree_.name_of(whose.callee);
  // A virtual thread is one task.
  cost->serves = cost->serves || stack.serves || record.has("virtual");
  cost->is_in_request = cost->is_in_request || stack.is_in_request;
  cost->is_event_loop = cost->is_event_loop || stack.is_event_loop ||
                        (cause.kind == Cause::Kind::Wait && must_not_block(record.text("thread")));
  cost->is_of_main_thread = cost->is_of_main_thread || stack.is_main;
  count_caller(cost->callers, caller);
  return cost;
}

void CostReader::add_wait(Fields record, bool is_of_lock) {
  constexpr std::int64_t kFewWakeUps = 8;
  const ReadStack stack = stacks_.stack_of(record);
  std::string means(is_of_lock ? "lock" : record.text("kind"));
  const std::string subject(is_of_lock ? "a lock" : record.text("for"));
  if (stack.opens_connection &&
      (means == "socket" || means == "own_server" || means == "sleep" || means == "lookup"))
    means = "connect";
  Cost* cost = cost_at({Cause::Kind::Wait, "", means == "file" ? without_numbers(subject) : subject, means},
                       stack, record);
  if (cost == nullptr) return;
  const Spell part = spell_in(record);
  const std::int64_t before_ns = amount_in(record, "waited_ns");
  if (record.has("wake_ups"))
    ++(record.integer("wake_ups") <= kFewWakeUps ? cost->back_to_back : cost->after_other_work);
  times_->add(*cost, part, amount_in(record, "lost_ns"), amount_in(record, "waits"));
  if (means == "pause" || before_ns + part.length_ns >= kLongSpellNs)
    TimeCosts::add_spell(*cost, {part.from_us - before_ns / 1000, before_ns + part.length_ns},
                         amount_in(record, "waits"));
}

void CostReader::add_queued(Fields record) {
  Cost* cost = cost_at({Cause::Kind::Wait, "", "a thread of " + std::string(record.text("pool")), "task"},
                       stacks_.stack_of(record), record);
  if (cost == nullptr) return;
  const Spell spell = spell_in(record);
  cost->is_of_main_thread = false;
  times_->add(*cost, spell, amount_in(record, "lost_ns"), amount_in(record, "tasks"));
  if (spell.length_ns >= kLongSpellNs) TimeCosts::add_spell(*cost, spell, amount_in(record, "tasks"));
}

// A collection has a record of each type, unless the JVM's events are off.
void CostReader::add_pause(Fields record, bool is_collection) {
  constexpr std::int64_t kLeastNs = 10000000;
  Spell spell = spell_in(record);
  const auto add = [&](const Cause& cause, Spell part) {
    Cost* cost = times_->cost_of(cause);
    if (cost != nullptr) times_->add(*cost, part, part.length_ns, 1);
    if (cost != nullptr && part.length_ns >= kLeastNs) TimeCosts::add_spell(*cost, part, 1);
    return cost;
  };
  has_gc_events_ = has_gc_events_ || is_collection;
  if (is_collection) {
    Cost* cost = add({Cause::Kind::Pause, "",
                      std::string(record.has("cause") ? record.text("cause") : "a collection"), "gc"},
                     spell);
    if (cost != nullptr && cost->freed_bytes < INT64_MAX / 2)
      cost->freed_bytes +=
          std::max<std::int64_t>(amount_in(record, "heap_before") - amount_in(record, "heap_after"), 0);
    if (cost == nullptr || !record.has("cpu_ns") || cost->measured_ns > INT64_MAX / 2 ||
        cost->cpu_ns > INT64_MAX / 2 || cost->major_faults > INT64_MAX / 2)
      return;
    cost->measured_ns += spell.length_ns;
    cost->cpu_ns += amount_in(record, "cpu_ns");
    cost->major_faults += amount_in(record, "major_faults");
    return;
  }
  const std::int64_t reach_ns = std::min(amount_in(record, "reach_ns"), spell.length_ns);
  if (reach_ns >= 5 * kLeastNs && record.has("held_up_by"))
    add({Cause::Kind::Pause, "", "a thread that was slow to stop", "reach"}, {spell.from_us, reach_ns});
  const std::string operation(record.text("operation"));
  const bool collects = operation.find("Collect") != std::string::npos ||
                        operation.find("GC") != std::string::npos || operation.starts_with("G1") ||
                        operation.starts_with('Z') || operation.starts_with("Shenandoah");
  spell.length_ns -= reach_ns;
  if (!collects || !has_gc_events_)
    add({Cause::Kind::Pause, "", operation, collects ? "gc" : "operation"}, spell);
}

// The outermost counts, since a set-up may itself search the class path.
NeedlessCost* CostReader::needless_in(std::uint32_t stack) {
  std::optional<NeedlessWork> outermost;
  for (std::uint32_t node = stack; node != 0 && times_->has_waits; node = tree_.caller_of(node)) {
    if (const auto work = needless_work_of(tree_.name_of(tree_.frame_of(node)))) outermost = work;
  }
  return outermost ? &times_->needless[*outermost] : nullptr;
}

void CostReader::end_run(Run& run) const {
  if (run.cost != nullptr && run.spell.length_ns >= kLongSpellNs) {
    TimeCosts::add_spell(*run.cost, run.spell, 1);
    const Attributor attributor(tree_, profile_kind_named("cpu"), false);
    count_caller(run.cost->callers_of_runs, caller_in(run.stack, attributor.of(run.stack).origin));
  }
  run = {};
}

void CostReader::add_sample(Fields record) {
  constexpr std::size_t kMostThreads = 1U << 16U;
  const ReadStack stack = stacks_.stack_of(record);
  const Spell spell = spell_in(record);
  const auto [known, is_new] = cpu_costs_.try_emplace(stack.node);
  if (is_new) known->second = {cost_at({Cause::Kind::Cpu}, stack, record), 0, needless_in(stack.node)};
  Cost* const place = known->second.cost;
  if (place == nullptr) return;
  ++known->second.count;
  times_->add(*place, {spell.from_us}, spell.length_ns, 1);
  if (NeedlessCost* needless = known->second.needless; needless != nullptr && needless->ns < INT64_MAX / 64) {
    needless->ns += spell.length_ns;
    needless->seconds.insert(spell.from_us / 1000000);
  }

  // A thread that runs on has its next sample within a few intervals.
  if (runs_.size() == kMostThreads) complete();
  Run& run = runs_[record.integer("tid")];
  if (run.cost != place || spell.from_us - run.spell.to_us() > spell.length_ns * 2 / 1000) end_run(run);
  if (run.cost == nullptr) run = {place, spell, stack.node};
  run.spell.length_ns =
      std::clamp<std::int64_t>(spell.to_us() - run.spell.from_us, 0, INT64_MAX / 2000) * 1000;

  if (stack.code == ReadStack::Code::Usual) return;
  const Cause::Kind kind =
      stack.code == ReadStack::Code::Deoptimizing ? Cause::Kind::Deoptimizing : Cause::Kind::Interpreted;
  if (Cost* cost = times_->cost_of({kind, tree_.name_of(stack.java_frame)})) {
    times_->add(*cost, {spell.from_us}, spell.length_ns, 1);
    cost->is_huge_method = cost->is_huge_method || stack.code == ReadStack::Code::Huge;
  }
}

}  // namespace jstk
