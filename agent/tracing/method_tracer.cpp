#include "core/records/text.h"
#include "core/symbols/java_names.h"
#include "jvm/jvm_names.h"
#include "jvm/jvm_resources.h"
#include "jvm/own_environment.h"
#include "tracing/call_recorder.h"
#include "tracing/method_matcher.h"
#include "tracing/tracers.h"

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

class MethodTracer : public Source {
 public:
  void start(const SourceContext& context) override {
    context_.emplace(context);
    matcher_ = std::make_unique<MethodMatcher>(context.stream);
  }

  void connect(const JvmAccess& jvm) override {
    CallRecorder::prepare_hook(jvm.jni);
    jvmti_.open(jvm.vm, shared(this));
    const jvmtiCapabilities capabilities{.can_retransform_classes = 1};
    if (jvmti_->AddCapabilities(&capabilities) != JVMTI_ERROR_NONE)
      throw Error("this JVM does not let classes be changed, so no method can be traced");
    auto recorder = std::make_shared<CallRecorder>(context_.value(), jvm);
    if (!CallRecorder::gate().open(recorder))
      throw Error("another recording is tracing methods; end that one first");
    recorder_ = std::move(recorder);
    is_tracing_ = true;

    jvmtiEventCallbacks callbacks{};
    callbacks.ClassFileLoadHook = [](jvmtiEnv* own, JNIEnv*, jclass, jobject, const char* name, jobject,
                                     jint size, const unsigned char* file, jint* new_size,
                                     unsigned char** new_file) {
      OwnEnvironment::deliver<MethodTracer>(own, [&](MethodTracer& self) {
        self.on_class_file(name, {reinterpret_cast<const char*>(file), static_cast<std::size_t>(size)},
                           *new_size, *new_file);
      });
    };
    set_callbacks(jvmti_.get(), callbacks);
    set_events(jvmti_.get(), {JVMTI_EVENT_CLASS_FILE_LOAD_HOOK}, true);
    retransform(jvm.jni, [this](jclass klass, const std::string& name) {
      try {
        return has_match(klass, name);
      } catch (const Error& error) {
        matcher_->report_failure(name, error.what());
        return false;
      }
    });
    // At launch the application's classes are all still to come.
    matcher_->report_so_far(jvm.is_launch ? LogLevel::Off : LogLevel::Warn);
  }

  void finish(Counts& totals) override {
    if (!is_tracing_.exchange(false)) return;
    CallRecorder::gate().close(recorder_.get());
    recorder_->summarise(matcher_->finish(totals), totals);
  }

  // The JVM keeps each class's original file, and goes back to it when no hook changes it.
  void disconnect(const JvmAccess& jvm) override {
    if (recorder_) {
      CallRecorder::gate().close(recorder_.get());
      set_events(jvmti_.get(), {JVMTI_EVENT_CLASS_FILE_LOAD_HOOK}, false);
      retransform(jvm.jni, [this](jclass, const std::string& name) { return matcher_->has_rewritten(name); });
    }
    jvmti_.close();
  }

 private:
  void on_class_file(const char* internal_name, std::string_view file, jint& new_size,
                     unsigned char*& new_file) {
    if (!is_tracing_) return;
    // A loader need not say which class it is defining.
    const std::string name = java_class_name(internal_name != nullptr ? internal_name : class_name_in(file));
    if (is_anonymous(name) || !matcher_->may_match_class(name)) return;
    const std::string rewritten =
        matcher_->rewrite(name, file, [this](std::int32_t site) { recorder_->expect(site); });
    if (rewritten.empty() ||
        jvmti_->Allocate(static_cast<jlong>(rewritten.size()), &new_file) != JVMTI_ERROR_NONE)
      return;
    new_size = static_cast<jint>(rewritten.copy(reinterpret_cast<char*>(new_file), rewritten.size()));
  }

  // Changing a class pauses the JVM and discards compiled code, so only those that need it are changed.
  bool has_match(jclass klass, const std::string& class_name) {
    if (is_anonymous(class_name) || !matcher_->may_match_class(class_name)) return false;
    JvmtiArray<jmethodID> methods(jvmti_.get());
    if (jvmti_->GetClassMethods(klass, &methods.count, &methods.elements) != JVMTI_ERROR_NONE) return true;
    return std::any_of(methods.span().begin(), methods.span().end(), [&](jmethodID method) {
      JvmtiArray<char> name(jvmti_.get());
      JvmtiArray<char> descriptor(jvmti_.get());
      jint access = 0;
      return jvmti_->GetMethodName(method, &name.elements, &descriptor.elements, nullptr) ==
                 JVMTI_ERROR_NONE &&
             jvmti_->GetMethodModifiers(method, &access) == JVMTI_ERROR_NONE &&
             matcher_->matches(class_name, {.access = static_cast<std::uint16_t>(access),
                                            .name = name.elements,
                                            .descriptor = descriptor.elements});
    });
  }

  void retransform(JNIEnv* jni, const std::function<bool(jclass, const std::string&)>& is_chosen) {
    const LoadedClasses loaded(jvmti_.get(), jni);
    std::vector<jclass> chosen;
    for (jclass klass : loaded.span()) {
      jboolean is_modifiable = JNI_FALSE;
      jvmti_->IsModifiableClass(klass, &is_modifiable);
      if (is_modifiable == JNI_TRUE && is_chosen(klass, class_name(jvmti_.get(), klass)))
        chosen.push_back(klass);
    }
    retransform(chosen);
  }

  // The JVM changes all or none, so a refusal is narrowed down.
  void retransform(std::span<jclass> classes) {
    if (classes.empty()) return;
    const jvmtiError error = jvmti_->RetransformClasses(static_cast<jint>(classes.size()), classes.data());
    if (error == JVMTI_ERROR_NONE || error == JVMTI_ERROR_WRONG_PHASE) return;
    if (classes.size() > 1) {
      retransform(classes.first(classes.size() / 2));
      return retransform(classes.subspan(classes.size() / 2));
    }
    JvmtiArray<char> reason(jvmti_.get());
    if (jvmti_->GetErrorName(error, &reason.elements) == JVMTI_ERROR_NONE)
      matcher_->report_failure(class_name(jvmti_.get(), classes[0]),
                               std::string("the JVM refused with ") + reason.elements);
  }

  std::optional<SourceContext> context_;
  std::unique_ptr<MethodMatcher> matcher_;
  std::shared_ptr<CallRecorder> recorder_;
  OwnEnvironment jvmti_;
  std::atomic<bool> is_tracing_{false};
};

}  // namespace

std::shared_ptr<Source> make_method_tracer() { return std::make_shared<MethodTracer>(); }

}  // namespace jstk
