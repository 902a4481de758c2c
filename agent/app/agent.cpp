#include "app/agent.h"

#include <sys/utsname.h>

#include <bit>

#include "app/interposed.h"
#include "app/jar_calls.h"
#include "app/jvmti_callbacks.h"
#include "app/own_jvm.h"
#include "app/sources.h"
#include "app/stats.h"
#include "base/error.h"
#include "base/text.h"
#include "capture/fault_guard.h"
#include "capture/method_labels.h"
#include "capture/signal_stack.h"
#include "dump/dump_builder.h"
#include "model/formats.h"
#include "model/set_aside_labels.h"
#include "os/loader_locks.h"
#include "os/own_file.h"
#include "os/spare_descriptors.h"
#include "recording/file_sink.h"
#include "runtime/function_table.h"
#include "runtime/jvm_resources.h"
#include "runtime/own_environment.h"
#include "store/history.h"
#include "store/record_file.h"
#include "support/agent_thread.h"
#include "support/log.h"

namespace jstk {
namespace {

std::atomic<Agent*> the_agent{nullptr};
std::mutex creation_mutex;

// Where jstk.jar has set a label of the same key, that holds.
void add_method_labels(const MethodLabels& labels, Dump& dump) {
  std::array<char, MethodLabels::kRoom> texts{};
  for (ThreadDump& thread : dump.threads)
    thread.labels = decode_labels({texts.data(), labels.copy(thread.id, texts)}, thread.labels);
}

void tell_of_missing_jvmti(Recording& recording) {
  const Options& options = recording.options();
  std::string losses;
  if (options.cpu) losses += "; platform threads that live for less than 0.1 s may get no samples";
  if (options.wants(VmEvent::Gc)) losses += "; to record garbage collections all the same, add --events=gc";
  if (!losses.empty())
    recording.notify(
        LogLevel::Info,
        "jstk leaves JVMTI off, since it would slow this JVM's virtual threads for good" + losses);
}

// The rest of the command may hold secrets. The launcher has joined its words with blanks, which a jar's path
// may have too.
std::string application_in(const std::string& command) {
  for (std::size_t end = 0; (end = command.find(".jar", end)) != std::string::npos;) {
    std::string path = command.substr(0, end += 4);
    if ((end == command.size() || command[end] == ' ') && access(path.c_str(), F_OK) == 0) return path;
  }
  std::string application = command.substr(0, command.find(' '));
  try {
    for (std::string& word : split(Process::self().read("cmdline"), '\0')) {
      if (word.size() > application.size() && (command + " ").starts_with(word + " "))
        application = std::move(word);
    }
  } catch (const OutOfDescriptors&) {
    // The first word has to do.
  }
  return application;
}

}  // namespace

Agent* Agent::find() { return the_agent.load(std::memory_order_acquire); }

Agent& Agent::obtain(JavaVM* vm, bool at_launch) {
  const std::lock_guard lock(creation_mutex);
  if (the_agent == nullptr) {
    the_agent = new Agent(vm, at_launch);
    run_logged([] { start_control_server(*find()); });
    // Native code that calls exit tells the JVM nothing.
    static_cast<void>(std::atexit([] { run_logged([] { find()->on_exit(); }); }));
  }
  return *the_agent;
}

Agent::Agent(JavaVM* java_vm, bool at_launch)
    : java_vm_(java_vm), vm_(memory_, symbols_of(java_vm)), method_ids_(vm_.facts().makes_method_ids_slowly) {
  claim_process();
  make_positions_precise(at_launch);
  // With -Xcheck:jni the JVM would report our fault handler on the application's stdout.
  if (vm_.flags.is_on("CheckJNICalls")) GuardedMemory::read_through_kernel();
}

// Has the compilers record positions between safepoints too. The generated code stays the same.
void Agent::make_positions_precise(bool at_launch) {
  const Address flag = vm_.flags.address_of("DebugNonSafepoints");
  const bool is_default = flag != 0 && vm_.flags.is_default("DebugNonSafepoints");
  if (is_default) *std::bit_cast<bool*>(flag) = true;
  vm_.layout.code.precise_positions = vm_.flags.is_on("DebugNonSafepoints") && (at_launch || !is_default);
}

Agent::Engine* Agent::engine() {
  if (Engine* ready = engine_.load(std::memory_order_acquire)) return ready;
  const std::lock_guard lock(mutex_);
  if (engine_ != nullptr || !engine_failure_.empty() || !vm_.is_running()) return engine_;
  if (GuardedMemory::is_direct()) install_fault_guard();
  try {
    vm_.resolve_running();
    locate_thread_locals(vm_, nullptr);
  } catch (const Error& error) {
    engine_failure_ = error.what();
    return nullptr;
  }
  if (const std::string warning = vm_.untested_warning(); !warning.empty()) log(LogLevel::Warn, warning);
  auto* created = new Engine(vm_);
  created->capturer.configure(capture_settings_);
  return engine_ = created;
}

Agent::Engine& Agent::require_engine() {
  if (Engine* running = engine()) return *running;
  const std::lock_guard lock(mutex_);
  throw Error(engine_failure_.empty() ? "the JVM is still starting; try again in a moment" : engine_failure_);
}

// Changing classes runs their loaders' code, which may never return.
std::unique_lock<std::recursive_timed_mutex> Agent::lock_jvm_within(Duration patience) {
  std::unique_lock lock(jvm_mutex_, patience);
  if (!lock)
    throw Error("a recording is still changing classes; try again, and 'jstk dump' shows if that is stuck");
  return lock;
}

void Agent::open_jvmti() {
  const std::lock_guard lock(jvm_mutex_);
  if (jvmti_ == nullptr) jvmti_ = open_jvmti_with_callbacks(java_vm_);
}

void Agent::connect_to_jvm(JNIEnv* jni, bool needs_all_ids) {
  const std::lock_guard lock(jvm_mutex_);
  require_engine();
  open_jvmti();
  if (handles_ == nullptr) handles_ = new ThreadHandles(vm_, jni);
  locate_thread_locals(vm_, jni);
  try {
    if (api_ == nullptr && api_failure_.empty())
      api_ = new StackApi(vm_, engine()->capturer, *handles_, api_counters_, jni);
  } catch (const Error& error) {
    api_failure_ = error.what();
  }
  // Only the C API needs all ids. If this JVM lacks something for it, the other features still work.
  if (needs_all_ids && api_ == nullptr) throw Error(api_failure_);
  if (needs_all_ids || wants_method_ids()) method_ids_.start(jvmti_, jni, needs_all_ids);
}

jvmtiError Agent::admit(jvmtiEnv* env, JNIEnv** jni) {
  const bool attached = java_vm_->GetEnv(reinterpret_cast<void**>(jni), JNI_VERSION_1_6) == JNI_OK;
  const bool is_ready = api_ != nullptr && method_ids_.keep_complete() && !exiting_;
  if (attached && is_ready && looks_live(env)) return JVMTI_ERROR_NONE;
  jvmtiPhase phase{};
  const jvmtiError error = env->GetPhase(&phase);
  if (error != JVMTI_ERROR_NONE) return error;
  if (phase != JVMTI_PHASE_LIVE) return JVMTI_ERROR_WRONG_PHASE;
  if (!attached) return JVMTI_ERROR_UNATTACHED_THREAD;
  const auto lock = lock_jvm_within(std::chrono::seconds(5));
  connect_to_jvm(*jni, true);
  return JVMTI_ERROR_NONE;
}

bool Agent::is_virtual(jthread thread) const {
  JNIEnv* jni = nullptr;
  if (thread == nullptr || !vm_.facts().has_virtual_threads ||
      java_vm_->GetEnv(reinterpret_cast<void**>(&jni), JNI_VERSION_1_6) != JNI_OK)
    return false;
  const ExceptionSetAside exception(jni);
  return is_virtual_thread(jni, thread);
}

void Agent::configure(Options options, bool at_launch) {
  if (!options.history.empty()) options.file = options.history;
  const auto lock = lock_jvm_within(std::chrono::seconds(10));
  JNIEnv* jni = nullptr;
  const bool is_asked_for = !options.file.empty() || options.traceable || PerfFiles::are_wanted_by(options) ||
                            options.wants(VmEvent::Exception);
  if (is_asked_for || jvmti_ != nullptr || !vm_.facts().is_slowed_by_any_jvmti) {
    open_jvmti();
    if (at_launch) reserve_capabilities(jvmti_, options);
    // With this flag of JDK 8, C1's code takes new allocation buffers unseen.
    const Address flag = at_launch && options.alloc ? vm_.flags.address_of("FastTLABRefill") : 0;
    if (flag != 0 && vm_.flags.is_default("FastTLABRefill")) *std::bit_cast<bool*>(flag) = false;
    had_jvmti_at_launch_ = had_jvmti_at_launch_ || at_launch;
    if (!at_launch && java_vm_->GetEnv(reinterpret_cast<void**>(&jni), JNI_VERSION_1_6) == JNI_OK)
      require_engine();
  }
  FileDescriptor log_file = open_log(expand_file_name(options.log_file, pid_, start_time_us_));
  std::shared_ptr<Sink> sink = sink_for(options);
  if (file_recording_ && &file_recording_->sink() != sink.get()) file_recording_->stop();
  file_recording_ = sink ? Recording::start(*this, options, make_sources(options), sink) : nullptr;
  // Nothing fails from here on.
  configure_log(options.log_level, std::move(log_file));
  if (!sink && (options.profiles() || options.traces() || options.changes_classes()))
    log(LogLevel::Warn, "nothing is recorded without a file; give one first, as in out.json,cpu");
  if (const std::string mismatch = ending_mismatch(options.file, Format::Json); !mismatch.empty())
    log(LogLevel::Warn, mismatch + "; 'jstk report' makes other formats of a recording");
  options_ = options;
  expects_api_calls_ = expects_api_calls_ || options.interpose;
  {
    const std::lock_guard inner(mutex_);
    capture_settings_ = {options.signal, options.signal_sleepers};
    if (engine_ != nullptr) engine_.load()->capturer.configure(capture_settings_);
  }
  if (file_recording_) add_recording(file_recording_);
  if (options.interpose) watch_new_environments(java_vm_, interpose_stack_functions);
  if (at_launch) return;
  // The hook of traced methods can be linked only after Agent_OnAttach has returned.
  if (options.changes_classes()) {
    update_events_soon();
  } else if (jni != nullptr) {
    connect_to_jvm(jni, false);
    update_events(jni, false);
  }
  if (file_recording_) file_recording_->request_dump("attach");
}

// Naming the file that is being written carries it on, so that attaching again loses nothing.
std::shared_ptr<Sink> Agent::sink_for(const Options& options) {
  const std::string path = expand_file_name(options.file, pid_, start_time_us_);
  if (path.empty()) return nullptr;
  if (!options.history.empty())
    return std::make_shared<FileSink>(
        std::make_unique<History>(path, History::Limits{options.keep, options.max_file_size}));
  if (file_recording_ && file_recording_->sink().path() == absolute_path(path)) {
    if (auto sink = file_recording_->hand_over()) return sink;
  }
  return std::make_shared<FileSink>(std::make_unique<RecordFile>(path));
}

void Agent::add_recording(std::shared_ptr<Recording> recording) {
  const std::lock_guard lock(mutex_);
  forget_ended_recordings();
  recordings_.push_back(std::move(recording));
}

void Agent::forget_ended_recordings() {
  std::erase_if(recordings_, [](const auto& ended) { return !ended->is_active() && !ended->is_connected(); });
}

std::vector<std::shared_ptr<Recording>> Agent::active_recordings() {
  std::vector<std::shared_ptr<Recording>> active;
  const std::lock_guard lock(mutex_);
  std::copy_if(recordings_.begin(), recordings_.end(), std::back_inserter(active),
               [](const auto& recording) { return recording->is_active(); });
  return active;
}

std::shared_ptr<Recording> Agent::record_for_command(const Options& options, std::shared_ptr<Sink> sink) {
  // Before the JVM is running there is nothing to refuse.
  if (vm_.is_running()) require_engine();
  const Options own = with_own_signal(options);
  std::shared_ptr<Recording> recording = Recording::start(*this, own, make_sources(own), std::move(sink));
  add_recording(recording);
  if (Engine* running = engine()) recording->start_sources(running->jvm, running->capturer);
  try {
    if (recording->has_sources() || PerfFiles::are_wanted_by(own)) update_events_soon();
  } catch (const Error& error) {
    recording->notify(LogLevel::Error, error.what());
  }
  if (!needs_jvmti(*recording)) tell_of_missing_jvmti(*recording);
  recording->request_dump("attach");
  return recording;
}

void Agent::on_vm_init(JNIEnv* jni) {
  if (!active_recordings().empty()) ensure_signal_stack();
  expects_api_calls_ = expects_api_calls_ || has_other_agent();
  try {
    connect_to_jvm(jni, false);
  } catch (const Error& error) {
    if (!file_recording_) throw;
    return file_recording_->notify(LogLevel::Error, error.what());
  }
  update_events(jni, true);
}

void Agent::on_exit() {
  // A forked child has the agent's memory but none of its threads.
  if (getpid() != pid_ || exiting_.exchange(true)) return;
  const auto recordings = active_recordings();
  for (const auto& recording : recordings) recording->request_dump("exit");
  Recording::stop_all(recordings);
  perf_files_.finish();
}

void Agent::on_quit_signal() {
  for (const auto& recording : active_recordings()) recording->request_dump("sigquit");
}

HeaderRecord Agent::header() {
  // A JVM without a main class has none, and at launch a load that faults is fatal.
  const Address field = vm_.tables.find({"Arguments::_java_command"}).value_or(0);
  const char* const given = field == 0 ? nullptr : *std::bit_cast<const char* const*>(field);
  const std::string command = given == nullptr ? "" : given;
  utsname system{};
  uname(&system);
  return {.time_us = unix_time_us(),
          .pid = pid_,
          .jvm_version = vm_.tables.release(),
          .java_version = vm_.tables.version(),
          .application = application_in(command),
          .host = system.nodename};
}

std::optional<Dump> Agent::dump(const Options& options, const std::string& reason) {
  Engine* running = engine();
  if (running == nullptr) return std::nullopt;
  OwnStacks stacks(running->capturer, CaptureDetail::Monitors, {options.signal, options.signal_sleepers});
  Dump dump = take_dump(running->jvm, stacks, options, reason);
  if (const MethodLabels* labels = MethodLabels::instance) add_method_labels(*labels, dump);
  return dump;
}

// Unless a command names a signal, it gets the one that was chosen to suit this process.
Options Agent::with_own_signal(Options options) {
  const std::lock_guard lock(mutex_);
  if (options.signal == 0) options.signal = capture_settings_.signal;
  return options;
}

Dump Agent::dump_for_command(const Options& options) {
  require_engine();
  return dump(with_own_signal(options), std::string(kCommandReason)).value();
}

Address Agent::collecting_flag() {
  require_engine();
  return vm_.layout.heap.collecting;
}

void Agent::require_new_threads() {
  // Until there is an engine, a load that faults is fatal.
  if (engine() == nullptr) return;
  const LoaderLocks locks(engine()->view);
  if (const pid_t owner = locks.blocks_new_threads(std::chrono::seconds(1)); owner != 0)
    throw Error(loader_blocked_by(owner) + ", so no recording can start; 'jstk dump' shows where");
}

void Agent::match_threads(const Options& options) {
  Engine* running = engine();
  if (running == nullptr) return;
  JavaObjects objects(vm_);
  choose_threads(running->jvm.process, objects, list_java_threads(vm_), options);
}

std::vector<ThreadRef> Agent::lagging_threads() {
  return engine() == nullptr ? std::vector<ThreadRef>() : engine()->jvm.safepoints.lagging_threads();
}

StatsRecord Agent::stats() {
  static const CaptureCounters kNone;
  return stats_of(engine_ != nullptr ? engine_.load()->capturer.counters() : kNone, api_counters_);
}

}  // namespace jstk
