#include <jni.h>
#include <stdlib.h>
#include <unistd.h>

static JNIEnv* jni;
static jclass demo;

static int compare_in_java(const void* left, const void* right) {
  jmethodID compare = (*jni)->GetStaticMethodID(jni, demo, "compare", "(II)I");
  return (*jni)->CallStaticIntMethod(jni, demo, compare, *(const int*)left, *(const int*)right);
}

JNIEXPORT void JNICALL Java_Demo_sort(JNIEnv* env, jclass klass) {
  int numbers[] = {2, 1};
  jni = env;
  demo = klass;
  qsort(numbers, 2, sizeof numbers[0], compare_in_java);
}

JNIEXPORT void JNICALL Java_Demo_nap(JNIEnv* env, jclass klass) {
  (void)env;
  (void)klass;
  sleep(60);
}
