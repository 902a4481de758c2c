#include "sources/trace/method_matcher.h"

#include "base/text.h"
#include "libraries/task_sites.h"
#include "sources/trace/traced_sites.h"

namespace jstk {
namespace {

constexpr std::uint16_t kPrivateOrStatic = 0x000a;
constexpr std::uint16_t kNativeMethod = 0x0100;
constexpr std::uint16_t kAbstractMethod = 0x0400;
// A class that matches says more than any that merely resembles it.
constexpr std::size_t kOtherClass = 1000;

// The hook cannot run inside these.
void refuse_if_unsafe(const std::string& class_name, std::string_view method) {
  if (class_name == "java.lang.JstkHook") throw Error("it is jstk's own");
  if (class_name == "java.lang.Object" && method == "<init>") throw Error("the JVM treats it specially");
  if (method == "checkPackageAccess") throw Error("the JVM calls it to link the tracing code");
  if (class_name == "java.lang.VirtualThread" || class_name.starts_with("jdk.internal.vm.Continuation"))
    throw Error("it runs while a virtual thread is switched");
}

TaskPlan task_plan_of(std::size_t number) {
  constexpr std::int32_t kWithdraws = 0;
  static_assert(TaskSite::kNothing == TaskPlan::kNothing && TaskSite::kResult == TaskPlan::kResult);
  static_assert(kTaskSites[kWithdraws].role == TaskRole::Withdraw);
  const TaskSite& site = kTaskSites.at(number);
  return {static_cast<std::int32_t>(number),
          site.role == TaskRole::Submit && site.may_repeat ? kWithdraws : TaskPlan::kNothing, site.local,
          site.role >= TaskRole::Run && site.role <= TaskRole::RunStage, site.unless_calls};
}

std::size_t distance_to_class(const MethodPattern& pattern, const std::string& class_name) {
  const std::string wanted = pattern.name().substr(0, pattern.name().rfind('.'));
  const auto simple = [](std::string_view name) { return name.substr(name.find_last_of(".$") + 1); };
  // The user may have left out the method, or the package.
  if (class_name == pattern.name()) return kOtherClass;
  return kOtherClass + 1 + 4 * edit_distance(simple(wanted), simple(class_name)) +
         (simple(wanted).size() == wanted.size() ? 0 : edit_distance(wanted, class_name));
}

}  // namespace

class MethodMatcher::Chooser : public MethodChooser {
 public:
  Chooser(MethodMatcher& matcher, const std::string& class_name, const std::function<void()>& check)
      : matcher_(matcher), class_name_(class_name), check_(check) {}

  std::optional<SitePlan> plan_for(const MethodInClass& method) override {
    role_ = matcher_.role_of(class_name_, method);
    if (!role_.is_needed()) return std::nullopt;
    if (method.name == "<init>" && role_.label_rules != 0 && !role_.is_traced)
      throw Error("a constructor cannot set a label");
    if (method.name == "<init>") role_ = {role_.is_traced};
    if (role_.reports_calls()) refuse_if_unsafe(class_name_, method.name);
    check_();
    site_ = role_.reports_calls() ? site_number(class_name_, from_modified_utf8(method.name),
                                                from_modified_utf8(method.descriptor))
                                  : -1;
    SitePlan plan{site_, matcher_.needs_this_,
                  role_.label_rules != 0 || role_.level != 0 ||
                      (role_.is_traced && matcher_.options_.watches_entries())};
    if (role_.task_site != 0) plan.task = task_plan_of(role_.task_site - 1);
    if (role_.level != 0)
      plan.number_callee = [this](const CalledMethod& called) { return number_callee(called); };
    return plan;
  }
  void on_rewritten(const MethodInClass& /*method*/) override {
    if (site_ >= 0) sites.emplace_back(site_, role_);
  }
  void on_failure(const MethodInClass& method, const std::string& reason) override {
    matcher_.report_failure(
        class_name_ + "." + from_modified_utf8(method.name) + source_parameters(method.descriptor), reason);
  }

  std::vector<std::pair<std::int32_t, SiteRole>> sites;

 private:
  std::uint16_t number_callee(const CalledMethod& called) {
    const std::string holder = java_class_name(called.holder);
    const auto level = static_cast<std::uint16_t>(role_.level + 1);
    if (level <= matcher_.options_.call_tree_depth && called.name != "<init>" &&
        !matcher_.families_.add_call(holder, {selector_of(called.name, called.descriptor), 0, level}) &&
        !matcher_.has_too_many_callees_.exchange(true))
      matcher_.stream_->notify(
          LogLevel::Warn,
          "the call tree has over 2000 methods, and further ones are not looked into; lower its depth");
    return timed_call_number({holder, from_modified_utf8(called.name), from_modified_utf8(called.descriptor)},
                             called.line);
  }

  MethodMatcher& matcher_;
  const std::string& class_name_;
  const std::function<void()>& check_;
  std::int32_t site_ = 0;
  SiteRole role_{};
};

std::string selector_of(std::string_view name, std::string_view descriptor) {
  return std::string(name).append(descriptor);
}

MethodMatcher::MethodMatcher(std::shared_ptr<EventStream> stream, int release)
    : stream_(std::move(stream)), patterns_(options_.traced_methods) {
  for (const MethodPattern& pattern : patterns_) matches_.emplace_back("trace", pattern.text(), "method");
  const auto note = [this](const ValuePath& path) {
    needs_this_ = needs_this_ || path.root == ValuePath::Root::This;
  };
  for (const LabelRule& rule : options_.label_rules) {
    matches_.emplace_back("label", patterns_.emplace_back(rule.pattern).text(), "method");
    note(rule.path);
  }
  for (const ValuePath& path : options_.shown) note(path);
  for (const Condition& condition : options_.conditions) note(condition.path);
  for (std::size_t i = 0; options_.tasks && i < kTaskSites.size(); ++i) {
    const TaskSite& site = kTaskSites.at(i);
    if (release <= site.last_release) task_sites_.push_back(i);
    if (site.role == TaskRole::Begin)
      families_.add(std::string(site.class_name), {std::string(site.selector)});
  }
}

std::uint8_t MethodMatcher::task_site_of(const std::string& class_name, const std::string& selector) const {
  for (const std::uint8_t number : task_sites_) {
    const TaskSite& site = kTaskSites.at(number);
    if (selector.starts_with(site.selector) &&
        (site.role == TaskRole::Begin ? !families_.wishes_for(class_name, selector).empty()
                                      : matches_wildcard(site.class_name, class_name)))
      return number + 1;
  }
  return 0;
}

bool MethodMatcher::is_named(const std::string& class_name) const {
  return std::any_of(patterns_.begin(), patterns_.end(),
                     [&](const MethodPattern& pattern) { return pattern.names_class(class_name); });
}

void MethodMatcher::offer_for_implementing(const std::string& class_name, const MethodInClass& method,
                                           bool is_of_interface) {
  if ((method.access & kPrivateOrStatic) != 0 || (!is_of_interface && (method.access & kAbstractMethod) == 0))
    return;
  for (std::size_t i = 0; i < patterns_.size(); ++i) {
    if (patterns_[i].names_class(class_name) &&
        patterns_[i].matches(class_name, from_modified_utf8(method.name),
                             from_modified_utf8(method.descriptor)))
      families_.add(class_name, {selector_of(method.name, method.descriptor), i + 1});
  }
}

bool MethodMatcher::may_match_class(const std::string& class_name) {
  bool may_match =
      families_.has_wishes_for(class_name) || std::ranges::any_of(task_sites_, [&](std::uint8_t number) {
        return matches_wildcard(kTaskSites.at(number).class_name, class_name);
      });
  const std::lock_guard lock(mutex_);
  for (std::size_t i = 0; i < patterns_.size(); ++i) {
    if (patterns_[i].may_match_class(class_name)) {
      may_match = true;
    } else if (matches_[i].is_empty()) {
      const std::string& wanted = patterns_[i].name();
      const std::size_t distance = distance_to_class(patterns_[i], class_name);
      const bool lacks_package = distance == kOtherClass + 1 && wanted.find('.') != std::string::npos;
      matches_[i].add_miss(distance, class_name + (lacks_package ? wanted.substr(wanted.rfind('.')) : ".*"));
    }
  }
  return may_match;
}

SiteRole MethodMatcher::role_of(const std::string& class_name, const MethodInClass& method) {
  const std::string name = from_modified_utf8(method.name);
  const std::string descriptor = from_modified_utf8(method.descriptor);
  const bool has_code = (method.access & (kNativeMethod | kAbstractMethod)) == 0;
  SiteRole role{.task_site = task_site_of(class_name, name + descriptor)};
  std::set<std::size_t> implemented;
  for (const MethodFamilies::Wish& wish :
       families_.wishes_for(class_name, selector_of(method.name, method.descriptor))) {
    if (wish.pattern != 0 && (method.access & kPrivateOrStatic) == 0) implemented.insert(wish.pattern - 1);
    if (wish.level != 0 && (role.level == 0 || wish.level < role.level))
      role.level = static_cast<std::uint8_t>(wish.level);
  }
  const std::lock_guard lock(mutex_);
  for (std::size_t i = 0; i < patterns_.size(); ++i) {
    const MethodPattern& pattern = patterns_[i];
    const bool fits = implemented.contains(i) || pattern.matches(class_name, name, descriptor);
    const std::size_t traces = options_.traced_methods.size();
    if (fits && i < traces) role.is_traced = true;
    if (fits && i >= traces) role.label_rules |= 1U << (i - traces);
    if (fits && has_code) matches_[i].add_match(site_number(class_name, name, descriptor));
    if (!matches_[i].is_empty() || !pattern.may_match_class(class_name)) continue;
    std::string shown = class_name;
    shown.append(".").append(name).append(source_parameters(descriptor));
    if (!has_code)
      shown += (method.access & kNativeMethod) != 0 ? " (native)"
               : pattern.names_class(class_name)
                   ? " (abstract, and no loaded class implements it)"
                   : " (abstract; to trace its implementations, write its class in full, without *)";
    const std::string_view wanted = std::string_view(pattern.name()).substr(pattern.name().rfind('.') + 1);
    matches_[i].add_miss(fits ? 0 : 1 + edit_distance(wanted, name), shown);
  }
  if (role.is_traced && options_.call_tree_depth != 0) role.level = 1;
  if ((role.is_traced || role.label_rules != 0) && (method.access & kNativeMethod) != 0)
    natives_.insert(std::hash<std::string>()(class_name + name + descriptor));
  return has_code ? role : SiteRole();
}

bool MethodMatcher::may_match_one_of(const std::string& class_name,
                                     const std::vector<DeclaredMethod>& methods) {
  for (const DeclaredMethod& method : methods) {
    const std::string selector = selector_of(method.name, method.descriptor);
    if (!families_.wishes_for(class_name, selector).empty() || task_site_of(class_name, selector) != 0)
      return true;
    for (const MethodPattern& pattern : patterns_) {
      if (pattern.matches(class_name, from_modified_utf8(method.name), from_modified_utf8(method.descriptor)))
        return true;
    }
  }
  for (const DeclaredMethod& method : methods)
    role_of(class_name, {.access = method.access, .name = method.name, .descriptor = method.descriptor});
  return false;
}

std::string MethodMatcher::rewrite(const std::string& class_name, std::string_view file,
                                   const std::function<void()>& check,
                                   const std::function<void(std::int32_t, SiteRole)>& on_site) {
  families_.note_rewritten(class_name);
  Chooser chooser(*this, class_name, check);
  std::unique_lock lock(mutex_);
  std::vector<bool> were_empty;
  for (const PatternMatches& matches : matches_) were_empty.push_back(matches.is_empty());
  lock.unlock();
  std::string rewritten;
  try {
    rewritten = rewrite_class(file, chooser, stream_->options().threshold.count());
  } catch (const Error& error) {
    report_failure(class_name, error.what());
    return {};
  }
  lock.lock();
  if (!rewritten.empty()) classes_.insert(class_name);
  for (const auto& [site, role] : chooser.sites) {
    if (role.is_traced) sites_.insert(site);
    on_site(site, role);
  }
  for (std::size_t i = 0; i < matches_.size(); ++i) {
    if (tells_first_matches_ && were_empty[i] && !matches_[i].is_empty())
      matches_[i].report(*stream_, LogLevel::Info);
  }
  return rewritten;
}

bool MethodMatcher::has_rewritten(const std::string& class_name) {
  const std::lock_guard lock(mutex_);
  return classes_.contains(class_name);
}

void MethodMatcher::report_failure(const std::string& subject, const std::string& reason) {
  constexpr std::uint64_t kMostTold = 20;
  const std::lock_guard lock(mutex_);
  if (++failures_ > kMostTold) return;
  stream_->notify(LogLevel::Warn, subject + " is not traced, and stays as it was: " + reason +
                                      (failures_ == kMostTold ? "; further cases are only counted" : ""));
}

void MethodMatcher::report_late(const std::string& class_name) {
  const std::lock_guard lock(mutex_);
  // Until then, the trace has not begun.
  if (!tells_first_matches_ || ++late_classes_ > 1) return;
  stream_->notify(LogLevel::Warn, class_name +
                                      " loaded while other classes were being changed, so its first calls "
                                      "may be missing; late_classes counts such cases");
}

void MethodMatcher::report_so_far(LogLevel level_for_none) {
  const std::lock_guard lock(mutex_);
  tells_first_matches_ = true;
  for (PatternMatches& matches : matches_) {
    if (!matches.is_empty() || level_for_none != LogLevel::Off)
      matches.report(*stream_, level_for_none, " of the classes loaded so far");
  }
}

std::set<std::int32_t> MethodMatcher::finish(Counts& totals) {
  const std::lock_guard lock(mutex_);
  // The counts mean nothing unless all classes have been seen.
  for (PatternMatches& matches : matches_) {
    if (tells_first_matches_) matches.report(*stream_, LogLevel::Error);
  }
  if (!natives_.empty())
    stream_->notify(LogLevel::Info, "native methods have no bytecode, so " + std::to_string(natives_.size()) +
                                        " that match are not traced");
  if (classes_.empty() && failures_ != 0)
    stream_->notify(LogLevel::Error, "none of the methods that match could be traced");
  totals.emplace_back("traced_methods", sites_.size());
  totals.emplace_back("untraceable_methods", failures_ + natives_.size());
  if (late_classes_ != 0) totals.emplace_back("late_classes", late_classes_);
  return sites_;
}

}  // namespace jstk
