#include "report/profile_set.h"

#include <utility>

#include "model/field_builder.h"
#include "model/struct_fields.h"

namespace jstk {

ProfileSet::ProfileSet(const ReportSettings& settings, CallTree& tree, std::span<const ProfileKind> kinds,
                       SampleStream* stream)
    : settings_(settings), tree_(tree), stream_(stream) {
  select(settings.selection.times);
  for (const bool is_late : {false, true}) {
    for (const ProfileKind& kind : kinds) {
      if (is_late == (kind.is_last_resort && settings_.output().is_for_people))
        sums_.push_back({{.kind = &kind}});
    }
  }
}

void ProfileSet::begin_file() {
  SelectingSink::begin_file();
  filter_.stacks.forget();
  is_file_new_ = true;
}

void ProfileSet::take(std::string_view type, Fields record) {
  if (std::exchange(is_file_new_, false)) filter_.range = range_for(record);
  if (type == "digest") return;
  if ((type == "header" || type == "dump") && is_page_ && record.has("flags")) {
    flags_.clear();
    StructFromFields{record}("flags", flags_);
  }
  if (type == "stack") return filter_.stacks.define_stack(record);
  if (type == "frame") return filter_.stacks.define_frame(record);
  if (type == "dump" && has_findings_ && filter_.range.contains(bounded_in(record, "time_us")))
    findings_.add_dump(recording_.first, record, settings_.app_packages);
  if (type == "memory" && has_findings_ && filter_.range.contains(bounded_in(record, "time_us")))
    findings_.add_memory(recording_.first, record);
  if (type == "stats" ||
      (filter_.range.to_us < TimeRange::kNever && filter_.range.to_us < bounded_in(record, "time_us")))
    findings_.note_end(recording_.first);
  if (has_findings_) lives_.take(type, record, filter_.range);
  if (type == "header" && has_findings_) costs_.begin_recording(JvmIdentity::of(record), record);
  if (has_findings_ && filter_.range.contains(bounded_in(record, "time_us"))) costs_.take(type, record);
  // Each part repeats the first header, and the errors so far.
  if (type != "header" && type != "notice") cover_until(bounded_in(record, "time_us"));
  if (add_samples(type == "unseen" ? record.text("of") : type, record)) return;
  if (type == "header") return add_header(record);
  if (type == "census") return begin_census(record);
  if (type == "skipped") add_skipped(record);
  losses_.take(type, record);
  if (filter_.range.overlaps(bounded_in(record, "time_us"), bounded_in(record, "duration_ns")))
    add_event(type, record);
}

void ProfileSet::add_event(std::string_view type, Fields record) {
  if (type == "safepoint") pauses_.add(record, filter_.range);
  if (is_page_ && (type == "gc" || type == "safepoint")) coverage_.add_pause(type, record);
  if (stream_ == nullptr) return;
  if (const std::optional<ReadStack> stack = filter_.stack_of_event(type, record))
    stream_->add_event(recording_.first.pid, type, record, stack->node);
}

// Without them, a method that is called often would rank too low. Their threads and callers are not known.
void ProfileSet::add_skipped(Fields record) {
  const std::string_view name = record.text("name");
  const std::string_view method = name.substr(0, name.find('('));
  FieldBuilder holder;
  holder.key("class").text(name == "*" ? "unknown" : method.substr(0, method.rfind('.')));
  if (name != "*") holder.key("method").text(method.substr(method.rfind('.') + 1));
  Sample sample{.time_us = bounded_in(record, "time_us"),
                .weight = {static_cast<std::uint64_t>(bounded_in(record, "count")),
                           static_cast<std::uint64_t>(bounded_in(record, "total_ns"))},
                .length_us = bounded_in(record, "duration_ns") / 1000};
  if (sample.weight.samples == 0 || !filter_.cut_to_range(sample)) return;
  for (ProfileSum& sum : sums_) {
    const ProfileKind& kind = *sum.profile.kind;
    if (kind.record_type != record.text("of") || kind.is_periodic || kind.is_census) continue;
    if (!is_page_ && !settings_.profile.empty() && settings_.profile != kind.name) continue;
    losses_.skipped[std::string(kind.record_type)] += sample.weight.samples;
    if (stream_ == nullptr && !settings_.has_filter()) add(sum, holder.view(), "(unknown)", sample);
  }
}

void ProfileSet::add_header(Fields record) {
  filter_.stacks.forget();
  recording_ = coverage_.begin_recording(record);
  is_foreign_ = is_foreign_ || record.has("source");
  const Fields options = record["options"].type == FieldType::Object ? record["options"].items() : Fields();
  part_ = bounded_in(record, "part", 1);
  if (options.text("history").empty()) losses_.parts[recording_].insert(part_);
  // Each part has the time of the first.
  if (part_ == 1) cover_until(bounded_in(record, "time_us"));
  losses_.is_history = losses_.is_history || !options.text("history").empty();
  if (stream_ != nullptr) stream_->begin_recording(record);
  for (ProfileSum& sum : sums_) {
    const ProfileKind& kind = *sum.profile.kind;
    if (!kind.is_periodic && !kind.is_census && !kind.option.empty() &&
        is_recorded(kind, [&](std::string_view name) { return options.text(name); }))
      sum.may_be_empty = true;
  }
}

void ProfileSet::begin_census(Fields record) {
  for (ProfileSum& sum : sums_) {
    const ProfileKind& kind = *sum.profile.kind;
    if (!kind.is_census || kind.record_type != record.text("of") ||
        !filter_.range.contains(bounded_in(record, "time_us")))
      continue;
    sum.may_be_empty = true;
    sum.censuses.begin(recording_, part_, record);
  }
}

void ProfileSet::cover(std::int64_t from_us, std::int64_t to_us) {
  coverage_.cover(from_us, to_us);
  if (slicing_ != nullptr) slices_.include(from_us);
  if (!is_page_) return;
  for (slices_.include(std::max(from_us, to_us - 1)); slices_.are_too_many();) join_slices();
}

// A recording ran at all times between its records, also where a profile has no samples.
void ProfileSet::cover_until(std::int64_t time_us) {
  const auto [first_us, last_us] = coverage_.note_record(time_us);
  if (first_us < filter_.range.to_us && last_us >= filter_.range.from_us)
    cover(std::max(first_us, filter_.range.from_us), std::min(last_us, filter_.range.to_us));
}

void ProfileSet::join_slices() {
  slices_.widen();
  for (ProfileSum& sum : sums_) sum.profile.weights.join_slices();
}

bool ProfileSet::needs_samples(const ProfileKind& kind, bool has_earlier_kind) const {
  if (is_page_ || (has_findings_ && kind.is_census)) return true;
  if (!settings_.profile.empty()) return settings_.profile == kind.name;
  // Text starts with an overview of all profiles.
  const bool shows_all = settings_.output().is_for_people || settings_.output().has_all_profiles;
  return stream_ != nullptr || (shows_all && !kind.is_last_resort) || !has_earlier_kind;
}

bool ProfileSet::add_samples(std::string_view type, Fields record) {
  bool holds_samples = false;
  bool has_earlier_kind = false;
  for (ProfileSum& sum : sums_) {
    const ProfileKind& kind = *sum.profile.kind;
    if (stream_ != nullptr && !stream_->takes(kind)) continue;
    holds_samples = holds_samples || type == kind.record_type;
    if (type == kind.record_type && (kind.name_field.empty() || record.text(kind.name_field) == kind.name)) {
      sum.exist = sum.exist || !kind.is_census;
      if (auto* census = kind.is_census && !is_unseen(record)
                             ? sum.censuses.find(recording_, bounded_in(record, "time_us"))
                             : nullptr)
        --census->missing_records;
      if (needs_samples(kind, has_earlier_kind)) add_record(sum, record);
      break;
    }
    has_earlier_kind = has_earlier_kind || sum.exist;
  }
  return holds_samples;
}

void ProfileSet::add_record(ProfileSum& sum, Fields record) {
  const ProfileKind& kind = *sum.profile.kind;
  Sample sample;
  if (!filter_.weigh(kind, record, sample)) return;
  if (kind.unit == Unit::Bytes && !record.has(kind.count_field) && !is_unseen(record))
    sum.profile.counts_records = true;
  cover(sample.time_us, sample.time_us + sample.length_us);
  if (kind.list_field.empty()) return add(sum, record, thread_in(record, "thread"), sample);
  for (const Field item : record.list(kind.list_field))
    add(sum, item.items(), thread_in(item.items(), "name"), sample);
}

// The page stays small by having fewer and wider slices.
void ProfileSet::add(ProfileSum& sum, Fields holder, std::string_view thread, Sample sample) {
  constexpr std::size_t kMostWeights = 1500000;
  constexpr std::int64_t kFewestSlices = 100;
  const ProfileKind& kind = *sum.profile.kind;
  auto* census = kind.is_census ? sum.censuses.find(recording_, sample.time_us) : nullptr;
  if (kind.is_census && (stream_ != nullptr || census == nullptr)) return;
  if (!filter_.describe(kind, holder, thread, sample)) return;
  if (census != nullptr) return ProfileSum::add_to_census(*census, holder, sample);
  if (stream_ != nullptr) {
    sum.count(sample);
    return stream_->add(
        {kind, recording_.first.pid, holder, thread, sample.time_us, sample.weight, sample.stack.node});
  }
  sum.add(sample, tree_, slicing_);
  if (is_page_ && sum.profile.weights.size() > kMostWeights && slices_.count() > kFewestSlices) join_slices();
}

void ProfileSet::complete() {
  for (ProfileSum& sum : sums_) sum.complete(coverage_, tree_, slicing_);
  costs_.complete();
  lives_.complete();
  for (JvmLife& life : lives_.all) {
    if (const auto times = costs_.by_jvm.find(life.jvm); times != costs_.by_jvm.end())
      life.first_request_us = times->second.first_request_after(life.start_us);
    lives_.add_early_samples(life);
    findings_.add_life(life);
  }
  for (const auto& [jvm, times] : costs_.by_jvm) findings_.add_times(jvm, times);
  if (has_findings_) findings_.add_profiles(tree_, all());
}

void ProfileSet::restart() {
  for (ProfileSum& sum : sums_) sum = {{.kind = sum.profile.kind}};
}

std::vector<const Profile*> ProfileSet::all() const {
  std::vector<const Profile*> found;
  for (const ProfileSum& sum : sums_) {
    const Profile& profile = sum.profile;
    if (profile.total.samples != 0 || profile.census.unexamined_bytes != 0) found.push_back(&profile);
  }
  return found;
}

bool ProfileSet::has(const ProfileKind& kind) const {
  return std::any_of(sums_.begin(), sums_.end(), [&](const ProfileSum& sum) {
    return sum.profile.kind == &kind &&
           (sum.profile.total.samples != 0 || (sum.may_be_empty && !coverage_.covered().empty()));
  });
}

const Profile& ProfileSet::of_kind(const ProfileKind& kind) const {
  return std::find_if(sums_.begin(), sums_.end(),
                      [&](const ProfileSum& sum) { return sum.profile.kind == &kind; })
      ->profile;
}

}  // namespace jstk
