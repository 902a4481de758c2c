// Calls each function of the JNI table, and writes down what came of it: the natives of JniFixture.java.
#include <array>
#include <cstdarg>
#include <sstream>
#include <string>

#include "harness.h"

namespace {

constexpr jfloat kFloat = 2.5F;
constexpr jlong kLong = 0x7123456789abcdef;
constexpr std::array<jvalue, 2> kValues = {jvalue{.f = kFloat}, jvalue{.j = kLong}};

class Transcript {
 public:
  Transcript(JNIEnv* jni, jclass fixture) : jni(jni), table(*jni->functions), fixture(fixture) {}

  // Notes a call's result, and checks for an exception as a caller must.
  template <typename Call>
  void note(const Call& call) {
    if constexpr (std::is_void_v<decltype(call())>) {
      call();
    } else {
      const auto result = call();
      jni->ExceptionCheck();
      add(result);
    }
    add(jni->ExceptionCheck());
  }

  template <typename T>
  void add(T value) {
    if constexpr (std::is_pointer_v<T>) {
      text << (value != nullptr) << ' ';
    } else {
      text << +value << ' ';
    }
  }

  JNIEnv* jni;
  const JNINativeInterface_& table;
  jclass fixture;
  jobject object = nullptr;
  std::ostringstream text;
};

template <typename Call>
auto with_va_list(const Call* call, ...) {
  std::va_list rest;
  va_start(rest, call);
  return (*call)(rest);
}

template <typename Plain, typename V, typename A, typename... First>
void call_in_three_forms(Transcript& out, Plain plain, V with_list, A with_array, First... first) {
  const auto forward = [&](std::va_list rest) { return with_list(out.jni, first..., rest); };
  out.note([&] { return plain(out.jni, first..., kFloat, kLong); });
  out.note([&] { return with_va_list(&forward, kFloat, kLong); });
  out.note([&] { return with_array(out.jni, first..., kValues.data()); });
}

#define THREE_FORMS(name) out.table.name, out.table.name##V, out.table.name##A
#define CALLS(Type, letter, type)                                                                         \
  {                                                                                                       \
    jmethodID method = jni->GetMethodID(out.fixture, "call" letter, "(FJ)" type);                         \
    call_in_three_forms(out, THREE_FORMS(Call##Type##Method), out.object, method);                        \
    call_in_three_forms(out, THREE_FORMS(CallNonvirtual##Type##Method), out.object, out.fixture, method); \
    call_in_three_forms(out, THREE_FORMS(CallStatic##Type##Method), out.fixture,                          \
                        jni->GetStaticMethodID(out.fixture, "staticCall" letter, "(FJ)" type));           \
  }
#define FIELDS(Type, letter, type, value)                                \
  {                                                                      \
    jfieldID field = jni->GetFieldID(out.fixture, "field" letter, type); \
    jni->Set##Type##Field(out.object, field, value);                     \
    out.add(jni->Get##Type##Field(out.object, field));                   \
    field = jni->GetStaticFieldID(out.fixture, "static" letter, type);   \
    jni->SetStatic##Type##Field(out.fixture, field, value);              \
    out.add(jni->GetStatic##Type##Field(out.fixture, field));            \
  }
#define PRIMITIVE(Type, letter, value)                              \
  CALLS(Type, letter, letter)                                       \
  FIELDS(Type, letter, letter, value) {                             \
    auto* array = jni->New##Type##Array(3);                         \
    auto element = value;                                           \
    jni->Set##Type##ArrayRegion(array, 1, 1, &element);             \
    auto* elements = jni->Get##Type##ArrayElements(array, nullptr); \
    elements[2] = elements[1];                                      \
    jni->Release##Type##ArrayElements(array, elements, 0);          \
    jni->Get##Type##ArrayRegion(array, 2, 1, &element);             \
    out.add(element);                                               \
  }

void use_each_type(Transcript& out, JNIEnv* jni) {
  PRIMITIVE(Boolean, "Z", jboolean{JNI_TRUE})
  PRIMITIVE(Byte, "B", jbyte{-2})
  PRIMITIVE(Char, "C", jchar{0xfffe})
  PRIMITIVE(Short, "S", jshort{-3})
  PRIMITIVE(Int, "I", jint{-4})
  PRIMITIVE(Long, "J", jlong{kLong})
  PRIMITIVE(Float, "F", jfloat{0.1F})
  PRIMITIVE(Double, "D", jdouble{0.1})
  CALLS(Object, "L", "Ljava/lang/Object;")
  FIELDS(Object, "L", "Ljava/lang/Object;", out.object)
  CALLS(Void, "V", "V")
  jmethodID many =
      jni->GetMethodID(out.fixture, "many", "(ZBCSIJLjava/lang/String;FDFDFDFDFLjava/lang/Object;)V");
  out.note([&] {
    jni->functions->CallNonvirtualVoidMethod(jni, out.object, out.fixture, many, JNI_TRUE, -2, 'c', -3, -4,
                                             kLong, jni->NewStringUTF("text"), 1.5F, 2.5, 3.5F, 4.5, 5.5F,
                                             6.5, 7.5F, 8.5, 9.5F, nullptr);
  });
  out.text << "\npassed " << jni << ' ' << out.object << ' ' << out.fixture << ' ' << many << '\n';
}

void use_classes(Transcript& out, JNIEnv* jni, jbyteArray file, jobject loader) {
  std::vector<jbyte> bytes(jni->GetArrayLength(file));
  jni->GetByteArrayRegion(file, 0, static_cast<jsize>(bytes.size()), bytes.data());
  jclass defined =
      jni->DefineClass("jstk/test/Traced$Late", loader, bytes.data(), static_cast<jsize>(bytes.size()));
  out.add(jni->IsAssignableFrom(out.fixture, jni->GetSuperclass(defined)));
  out.add(jni->IsInstanceOf(jni->AllocObject(out.fixture), jni->GetObjectClass(out.object)));
  jmethodID method = jni->GetMethodID(out.fixture, "callV", "(FJ)V");
  out.add(jni->FromReflectedMethod(jni->ToReflectedMethod(out.fixture, method, JNI_FALSE)) == method);
  jfieldID field = jni->GetFieldID(out.fixture, "fieldI", "I");
  out.add(jni->FromReflectedField(jni->ToReflectedField(out.fixture, field, JNI_FALSE)) == field);
  jclass registered = jni->FindClass("jstk/test/JniFixture$Registered");
  std::string name = "answer";
  std::string descriptor = "()I";
  const JNINativeMethod answer{name.data(), descriptor.data(), reinterpret_cast<void*>(+[] { return 42; })};
  out.add(jni->RegisterNatives(registered, &answer, 1));
  out.note([&] {
    return jni->CallStaticIntMethod(registered, jni->GetStaticMethodID(registered, "answer", "()I"));
  });
  out.add(jni->UnregisterNatives(registered));
}

void use_exceptions_and_references(Transcript& out, JNIEnv* jni) {
  out.add(jni->ThrowNew(jni->FindClass("java/lang/IllegalStateException"), "on purpose"));
  jthrowable thrown = jni->ExceptionOccurred();
  jni->ExceptionClear();
  out.note([&] { jni->Throw(thrown); });
  out.add(jni->PushLocalFrame(4));
  jni->ExceptionDescribe();
  out.add(jni->IsSameObject(jni->PopLocalFrame(jni->NewLocalRef(out.object)), out.object));
  jobject global = jni->NewGlobalRef(thrown);
  jweak weak = jni->NewWeakGlobalRef(thrown);
  for (jobject reference : {global, weak, out.object})
    out.add(static_cast<int>(jni->GetObjectRefType(reference)));
  jni->DeleteWeakGlobalRef(weak);
  jni->DeleteGlobalRef(global);
  jni->DeleteLocalRef(thrown);
  out.add(jni->MonitorEnter(out.object));
  out.add(jni->MonitorExit(out.object));
}

void use_strings_and_buffers(Transcript& out, JNIEnv* jni) {
  std::array<jchar, 3> units = {'a', 0xe9, 'c'};
  std::array<char, 8> bytes{};
  jstring string = jni->NewString(units.data(), 3);
  jni->GetStringRegion(string, 1, 1, units.data());
  jni->GetStringUTFRegion(string, 1, 2, bytes.data());
  for (const jint value :
       {jni->GetStringLength(string), jni->GetStringUTFLength(string), jint{units[0]}, jint{bytes[2]}})
    out.add(value);
  const jchar* chars = jni->GetStringChars(string, nullptr);
  const char* utf = jni->GetStringUTFChars(string, nullptr);
  out.add(chars[1] + utf[1]);
  jni->ReleaseStringUTFChars(string, utf);
  jni->ReleaseStringChars(string, chars);
  jintArray numbers = jni->NewIntArray(1);
  chars = jni->GetStringCritical(string, nullptr);
  void* critical = jni->GetPrimitiveArrayCritical(numbers, nullptr);
  out.add(chars[1] + *static_cast<jint*>(critical));
  jni->ReleasePrimitiveArrayCritical(numbers, critical, 0);
  jni->ReleaseStringCritical(string, chars);
  jobjectArray objects = jni->NewObjectArray(2, out.fixture, nullptr);
  out.note([&] { jni->SetObjectArrayElement(objects, 1, out.object); });
  out.note([&] { return jni->GetObjectArrayElement(objects, 1); });
  jobject buffer = jni->NewDirectByteBuffer(bytes.data(), bytes.size());
  out.add(jni->GetDirectBufferAddress(buffer) == bytes.data());
  out.add(jni->GetDirectBufferCapacity(buffer));

  // By slot, since the headers may be older than the JVM.
  const auto call_slot = [jni](std::size_t slot, jobject argument) {
    return reinterpret_cast<jlong (*const*)(JNIEnv*, jobject)>(jni->functions)[slot](jni, argument);
  };
  const int version = jni->GetVersion() >> 16;
  if (version >= 9) out.add(call_slot(233, out.fixture) != 0);
  if (version >= 21) out.add(static_cast<jboolean>(call_slot(234, out.object)));
  if (version >= 24) out.add(call_slot(235, string));
}

}  // namespace

HARNESS(jstring, JniFixture_callEveryFunction)(JNIEnv* jni, jclass fixture, jbyteArray file, jobject loader) {
  Transcript out(jni, fixture);
  JavaVM* vm = nullptr;
  out.add(jni->GetJavaVM(&vm) + jni->EnsureLocalCapacity(200));
  jmethodID constructor = jni->GetMethodID(fixture, "<init>", "(FJ)V");
  call_in_three_forms(out, THREE_FORMS(NewObject), fixture, constructor);
  out.object = jni->NewObjectA(fixture, constructor, kValues.data());
  use_each_type(out, jni);
  use_classes(out, jni, file, loader);
  use_exceptions_and_references(out, jni);
  use_strings_and_buffers(out, jni);
  return jni->NewStringUTF(out.text.str().c_str());
}

HARNESS(void, JniFixture_callFatalError)(JNIEnv* jni, jclass) { jni->FatalError("fatal on purpose"); }

HARNESS(jlong, JniFixture_table)(JNIEnv* jni, jclass) {
  const std::string_view entries(reinterpret_cast<const char*>(jni->functions), 233 * sizeof(void*));
  return static_cast<jlong>(std::hash<std::string_view>()(entries));
}

// As another tracing agent would.
HARNESS(void, JniFixture_wrapExceptionCheck)(JNIEnv* jni, jclass) {
  static decltype(JNINativeInterface_::ExceptionCheck) wrapped = nullptr;
  jvmtiEnv* jvmti = harness::environment(jni, JNI_FALSE);
  jniNativeInterface* table = nullptr;
  jvmti->GetJNIFunctionTable(&table);
  wrapped = table->ExceptionCheck;
  table->ExceptionCheck = [](JNIEnv* env) { return wrapped(env); };
  jvmti->SetJNIFunctionTable(table);
}
