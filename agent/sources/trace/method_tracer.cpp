#include "sources/trace/method_tracer.h"

#include <thread>

#include "base/error.h"
#include "base/text.h"
#include "runtime/class_handles.h"
#include "runtime/jvm_names.h"
#include "runtime/jvm_resources.h"
#include "runtime/own_environment.h"
#include "sources/trace/call_recorder.h"
#include "sources/trace/class_changer.h"
#include "sources/trace/family_search.h"
#include "sources/trace/hook_visibility.h"
#include "sources/trace/method_matcher.h"
#include "sources/trace/redefinitions.h"

namespace jstk {
namespace {

// JDK 8 offers the classes behind lambdas and method handles for changing, and then cannot find them again.
// It lists them with a number after the name.
bool is_anonymous(std::string_view name) {
  const std::size_t last_letter = name.find_last_not_of("0123456789");
  return name.find("$$Lambda$") != std::string_view::npos ||
         name.starts_with("java.lang.invoke.LambdaForm$") ||
         (last_letter != std::string_view::npos && (name[last_letter] == '.' || name[last_letter] == '/'));
}

// It may have been shaded.
void note_jar(std::string_view class_name) {
  if (class_name.ends_with(".Jstk")) is_jar_loaded = true;
}

struct ClassFile {
  std::string_view bytes;
  const char* name;
  jobject loader;
  // Null while the class is being loaded.
  jclass changed;
  bool is_redefinition;
};

class MethodTracer : public Source {
 public:
  void start(const SourceContext& context) override {
    context_.emplace(context);
    matcher_ = std::make_unique<MethodMatcher>(context.stream, context.jvm.vm.tables.version());
  }

  void connect(const JvmAccess& jvm) override {
    CallRecorder::prepare_hook(jvm.jni);
    jvmti_.open(jvm.vm, shared(this));
    jvmtiCapabilities capabilities{};
    capabilities.can_retransform_classes = capabilities.can_tag_objects = 1;
    capabilities.can_get_bytecodes = capabilities.can_get_constant_pool = 1;
    if (jvmti_->AddCapabilities(&capabilities) != JVMTI_ERROR_NONE)
      throw Error("this JVM does not let classes be changed, so no method can be traced");
    auto recorder = std::make_shared<CallRecorder>(context_.value(), jvm);
    if (!CallRecorder::gate().open(recorder))
      throw Error("another recording is tracing methods; end that one first");
    recorder_ = std::move(recorder);
    jvm_.emplace(jvm);
    is_tracing_ = is_rewriting_ = true;
    hook_class_files(jvm.vm);
    change_loaded_classes(jvm);
    // Only now would both ends of each task be seen.
    recorder_->follow_tasks();
    // At launch the application's classes are all still to come.
    matcher_->report_so_far(jvm.is_launch ? LogLevel::Off : LogLevel::Warn);
  }

  void catch_up(const JvmAccess& jvm) override {
    if (is_rewriting_ && matcher_->families().has_news()) change_in_turn(jvm, {}, true);
  }

  void finish(Counts& totals) override {
    is_rewriting_ = false;
    if (!is_tracing_.exchange(false)) return;
    CallRecorder::gate().close(recorder_.get());
    recorder_->summarise(matcher_->finish(totals), totals);
  }

  // The JVM keeps each class's original file, and goes back to it when no hook changes it.
  void disconnect(const JvmAccess& jvm) override {
    is_rewriting_ = false;
    if (recorder_) {
      CallRecorder::gate().close(recorder_.get());
      run_logged([&] { restore_classes(jvm); });
      recorder_->disconnect(jvm.jni);
    }
    redefinition_watch_.close();
    jvmti_.close();
  }

 private:
  [[nodiscard]] const Vm& vm() const { return context_.value().jvm.vm; }

  void hook_class_files(JavaVM* java_vm) {
    jvmtiEventCallbacks callbacks{};
    // An environment that cannot retransform hears of redefinitions alone, and before the others. Their
    // hooks may load classes in between.
    static thread_local bool is_redefinition = false;
    if (vm().facts().forgets_redefinitions) {
      redefinition_watch_.open(java_vm, shared(this));
      callbacks.ClassFileLoadHook = [](jvmtiEnv*, JNIEnv*, jclass changed, jobject, const char*, jobject,
                                       jint, const unsigned char*, jint*, unsigned char**) {
        is_redefinition = is_redefinition || changed != nullptr;
      };
      set_callbacks(redefinition_watch_.get(), callbacks);
    }
    callbacks.ClassFileLoadHook = [](jvmtiEnv* own, JNIEnv* jni, jclass changed, jobject loader,
                                     const char* name, jobject, jint size, const unsigned char* bytes,
                                     jint* new_size, unsigned char** new_bytes) {
      const ClassFile file{{reinterpret_cast<const char*>(bytes), static_cast<std::size_t>(size)},
                           name,
                           loader,
                           changed,
                           changed != nullptr && std::exchange(is_redefinition, false)};
      OwnEnvironment::deliver<MethodTracer>(own, [&](MethodTracer& self) {
        const std::string replacement = self.on_class_file(jni, file);
        if (!replacement.empty() &&
            own->Allocate(static_cast<jlong>(replacement.size()), new_bytes) == JVMTI_ERROR_NONE)
          *new_size =
              static_cast<jint>(replacement.copy(reinterpret_cast<char*>(*new_bytes), replacement.size()));
      });
    };
    callbacks.ClassPrepare = [](jvmtiEnv* own, JNIEnv* jni, jthread, jclass klass) {
      OwnEnvironment::tell<&MethodTracer::on_class_prepared>(own, jni, klass);
    };
    set_callbacks(jvmti_.get(), callbacks);
    set_events(jvmti_.get(), {JVMTI_EVENT_CLASS_FILE_LOAD_HOOK, JVMTI_EVENT_CLASS_PREPARE}, true);
    if (vm().facts().forgets_redefinitions)
      set_events(redefinition_watch_.get(), {JVMTI_EVENT_CLASS_FILE_LOAD_HOOK}, true);
  }

  // Empty to leave it as it is.
  std::string on_class_file(JNIEnv* jni, const ClassFile& file) {
    // A loader need not say which class it is defining.
    const std::string name = java_class_name(file.name != nullptr ? file.name : class_name_in(file.bytes));
    note_jar(name);
    if (file.changed == nullptr && !matcher_->families().is_empty()) {
      std::vector<std::string> supertypes;
      for (const std::string_view supertype : supertypes_in(file.bytes))
        supertypes.push_back(java_class_name(supertype));
      matcher_->families().inherit(name, supertypes);
    }
    if (is_anonymous(name) || !matcher_->may_match_class(name)) return {};
    std::string redefined;
    if (file.is_redefinition) {
      Redefinitions::all().on_redefinition(jvmti_.get(), file.changed, name, file.bytes);
    } else if (file.changed != nullptr && vm().facts().forgets_redefinitions) {
      redefined = Redefinitions::all().on_retransformation(jvmti_.get(), file.changed, name);
    }
    if (!is_rewriting_) return redefined;
    std::string rewritten = matcher_->rewrite(
        name, redefined.empty() ? file.bytes : redefined, [&] { require_hook(jni, file.loader); },
        [this](std::int32_t site, SiteRole role) { recorder_->expect(site, role); });
    return rewritten.empty() ? redefined : rewritten;
  }

  void require_hook(JNIEnv* jni, jobject loader) const {
    if (!can_see_hook(jvmti_.get(), jni, loader))
      throw Error("its class loader hides the class that traced methods call");
  }

  // Throws why it must stay as it is.
  void require_changeable(JNIEnv* jni, const ClassChanger& changer, jclass klass,
                          const std::string& name) const {
    jobject loader = nullptr;
    jvmti_->GetClassLoader(klass, &loader);
    require_hook(jni, LocalReference(jni, loader).get());
    if (changer.has_breakpoints(klass)) throw Error("changing it would remove a debugger's breakpoints");
    if (Redefinitions::all().is_stale(jvmti_.get(), klass, name))
      throw Error(
          "another agent has changed it since it was last traced, and this JDK would undo that "
          "(JDK-7124710)");
  }

  // A class is loaded before its supertypes, so what it implements may be known only now. None of its code
  // has run.
  void on_class_prepared(JNIEnv* jni, jclass klass) {
    if (!is_rewriting_ || jni->ExceptionCheck() == JNI_TRUE) return;
    const std::string name = class_name(jvmti_.get(), klass);
    FamilySearch search(jvmti_.get(), jni, *matcher_);
    search.look_at_named(klass, name);
    search.look_at(klass, name, false);
    MethodFamilies& families = matcher_->families();
    const bool is_behind = families.is_behind(name);
    if (!is_behind && !families.has_news()) return;
    JvmAccess jvm = jvm_.value();
    jvm.jni = jni;
    // This thread holds the class's lock, and may be in the middle of a change itself. So it must not wait.
    const bool may_change = !is_inside_instrumentation(jvmti_.get(), jni);
    try {
      if (!may_change || !change_in_turn(jvm, is_behind ? std::span(&klass, 1) : std::span<jclass>(), true)) {
        if (is_behind && has_match(klass, name)) matcher_->report_late(name);
        families.note_news();
        if (may_change) {
          change_in_turn(jvm, {}, true);
        } else {
          jvm.ask_to_catch_up();
        }
      }
    } catch (const Error& error) {
      matcher_->report_failure(name, error.what());
    }
  }

  void change_loaded_classes(const JvmAccess& jvm) {
    const LoadedClasses loaded(jvmti_.get(), jvm.jni);
    find_families(jvm, loaded);
    while (!change_in_turn(jvm, loaded.span(), false))
      std::this_thread::sleep_for(std::chrono::milliseconds(1));
  }

  void find_families(const JvmAccess& jvm, const LoadedClasses& loaded) {
    FamilySearch search(jvmti_.get(), jvm.jni, *matcher_);
    for (jclass klass : loaded.span()) search.look_at_named(klass, class_name(jvmti_.get(), klass));
    if (matcher_->families().is_empty()) return;
    for (jclass klass : loaded.span()) search.look_at(klass, class_name(jvmti_.get(), klass), true);
  }

  // The JVM locks the classes that it changes, and meanwhile links them and runs Java code. A second change
  // from
  // there would wait for the first for ever. So there is one at a time, and its thread also does what others
  // have left as news. False if it is another's turn.
  bool change_in_turn(const JvmAccess& jvm, std::span<jclass> classes, bool only_if_behind) {
    bool has_had_turn = false;
    while ((!has_had_turn || (is_rewriting_ && matcher_->families().has_news())) &&
           !is_changing_.exchange(true)) {
      const std::unique_ptr<std::atomic<bool>, void (*)(std::atomic<bool>*)> turn(
          &is_changing_, [](std::atomic<bool>* flag) { *flag = false; });
      if (!std::exchange(has_had_turn, true)) change(jvm, classes, only_if_behind);
      // Each level of a call tree names the methods of the next.
      if (!is_rewriting_ || !matcher_->families().take_news()) continue;
      const LoadedClasses loaded(jvmti_.get(), jvm.jni);
      find_families(jvm, loaded);
      change(jvm, loaded.span(), true);
    }
    return has_had_turn;
  }

  // Those of the classes that need it.
  void change(const JvmAccess& jvm, std::span<jclass> classes, bool only_if_behind) {
    ClassChanger changer(vm(), jvm, jvmti_.get(), [this](jclass klass, const std::string& reason) {
      matcher_->report_failure(class_name(jvmti_.get(), klass), reason);
    });
    std::vector<jclass> chosen = choose(classes, [&](jclass klass, const std::string& name) {
      try {
        if ((only_if_behind && !matcher_->families().is_behind(name)) || !has_match(klass, name))
          return false;
        require_changeable(jvm.jni, changer, klass, name);
        return true;
      } catch (const Error& error) {
        matcher_->report_failure(name, error.what());
        return false;
      }
    });
    try {
      changer.require_room(chosen);
    } catch (const Error&) {
      if (!only_if_behind) is_rewriting_ = false;
      throw;
    }
    static std::atomic<bool> has_warned = false;
    if (!chosen.empty() && !jvm.knows_dependencies && !has_warned.exchange(true)) {
      context_->stream->notify(
          LogLevel::Warn,
          "unless another agent was there at launch, the JVM now discards all compiled code, once, and is "
          "slow until it has "
          "compiled it again; starting it with -agentpath:/path/to/libjstk.so=traceable avoids that");
    }
    changer.change(chosen, true, [this] { return is_rewriting_.load(); });
  }

  void restore_classes(const JvmAccess& jvm) {
    const auto complain = [this](jclass klass, const std::string& reason) {
      log(LogLevel::Warn,
          class_name(jvmti_.get(), klass) + " keeps its tracing code, which records nothing: " + reason);
    };
    ClassChanger changer(vm(), jvm, jvmti_.get(), complain);
    const LoadedClasses loaded(jvmti_.get(), jvm.jni);
    std::vector<jclass> chosen = choose(loaded.span(), [&](jclass klass, const std::string& name) {
      if (!matcher_->has_rewritten(name) || Redefinitions::all().is_stale(jvmti_.get(), klass, name))
        return false;
      if (!changer.has_breakpoints(klass)) return true;
      complain(klass, "changing it would remove a debugger's breakpoints");
      return false;
    });
    run_logged([&] { changer.change(chosen, false, [] { return true; }); });
    for (jclass klass : vm().facts().forgets_redefinitions ? loaded.span() : std::span<jclass>()) {
      const std::string name = class_name(jvmti_.get(), klass);
      Redefinitions::all().stop_watching(jvmti_.get(), klass, name, matcher_->has_rewritten(name));
    }
  }

  // Changing a class pauses the JVM and discards compiled code, so only those that need it are changed.
  bool has_match(jclass klass, const std::string& class_name) {
    note_jar(class_name);
    if (is_anonymous(class_name) || !matcher_->may_match_class(class_name)) return false;
    // JVMTI makes a jmethodID for each method that it lists, and on JDK 8 each takes longer than the one
    // before.
    const std::vector<DeclaredMethod> declared = vm().classes.methods(klass_of(vm(), klass));
    if (!declared.empty() && !matcher_->may_match_one_of(class_name, declared)) return false;
    jint status = 0;
    jvmti_->GetClassStatus(klass, &status);
    return (status & JVMTI_CLASS_STATUS_PREPARED) == 0 ||
           any_method_of(jvmti_.get(), klass, [&](const MethodInClass& method) {
             return matcher_->role_of(class_name, method).is_needed();
           });
  }

  std::vector<jclass> choose(std::span<jclass> classes,
                             const std::function<bool(jclass, const std::string&)>& is_chosen) const {
    std::vector<jclass> chosen;
    for (jclass klass : classes) {
      jboolean is_modifiable = JNI_FALSE;
      jvmti_->IsModifiableClass(klass, &is_modifiable);
      if (is_modifiable == JNI_TRUE && is_chosen(klass, class_name(jvmti_.get(), klass)))
        chosen.push_back(klass);
    }
    return chosen;
  }

  std::optional<SourceContext> context_;
  // With the JNIEnv of the thread that has connected it.
  std::optional<JvmAccess> jvm_;
  std::unique_ptr<MethodMatcher> matcher_;
  std::shared_ptr<CallRecorder> recorder_;
  OwnEnvironment jvmti_;
  OwnEnvironment redefinition_watch_;
  std::atomic<bool> is_tracing_{false};
  std::atomic<bool> is_rewriting_{false};
  std::atomic<bool> is_changing_{false};
};

}  // namespace

std::shared_ptr<Source> make_method_tracer() { return std::make_shared<MethodTracer>(); }

}  // namespace jstk
