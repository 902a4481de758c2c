#include "sources/trace/task_follower.h"

#include <bit>
#include <set>

#include "evidence/attribution.h"
#include "libraries/fork_join.h"
#include "libraries/jdk_executors.h"
#include "libraries/task_sites.h"
#include "model/set_aside_labels.h"
#include "recording/sampling.h"
#include "runtime/jvm_resources.h"
#include "sources/trace/call_recorder.h"
#include "support/log.h"

namespace jstk {
namespace {

// What a thread keeps while it runs a task. Zero if there is nothing to undo.
struct TaskToken {
  std::uint64_t generation : 10;
  std::uint64_t has_labels : 1;
  std::uint64_t place : 14;
  std::uint64_t size : 9;
  std::uint64_t floor : 9;
  std::uint64_t listed : 21;
};

// Most tasks touch only this. It is never freed, so they need no gate, whose counter all threads would share.
struct TaskTraffic {
  // Zero between recordings.
  std::atomic<std::uint32_t> generation;
  const Vm* vm;
  const ThreadHandles* handles;
  // One task in so many is sampled.
  std::atomic<std::uint32_t> interval;
  std::uint32_t budget;
  bool methods_set_labels;
  // No thread has had labels, so none need be looked for when a task begins.
  std::atomic<bool> has_seen_labels;

  // Tasks from before the recording may still be queued. The runs of a shared Runnable cannot be paired with
  // its submissions until they are gone.
  std::atomic<bool> has_backlog;

  alignas(64) std::atomic<std::uint32_t> sampled;
  std::atomic<std::uint64_t> unfollowed;
  Handovers<1U << 16U> queued;
  Handovers<1U << 14U> stages;
  TaskTurns turns;
  // Of the workers that are between a `Begin` and an `End`.
  ThreadPlaces<MethodLabels::kThreads> workers;
  std::array<TaskToken, MethodLabels::kThreads> worker_tokens;
};

std::atomic<TaskTraffic*> the_traffic{nullptr};

std::int64_t nano_time() { return Duration(Clock::now().time_since_epoch()).count(); }

// One call of the hook.
class TaskStep {
 public:
  TaskStep(TaskTraffic& traffic, JNIEnv* jni, std::uint32_t hash)
      : traffic_(traffic), jni_(jni), hash_(hash) {}

  void submit(const TaskSite& site, jobject task) {
    const std::optional<std::uint32_t> turn = site.may_repeat ? traffic_.turns.submit(hash_) : 0;
    if (!turn || (*turn != 0 && traffic_.has_backlog)) return void(++traffic_.unfollowed);
    const std::uint32_t weight = site.role <= TaskRole::Schedule ? draw_weight() : 0;
    if (weight == 0 && !may_have_labels()) return;
    ThreadLabel thread;
    if (!with_retries([&] { return read_java_label(*traffic_.vm, java_thread(), true, thread); })) return;
    if (weight == 0 && thread.labels_size == 0) return;

    auto handover = std::make_unique<Handover>(Handover{fitted(thread.labels())});
    if (thread.labels_size != 0 && !traffic_.has_seen_labels) traffic_.has_seen_labels = true;
    if (weight != 0 || (site.role != TaskRole::Attach &&
                        handover->labels.find(label_text::kCallKey[0]) != std::string::npos))
      with_follower([&](TaskFollower& follower) {
        follower.note_submission(jni_, site.role == TaskRole::Schedule ? task : nullptr, thread, weight,
                                 *handover);
      });
    count_loss(site.role == TaskRole::Attach ? traffic_.stages.put(key(0), std::move(handover))
                                             : traffic_.queued.put(key(*turn), std::move(handover)));
  }

  void withdraw() {
    traffic_.turns.withdraw(hash_);
    if (const auto handover = traffic_.queued.take(key(0)); handover && handover->listed != 0)
      with_follower([&](TaskFollower& follower) { follower.forget(handover->listed); });
  }

  TaskToken run(const TaskSite& site) {
    const std::optional<std::uint32_t> turn = site.may_repeat ? traffic_.turns.start(hash_) : 0;
    const bool is_stage = site.role == TaskRole::RunStage;
    std::unique_ptr<Handover> handover =
        !turn ? nullptr : (is_stage ? traffic_.stages.take(key(0)) : traffic_.queued.take(key(*turn)));
    const bool is_other_work = site.role == TaskRole::Run || site.role == TaskRole::Begin;
    if (!handover && !(is_other_work && traffic_.has_seen_labels)) return {};
    if (handover && (handover->sample || handover->listed != 0))
      with_follower([&](TaskFollower& follower) { follower.note_start(jni_, *handover); });

    TaskToken token{.listed = handover ? handover->listed : 0};
    std::string_view texts = handover ? std::string_view(handover->labels) : "";
    std::string with_notes = notes_for_own_labels();
    if (!with_notes.empty()) texts = with_notes.insert(0, texts);
    MethodLabels& labels = *MethodLabels::instance.load(std::memory_order_relaxed);
    if (const std::int64_t id = own_id();
        id != 0 && (!texts.empty() || (is_other_work && labels.has_any(id)))) {
      MethodLabels::Undo undo{};
      token.has_labels = labels.push(id, texts, undo, true) ? 1 : 0;
      token.place = undo.place;
      token.size = undo.size;
      token.floor = undo.floor;
      if (token.has_labels == 0) ++traffic_.unfollowed;
    }
    if (is_stage && handover) {
      handover->has_fired = true;
      count_loss(traffic_.stages.put(key(0), std::move(handover)));
    }
    token.generation = traffic_.generation;
    return token.has_labels != 0 || token.listed != 0 ? token : TaskToken();
  }

  void leave(TaskToken token) {
    if (token.generation != traffic_.generation) return;
    if (token.has_labels != 0) MethodLabels::instance.load()->pop({token.place, token.size, token.floor});
    if (token.listed != 0) with_follower([&](TaskFollower& follower) { follower.note_end(token.listed); });
  }

  void begin(const TaskSite& site) {
    end();
    const TaskToken token = run(site);
    if (token.generation == 0) return;
    const std::size_t place = own_id() == 0 ? MethodLabels::kThreads : traffic_.workers.claim(own_id());
    if (place == MethodLabels::kThreads) return leave(token);
    traffic_.worker_tokens.at(place) = token;
  }

  void end() {
    const std::size_t place =
        traffic_.has_seen_labels && own_id() != 0 ? traffic_.workers.find(own_id()) : MethodLabels::kThreads;
    if (place == MethodLabels::kThreads) return;
    leave(traffic_.worker_tokens.at(place));
    traffic_.workers.release(place);
  }

 private:
  [[nodiscard]] std::uint64_t key(std::uint32_t turn) const { return std::uint64_t{turn + 1} << 32U | hash_; }
  [[nodiscard]] Address java_thread() const { return traffic_.handles->java_thread_of(jni_); }

  // Any call into the JVM returns only after the collection that hid what was to be read.
  bool with_retries(const auto& read) {
    for (int attempt = 0; attempt < 4; ++attempt) {
      if (read()) return true;
      jni_->ExceptionCheck();
    }
    ++traffic_.unfollowed;
    return false;
  }

  std::int64_t own_id() {
    if (id_ == 0) with_retries([this] { return (id_ = read_own_id(*traffic_.vm, java_thread())) != 0; });
    return id_;
  }

  bool may_have_labels() {
    return is_jar_loaded.load(std::memory_order_relaxed) ||
           (traffic_.methods_set_labels && MethodLabels::instance.load()->has_any(own_id()));
  }

  // Empty unless the thread has labels from the jar, as one has that helps a pool while it waits.
  std::string notes_for_own_labels() {
    if (!is_jar_loaded.load(std::memory_order_relaxed)) return {};
    ThreadLabel thread;
    if (!with_retries([&] { return read_java_label(*traffic_.vm, java_thread(), true, thread); })) return {};
    id_ = thread.id;
    if (thread.labels_size == 0) return {};
    std::array<char, MethodLabels::kRoom> of_methods{};
    return notes_to_set_aside(thread.labels().substr(MethodLabels::instance.load()->copy(id_, of_methods)));
  }

  static void with_follower(const auto& action) {
    const Gate<CallRecorder>::Visit recorder(CallRecorder::gate());
    if (recorder && recorder->tasks() != nullptr) action(*recorder->tasks());
  }

  void count_loss(const std::unique_ptr<Handover>& lost) {
    if (lost && !lost->has_fired) ++traffic_.unfollowed;
  }

  // Zero if this task is not sampled.
  std::uint32_t draw_weight() {
    const std::uint32_t interval = traffic_.interval.load(std::memory_order_relaxed);
    if (random_below(interval) != 0) return 0;
    if (++traffic_.sampled > traffic_.budget && interval < 1U << 24U) {
      traffic_.sampled = traffic_.budget / 2;
      traffic_.interval = 2 * interval;
    }
    return interval;
  }

  // A task that submits the next one may add the same keys again and again.
  std::string fitted(std::string_view texts) {
    constexpr std::size_t kUsualRoom = MethodLabels::kRoom / 2;
    if (texts.size() <= kUsualRoom) return std::string(texts);
    std::string kept = RunningCalls::call_labels_in(texts);
    kept.erase(0, kept.size() - std::min(kept.size(), 4 * RunningCalls::kLabelSize));
    for (const auto& [name, value] : decode_labels(texts)) {
      const std::string label = encode_label(name, value);
      if (kept.size() + label.size() <= MethodLabels::kRoom) {
        kept += label;
      } else {
        ++traffic_.unfollowed;
      }
    }
    return kept;
  }

  TaskTraffic& traffic_;
  JNIEnv* const jni_;
  const std::uint32_t hash_;
  std::int64_t id_ = 0;
};

// Of a ScheduledThreadPoolExecutor's task, as System.nanoTime. Negative if a subclass has wrapped it.
std::int64_t due_time_of(JNIEnv* jni, jvmtiEnv* jvmti, jobject task) {
  const LocalReference type(jni, jni->GetObjectClass(task));
  if (class_name(jvmti, type.get()) != kScheduledTaskClass) return -1;
  jfieldID time = jni->GetFieldID(type.get(), "time", "J");
  jni->ExceptionClear();
  return time == nullptr ? -1 : jni->GetLongField(task, time);
}

bool is_carrier(const Vm& vm, Address java_thread) {
  static thread_local std::optional<bool> known;
  if (known) return *known;
  JavaObjects objects(vm);
  bool carries = false;
  if (objects.read_steadily([&] {
        carries = objects.class_name_of(objects.thread_at(java_thread).object()).ends_with("CarrierThread");
      }))
    known = carries;
  return carries;
}

// The names of the pools in which tasks wait. Nothing if a collection was in the way.
std::optional<std::set<std::string>> backlogged_pools(const Vm& vm) {
  JavaObjects objects(vm, std::chrono::milliseconds(100));
  const std::vector<ThreadRef> threads = list_java_threads(vm);
  FoundPools found;
  if (!objects.read_steadily([&] { found = find_pools(objects, threads, false); })) return std::nullopt;
  std::set<std::string> names;
  for (const Pool& pool : found.pools) {
    if (pool.queued > 0 && !is_fork_join_pool(pool.class_name)) names.insert(pool.name);
  }
  return names;
}

}  // namespace

void TaskFollower::start(const ThreadHandles& handles) {
  if (the_traffic == nullptr) the_traffic = static_cast<TaskTraffic*>(map_zeroed_pages(sizeof(TaskTraffic)));
  TaskTraffic& traffic = *the_traffic;
  traffic.vm = &recorder_.jvm().vm;
  traffic.handles = &handles;
  traffic.interval = 1;
  // For each half of a second.
  traffic.budget = recorder_.options().history.empty() ? 1000 : 25;
  traffic.methods_set_labels = !recorder_.options().label_rules.empty() || recorder_.options().traces();
  traffic.unfollowed = 0;
  traffic.has_seen_labels = false;
  traffic.queued.clear();
  traffic.stages.clear();
  traffic.turns.clear();
  recorder_.stream().add_chore([&traffic] {
    const std::uint64_t sampled = traffic.sampled.exchange(0);
    if (sampled < traffic.budget / 2)
      traffic.interval = std::max<std::uint64_t>(
          traffic.interval * std::max<std::uint64_t>(sampled, 1) * 2 / traffic.budget, 1);
  });
  std::optional<std::set<std::string>> backlogged = backlogged_pools(*traffic.vm);
  traffic.has_backlog = !backlogged || !backlogged->empty();
  recorder_.stream().add_chore([&traffic, backlogged]() mutable {
    const auto now = traffic.has_backlog ? backlogged_pools(*traffic.vm) : std::nullopt;
    if (!now) return;
    if (!backlogged) backlogged = now;
    std::erase_if(*backlogged, [&](const std::string& name) { return !now->contains(name); });
    traffic.has_backlog = !backlogged->empty();
  });
  traffic.generation = generation_;
}

void TaskFollower::finish(Counts& totals) {
  TaskTraffic* traffic = the_traffic;
  if (traffic == nullptr || traffic->generation.exchange(0) == 0) return;
  traffic->queued.clear();
  traffic->stages.clear();
  for (std::size_t place = 0; place < MethodLabels::kThreads; ++place) {
    if (traffic->workers.is_taken(place)) traffic->workers.release(place);
  }
  totals.emplace_back("unfollowed_tasks", traffic->unfollowed);
  if (traffic->unfollowed != 0)
    recorder_.stream().notify(
        LogLevel::Warn,
        std::to_string(traffic->unfollowed) +
            " tasks were not followed, since tens of thousands were "
            "waiting, or a shared Runnable was rejected, or a queue has not been empty since the start");
}

void TaskFollower::note_submission(JNIEnv* jni, jobject scheduled, const ThreadLabel& thread,
                                   std::uint32_t weight, Handover& handover) {
  constexpr std::uint32_t kListedDepth = 32;
  const std::string calls = RunningCalls::call_labels_in(handover.labels);
  const bool is_listed = !calls.empty() && calls_.wants_task(calls);
  const std::int64_t due_ns = scheduled == nullptr ? 0 : due_time_of(jni, jvmti_, scheduled);
  if ((weight == 0 && !is_listed) || due_ns < 0) return;
  Handover::Sample sample{.weight = weight};
  sample.frames = recorder_.own_frames(jni, weight != 0 ? recorder_.stream().depth() : kListedDepth,
                                       kHookFrames, sample.end);
  sample.submitted_ns = std::max(nano_time(), due_ns);
  if (is_listed) handover.listed = calls_.add_task(calls, {sample.frames, sample.submitted_ns});
  if (weight == 0) return;
  ThreadLabel named = thread;
  named.tid = gettid();
  sample.thread.assign(named.bytes().begin(), named.bytes().end());
  handover.sample = std::make_unique<Handover::Sample>(std::move(sample));
}

void TaskFollower::note_start(JNIEnv* jni, Handover& handover) {
  const std::int64_t now_ns = nano_time();
  const Address self = recorder_.java_thread_of(jni);
  ThreadLabel worker;
  read_own_label(recorder_.jvm().vm, self, true, worker);
  const std::string name =
      worker.is_virtual && worker.name_size == 0 ? "#" + std::to_string(worker.id) : name_in(worker);
  if (handover.sample) write_sample(*handover.sample, now_ns, name);
  if (handover.listed == 0) return;
  // Such a task only lets a virtual thread go on.
  if (!worker.is_virtual && is_carrier(recorder_.jvm().vm, self))
    return forget(std::exchange(handover.listed, 0));
  calls_.change_task(handover.listed, [&](RunningCalls::Task& task) {
    task.started_ns = now_ns;
    task.thread = name;
  });
}

void TaskFollower::note_end(std::uint32_t listed) {
  calls_.change_task(listed, [](RunningCalls::Task& task) { task.ended_ns = nano_time(); });
}

void TaskFollower::write_sample(const Handover::Sample& sample, std::int64_t started_ns,
                                const std::string& worker) {
  constexpr std::uint64_t kLeastNs = 1000000;
  const std::int64_t waited_ns = std::max<std::int64_t>(started_ns - sample.submitted_ns, 1);
  const std::uint64_t lost_ns = sampled_weight(waited_ns * sample.weight, kLeastNs);
  if (lost_ns == 0) return;
  FieldBuilder fields;
  fields.key("pool").text(pool_of(worker)).key("lost_ns").integer(static_cast<std::int64_t>(lost_ns));
  fields.key("tasks").integer(count_for(lost_ns, waited_ns));
  RawEvent{.type = "task",
           .time_us = recorder_.stream().unix_time_us_at(Clock::time_point(Duration(sample.submitted_ns))),
           .duration_ns = waited_ns,
           .end = sample.end,
           .has_stack = true,
           .frames = sample.frames,
           .thread = sample.thread,
           .fields = fields.view()}
      .push_to(recorder_.stream().ring());
}

void TaskFollower::write_tasks(FieldBuilder& fields, const RunningCalls::Call& call, std::int64_t start_ns,
                               std::int64_t end_ns) {
  if (call.unlisted_tasks != 0) fields.key("unlisted_tasks").integer(call.unlisted_tasks);
  if (call.tasks.empty()) return;
  fields.key("tasks").open_list();
  for (const RunningCalls::Task& task : call.tasks) {
    const auto until = [end_ns](std::int64_t time_ns) {
      return time_ns == 0 ? end_ns : std::min(time_ns, end_ns);
    };
    // A timer, such as that of a time limit, which has not come due.
    if (task.submitted_ns > end_ns) continue;
    const Frame place = recorder_.telling_frame(task.submitter);
    fields.open_object().key("class").text(place.class_name).key("method").text(place.name);
    if (place.line > 0) fields.key("line").integer(place.line);
    fields.key("after_ns").integer(task.submitted_ns - start_ns);
    fields.key("queued_ns").integer(std::max<std::int64_t>(until(task.started_ns) - task.submitted_ns, 0));
    if (task.started_ns != 0)
      fields.key("thread")
          .text(task.thread)
          .key("ran_ns")
          .integer(until(task.ended_ns) - until(task.started_ns));
    fields.close();
  }
  fields.close();
}

jlong on_hook_task(JNIEnv* jni, jobject task, jint hash, jint site, jlong token) noexcept {
  TaskTraffic* traffic = the_traffic.load(std::memory_order_acquire);
  if (traffic == nullptr || traffic->generation.load(std::memory_order_acquire) == 0 ||
      std::cmp_greater_equal(site, kTaskSites.size()))
    return 0;
  const int saved_errno = errno;
  TaskToken result{};
  run_logged([&] {
    TaskStep step(*traffic, jni, hash);
    if (site < 0) return step.leave(std::bit_cast<TaskToken>(token));
    const TaskSite& where = kTaskSites.at(site);
    if (where.role == TaskRole::End) return step.end();
    if (task == nullptr) return;
    if (where.role <= TaskRole::Attach) return step.submit(where, task);
    if (where.role == TaskRole::Withdraw) return step.withdraw();
    if (where.role == TaskRole::Begin) return step.begin(where);
    result = step.run(where);
  });
  errno = saved_errno;
  return std::bit_cast<jlong>(result);
}

}  // namespace jstk
