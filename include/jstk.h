/* jstk's C API: JVMTI's stack functions, answered without a safepoint. Valid C99 and C++.
 *
 * Link to libjstk.so, or find it with dlopen(path, RTLD_NOLOAD) and dlsym. Each function takes the same
 * arguments and gives the same results and errors as its namesake in the JVMTI specification. Call them
 * from a thread that is attached to the JVM, never from a signal handler.
 *
 * JVMTI_ERROR_INTERNAL means that a running thread did not answer the capture signal within a second. */
#ifndef JSTK_H
#define JSTK_H

#include <jvmti.h>

#ifdef __cplusplus
extern "C" {
#endif

JNIEXPORT jvmtiError jstk_GetStackTrace(jvmtiEnv* env, jthread thread, jint start_depth, jint max_frame_count,
                                        jvmtiFrameInfo* frames, jint* count);
JNIEXPORT jvmtiError jstk_GetFrameCount(jvmtiEnv* env, jthread thread, jint* count);
JNIEXPORT jvmtiError jstk_GetFrameLocation(jvmtiEnv* env, jthread thread, jint depth, jmethodID* method,
                                           jlocation* location);

/* These two stop no thread, so unlike the JVM's their stacks are not of one instant. Free the result with
 * one call of env's Deallocate. */
JNIEXPORT jvmtiError jstk_GetAllStackTraces(jvmtiEnv* env, jint max_frame_count, jvmtiStackInfo** stacks,
                                            jint* thread_count);
JNIEXPORT jvmtiError jstk_GetThreadListStackTraces(jvmtiEnv* env, jint thread_count, const jthread* threads,
                                                   jint max_frame_count, jvmtiStackInfo** stacks);

/* Makes env's own GetStackTrace, GetFrameCount and GetFrameLocation jstk's. Any phase will do. */
JNIEXPORT jvmtiError jstk_install(jvmtiEnv* env);

#ifdef __cplusplus
}
#endif

#endif
