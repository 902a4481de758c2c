// The part of the agent that keeps the JVM's events and hooks in step with the recordings.
#include <set>
#include <thread>

#include "app/agent.h"
#include "hotspot/perf_counters.h"
#include "runtime/own_environment.h"
#include "support/agent_thread.h"
#include "support/log.h"

namespace jstk {

// Where an environment does harm, one is made only for what cannot do without.
bool Agent::needs_jvmti(const Recording& recording) const {
  return jvmti_ != nullptr || !vm_.facts().is_slowed_by_any_jvmti || recording.needs_jvmti() ||
         PerfFiles::are_wanted_by(recording.options());
}

// Frames are named without them. A history never ends, so it goes without the field `method_id`.
bool Agent::wants_method_ids() {
  const auto active = active_recordings();
  return expects_api_calls_ || std::any_of(active.begin(), active.end(), [](const auto& recording) {
           return recording->options().history.empty();
         });
}

// False if there is nothing to do, or another thread is about to do it.
bool Agent::begin_updating_events() {
  const auto active = active_recordings();
  const bool is_needed =
      engine() != nullptr &&
      (has_events_on_ || std::any_of(active.begin(), active.end(),
                                     [this](const auto& recording) { return needs_jvmti(*recording); }));
  return is_needed && !exiting_ && !is_updating_events_.exchange(true);
}

// Only a thread that is attached to the JVM can change events, and a stuck JVM would hold that one up.
void Agent::update_events_soon() {
  if (!begin_updating_events()) return;
  try {
    start_agent_thread("events", [this] { attach_and_update_events(); });
  } catch (const std::exception&) {
    is_updating_events_ = false;
    throw;
  }
}

// Undoing a recording must not depend on a new thread, which the JVM may have no room for.
void Agent::on_recording_ended() {
  if (begin_updating_events()) attach_and_update_events();
  const std::lock_guard lock(mutex_);
  if (!exiting_) forget_ended_recordings();
}

void Agent::attach_and_update_events() {
  JNIEnv* jni = await_attachment();
  is_updating_events_ = false;
  if (jni == nullptr) return;
  run_logged([&] {
    connect_to_jvm(jni, false);
    update_events(jni, false);
  });
  java_vm_->DetachCurrentThread();
}

// Attaching makes a java.lang.Thread, and an OutOfMemoryError can end the JVM. Null once there is no more
// need.
JNIEnv* Agent::await_attachment() {
  using namespace std::chrono_literals;
  std::string name = std::string(kOwnThreadPrefix) + "events";
  JavaVMAttachArgs arguments{JNI_VERSION_1_6, name.data(), nullptr};
  const PerfCounters counters(vm_.tables);
  std::set<std::pair<std::shared_ptr<Recording>, LogLevel>> told;
  // A healthy heap may look full just before a collection.
  const Clock::time_point is_lasting_from = Clock::now() + 3s;
  for (Duration pause = 100ms; !exiting_ && (has_events_on_ || !active_recordings().empty());) {
    JNIEnv* jni = nullptr;
    if (!counters.is_heap_full()) {
      if (java_vm_->AttachCurrentThreadAsDaemon(reinterpret_cast<void**>(&jni), &arguments) == JNI_OK)
        return jni;
      // Each failure may have cost a full collection.
      pause = std::min<Duration>(pause * 4, 1min);
    }
    for (const auto& recording : active_recordings()) {
      const Options& options = recording->options();
      const bool is_asked_for = options.asks_for_events() || PerfFiles::are_wanted_by(options);
      const LogLevel level =
          is_asked_for && Clock::now() >= is_lasting_from ? LogLevel::Error : LogLevel::Warn;
      if ((is_asked_for || !options.events.empty()) && !recording->is_connected() &&
          told.emplace(recording, level).second)
        recording->notify(level, "events and tracing cannot begin while the JVM's heap is full");
      if (level == LogLevel::Error) recording->start_counting();
    }
    std::this_thread::sleep_for(pause);
  }
  return nullptr;
}

// Makes what the JVM does for us fit the recordings that are running now.
void Agent::update_events(JNIEnv* jni, bool is_launch) {
  const std::lock_guard lock(jvm_mutex_);
  if (exiting_) return;
  // A recording that ends from here on is still to be undone.
  has_events_on_ = true;
  const JvmAccess access{java_vm_,
                         jni,
                         jvmti_,
                         *handles_,
                         is_launch,
                         had_jvmti_at_launch_ || vm_.facts().always_knows_dependencies,
                         [this] { update_events_soon(); }};
  std::vector<std::shared_ptr<Recording>> recordings;
  {
    const std::lock_guard inner(mutex_);
    recordings = recordings_;
  }
  for (const auto& recording : recordings) {
    if (!recording->is_active()) recording->disconnect_sources(access);
  }
  recordings = active_recordings();
  set_events(jvmti_, {JVMTI_EVENT_DATA_DUMP_REQUEST}, !recordings.empty());

  if (!wants_method_ids()) method_ids_.rest(jvmti_);
  for (const auto& recording : recordings) {
    recording->start_sources(engine()->jvm, engine()->capturer);
    recording->connect_sources(access);
    recording->let_sources_catch_up(access);
  }
  perf_files_.update(java_vm_, options_, recordings);
  const std::lock_guard inner(mutex_);
  forget_ended_recordings();
  has_events_on_ = !recordings.empty() || !recordings_.empty();
}

}  // namespace jstk
