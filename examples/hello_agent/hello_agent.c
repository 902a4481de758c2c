/* An agent that prints where each thread is when the JVM exits: java -agentpath:libhello_agent.so ... */
#include <jstk.h>
#include <stdio.h>

static void print_thread(jvmtiEnv* jvmti, jthread thread) {
  jvmtiFrameInfo frames[8];
  jint count = 0;
  jvmtiThreadInfo info;
  if (jstk_GetStackTrace(jvmti, thread, 0, 8, frames, &count) != JVMTI_ERROR_NONE) return;
  if ((*jvmti)->GetThreadInfo(jvmti, thread, &info) != JVMTI_ERROR_NONE) return;
  printf("%s:", info.name);
  (*jvmti)->Deallocate(jvmti, (unsigned char*)info.name);
  for (jint i = 0; i < count; i++) {
    char* name = NULL;
    if ((*jvmti)->GetMethodName(jvmti, frames[i].method, &name, NULL, NULL) != JVMTI_ERROR_NONE) continue;
    printf(" %s@%ld", name, (long)frames[i].location);
    (*jvmti)->Deallocate(jvmti, (unsigned char*)name);
  }
  printf("\n");
}

static void JNICALL on_exit_of_jvm(jvmtiEnv* jvmti, JNIEnv* jni) {
  jthread* threads = NULL;
  jint count = 0;
  (void)jni;
  if ((*jvmti)->GetAllThreads(jvmti, &count, &threads) != JVMTI_ERROR_NONE) return;
  for (jint i = 0; i < count; i++) print_thread(jvmti, threads[i]);
  (*jvmti)->Deallocate(jvmti, (unsigned char*)threads);
}

JNIEXPORT jint JNICALL Agent_OnLoad(JavaVM* vm, char* options, void* reserved) {
  jvmtiEnv* jvmti = NULL;
  const jvmtiEventCallbacks callbacks = {.VMDeath = on_exit_of_jvm};
  (void)options;
  (void)reserved;
  if ((*vm)->GetEnv(vm, (void**)&jvmti, JVMTI_VERSION_1_2) != JNI_OK) return JNI_ERR;
  (*jvmti)->SetEventCallbacks(jvmti, &callbacks, sizeof callbacks);
  (*jvmti)->SetEventNotificationMode(jvmti, JVMTI_ENABLE, JVMTI_EVENT_VM_DEATH, NULL);
  return JNI_OK;
}
