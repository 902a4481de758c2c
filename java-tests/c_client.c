/* A user's agent in C99 that links to libjstk.so. It prints what jstk answers in each phase of the JVM. */
#include <stdio.h>

#include "jstk.h"

static jvmtiEnv* jvmti;

static void report(const char* phase) {
  jint count = -1;
  const jvmtiError error = (*jvmti)->GetFrameCount(jvmti, NULL, &count);
  printf("%s: error %d, %d frames\n", phase, (int)error, (int)count);
}

static void JNICALL on_death(jvmtiEnv* env, JNIEnv* jni) {
  (void)env;
  (void)jni;
  report("live");
}

JNIEXPORT jint JNICALL Agent_OnLoad(JavaVM* vm, char* options, void* reserved) {
  jvmtiEventCallbacks callbacks = {0};
  (void)options;
  (void)reserved;
  (*vm)->GetEnv(vm, (void**)&jvmti, JVMTI_VERSION_1_2);
  if (jstk_install(jvmti) != JVMTI_ERROR_NONE || (*jvmti)->GetFrameCount != jstk_GetFrameCount)
    return JNI_ERR;
  report("loading");
  callbacks.VMDeath = on_death;
  (*jvmti)->SetEventCallbacks(jvmti, &callbacks, (jint)sizeof callbacks);
  return (jint)(*jvmti)->SetEventNotificationMode(jvmti, JVMTI_ENABLE, JVMTI_EVENT_VM_DEATH, NULL);
}

JNIEXPORT void JNICALL Agent_OnUnload(JavaVM* vm) {
  (void)vm;
  report("dead");
}
