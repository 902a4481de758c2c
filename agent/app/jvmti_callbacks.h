// The agent's own JVMTI environment, whose events go to the Agent.
#pragma once

#include <jvmti.h>

namespace jstk {

struct WantedEvents {
  bool threads = false;
  bool gc = false;
  bool quit_signal = false;
};

jvmtiEnv* open_jvmti_with_callbacks(JavaVM* vm);
void enable_events(jvmtiEnv* jvmti, const WantedEvents& wanted);

}  // namespace jstk
