// Decides which methods `trace`, `label`, `calltree` and `tasks` mean, and keeps the account of what was
// matched, rewritten and refused. Any thread may call. It never waits for the JVM.
#pragma once

#include "hotspot/vm_classes.h"
#include "recording/pattern_matches.h"
#include "sources/trace/classfile/class_rewriter.h"
#include "sources/trace/method_families.h"
#include "sources/trace/site_role.h"

namespace jstk {

// As a MethodFamilies::Wish has it.
std::string selector_of(std::string_view name, std::string_view descriptor);

class MethodMatcher {
 public:
  MethodMatcher(std::shared_ptr<EventStream> stream, int release);

  // These two also note near misses. Class names have dots.
  bool may_match_class(const std::string& class_name);
  SiteRole role_of(const std::string& class_name, const MethodInClass& method);
  // It notes only near misses, since not all of these need be in the class file.
  bool may_match_one_of(const std::string& class_name, const std::vector<DeclaredMethod>& methods);

  // Whether a pattern names the class, without a wildcard. Only then are the implementations of its methods
  // wanted.
  [[nodiscard]] bool is_named(const std::string& class_name) const;
  void offer_for_implementing(const std::string& class_name, const MethodInClass& method,
                              bool is_of_interface);
  MethodFamilies& families() { return families_; }

  // The new class file, or nothing. `check` may throw a reason to leave a method alone. `on_site` is told of
  // each method that was changed.
  std::string rewrite(const std::string& class_name, std::string_view file,
                      const std::function<void()>& check,
                      const std::function<void(std::int32_t, SiteRole)>& on_site);
  [[nodiscard]] bool has_rewritten(const std::string& class_name);
  void report_failure(const std::string& subject, const std::string& reason);
  // Its code may run before it is changed.
  void report_late(const std::string& class_name);

  // Once the classes that were loaded have been seen. From then on, a pattern's first match is told at once.
  void report_so_far(LogLevel level_for_none);
  // Returns the sites that were traced.
  std::set<std::int32_t> finish(Counts& totals);

 private:
  class Chooser;

  // As a SiteRole has it.
  [[nodiscard]] std::uint8_t task_site_of(const std::string& class_name, const std::string& selector) const;

  const std::shared_ptr<EventStream> stream_;
  const Options& options_ = stream_->options();
  // Those of `trace`, and then those of `label`.
  std::vector<MethodPattern> patterns_;
  bool needs_this_ = false;
  // Places in kTaskSites.
  std::vector<std::uint8_t> task_sites_;
  MethodFamilies families_;

  std::recursive_mutex mutex_;
  // One for each pattern.
  std::vector<PatternMatches> matches_;
  std::set<std::int32_t> sites_;
  std::set<std::string> classes_;
  std::uint64_t failures_ = 0;
  std::uint64_t late_classes_ = 0;
  // Hashes of their names.
  std::set<std::size_t> natives_;
  bool tells_first_matches_ = false;
  std::atomic<bool> has_too_many_callees_{false};
};

}  // namespace jstk
