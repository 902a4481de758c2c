// Something that adds samples or events to one recording.
#pragma once

#include <jni.h>

#include <functional>

#include "capture/capturer.h"
#include "recording/event_stream.h"
#include "runtime/thread_handles.h"

namespace jstk {

struct SourceContext {
  JvmView& jvm;
  Capturer& capturer;
  std::shared_ptr<EventStream> stream;
  // A source sets it when something looks wrong. A history then takes closer dumps.
  std::shared_ptr<std::atomic<bool>> is_suspect;
};

// For the calls that come on a thread which is attached to the JVM.
struct JvmAccess {
  JavaVM* vm;
  JNIEnv* jni;
  // For threads outside a callback, which may be suspended until a source's own environment is gone.
  jvmtiEnv* lasting_jvmti;
  const ThreadHandles& handles;
  // The application has yet to start.
  bool is_launch;
  // The compilers have noted which code depends on which class.
  bool knows_dependencies;
  // Any thread may call this. One of the agent's then calls each source's `catch_up`.
  std::function<void()> ask_to_catch_up;
};

// Most functions are called at most once. `start` comes first and `disconnect` last, but a stuck JVM can hold
// `connect` up until after `finish`.
class Source : public std::enable_shared_from_this<Source> {
 public:
  virtual ~Source() = default;

  virtual void describe(HeaderRecord& /*header*/) const {}
  // Whether it puts events into the stream's ring, which then needs a thread to empty it.
  [[nodiscard]] virtual bool uses_ring() const { return true; }
  // Once it has started. If not, it may never be connected.
  [[nodiscard]] virtual bool needs_jvmti() const { return true; }
  // These two must not wait for the JVM.
  virtual void start(const SourceContext& context) = 0;
  virtual void finish(Counts& totals) = 0;
  // An Error from the first becomes a notice. The second undoes all that the first did to the JVM.
  virtual void connect(const JvmAccess& /*jvm*/) {}
  virtual void disconnect(const JvmAccess& /*jvm*/) {}
  // Any number of times between those two, for what a thread of the application could not do.
  virtual void catch_up(const JvmAccess& /*jvm*/) {}

 protected:
  template <typename Self>
  std::shared_ptr<Self> shared(Self* self) {
    return {shared_from_this(), self};
  }
};

}  // namespace jstk
