// Hands each record to the parts that make a report of it: the filter, the sums, the findings, or a stream.
#pragma once

#include "formats/export/sample_stream.h"
#include "report/cost_reader.h"
#include "report/life_reader.h"
#include "report/losses.h"
#include "report/pauses.h"
#include "report/profile_sum.h"
#include "report/recorded_findings.h"

namespace jstk {

class ProfileSet : public SelectingSink {
 public:
  ProfileSet(const ReportSettings& settings, CallTree& tree,
             std::span<const ProfileKind> kinds = kProfileKinds, SampleStream* stream = nullptr);

  void begin_file() override;
  void take(std::string_view type, Fields record) override;
  void pass_over(const JvmIdentity& jvm, std::int64_t length_us) override {
    costs_.by_jvm[jvm].unread_ns += length_us * 1000;
  }
  // After the last record, and before the functions below.
  void complete();
  // Forgets the samples, and keeps the definitions.
  void restart();

  // Those that have something to show.
  [[nodiscard]] std::vector<const Profile*> all() const;
  [[nodiscard]] const Profile& of_kind(const ProfileKind& kind) const;
  // Also if it was recorded, and there was nothing to sample.
  [[nodiscard]] bool has(const ProfileKind& kind) const;

  // Some of the records are made of another tool's file.
  [[nodiscard]] bool is_foreign() const { return is_foreign_; }
  // Of the last JVM that has any.
  [[nodiscard]] const std::vector<std::string>& flags() const { return flags_; }
  [[nodiscard]] const ReportSettings& settings() const { return settings_; }
  // One for each kind.
  [[nodiscard]] const std::vector<ProfileSum>& sums() const { return sums_; }
  [[nodiscard]] const SampleFilter& filter() const { return filter_; }
  [[nodiscard]] const Coverage& coverage() const { return coverage_; }
  [[nodiscard]] const Losses& losses() const { return losses_; }
  [[nodiscard]] const Pauses& pauses() const { return pauses_; }
  [[nodiscard]] const TimeSlices& slices() const { return slices_; }
  [[nodiscard]] const RecordedFindings& findings() const { return findings_; }

  [[nodiscard]] const std::map<JvmIdentity, TimeCosts>& costs() const { return costs_.by_jvm; }
  [[nodiscard]] const std::vector<JvmLife>& lives() const { return lives_.all; }

 private:
  void add_header(Fields record);
  // Returns whether the record is of a type that holds samples.
  bool add_samples(std::string_view type, Fields record);
  [[nodiscard]] bool needs_samples(const ProfileKind& kind, bool has_earlier_kind) const;
  void add_record(ProfileSum& sum, Fields record);
  void add(ProfileSum& sum, Fields holder, std::string_view thread, Sample sample);
  void add_skipped(Fields record);
  void add_event(std::string_view type, Fields record);
  void begin_census(Fields record);
  void cover(std::int64_t from_us, std::int64_t to_us);
  void cover_until(std::int64_t time_us);
  void join_slices();

  const ReportSettings& settings_;
  CallTree& tree_;
  SampleStream* const stream_;
  const bool is_page_ = settings_.output().is_interactive;
  // Findings name threads and methods, which a filter may have left out.
  const bool has_findings_ = settings_.output().is_for_people && !settings_.has_filter();

  SampleFilter filter_{
      settings_, tree_,
      stream_ == nullptr && (settings_.by_thread || settings_.output().has_threads_and_labels)};
  std::vector<ProfileSum> sums_;
  TimeSlices slices_ = settings_.slice_us != 0 ? TimeSlices(settings_.slice_us) : TimeSlices();
  // Null unless the report tells times apart.
  const TimeSlices* const slicing_ = is_page_ || settings_.slice_us != 0 ? &slices_ : nullptr;
  Coverage coverage_;
  Losses losses_;
  Pauses pauses_;
  RecordedFindings findings_;
  LifeReader lives_{tree_, filter_.stacks};
  CostReader costs_{tree_, filter_.stacks};

  bool is_foreign_ = false;
  std::vector<std::string> flags_;
  bool is_file_new_ = true;
  Coverage::Key recording_;
  std::int64_t part_ = 1;
};

}  // namespace jstk
