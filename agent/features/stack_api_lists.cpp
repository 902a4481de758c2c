// The functions of StackApi that answer for many threads.
#include "features/stack_api.h"
#include "jvm/jvm_resources.h"

namespace jstk {

// Appends each thread's frames to `frames`, and notes in its slice where they start and how many they are.
jvmtiError StackApi::read_list(Caller caller, std::span<const jthread> threads, jint max_count,
                               std::vector<jvmtiFrameInfo>& frames,
                               std::span<std::pair<std::size_t, jint>> slices) {
  constexpr jint kUnread = -1;
  constexpr jint kMaxBatchDepth = 1 << 15;
  const Address self = handles_.java_thread_of(caller.jni);
  std::vector<ThreadRef> batch;
  std::vector<std::size_t> positions;
  for (std::size_t i = 0; i < threads.size(); ++i) {
    if (threads[i] == nullptr) return JVMTI_ERROR_INVALID_THREAD;
    const ThreadTarget target = handles_.resolve(caller.jvmti, caller.jni, threads[i]);
    if (target.error != JVMTI_ERROR_NONE && target.error != JVMTI_ERROR_THREAD_NOT_ALIVE) return target.error;
    slices[i] = {0, target.error == JVMTI_ERROR_NONE && max_count > 0 ? kUnread : 0};
    if (slices[i].second != kUnread || target.virtual_id != 0 || target.runs_on.java_thread == self) continue;
    batch.push_back(target.runs_on);
    positions.push_back(i);
  }

  jvmtiError error = JVMTI_ERROR_NONE;
  const std::uint32_t depth = std::min(max_count, kMaxBatchDepth) + VisibleFrames::kMaxHidden;
  capturer_.capture_all(batch, depth, [&](std::size_t index, const Stack& stack) {
    const std::size_t position = positions[index];
    if (stack.result.end == WalkEnd::Timeout || stack.result.end == WalkEnd::SignalBlocked)
      error = JVMTI_ERROR_INTERNAL;
    const Visible visible = visible_.select(stack.frames, stack.result, 0);
    const std::size_t count = std::min<std::size_t>(visible.frames.size(), max_count);
    if (!visible.is_usable || (!visible.is_whole && count < static_cast<std::size_t>(max_count))) return;
    const std::size_t first = frames.size();
    frames.resize(first + count);
    if (to_frame_infos(visible.frames.first(count), frames.data() + first) &&
        handles_.resolve(caller.jvmti, caller.jni, threads[position]).runs_on == batch[index]) {
      slices[position] = {first, static_cast<jint>(count)};
    }
  });

  // What is left takes more than one plain capture.
  for (std::size_t i = 0; i < threads.size() && error == JVMTI_ERROR_NONE; ++i) {
    std::size_t& first = slices[i].first;
    jint& count = slices[i].second;
    first = count == kUnread ? frames.size() : first;
    for (std::int64_t room = 256; count == kUnread; room *= 8) {
      const auto limit = static_cast<jint>(std::min<std::int64_t>(room, max_count));
      frames.resize(first + limit);
      error = get_stack_trace(caller, threads[i], 0, limit, frames.data() + first, &count);
      if (error != JVMTI_ERROR_NONE) count = 0;
      if (count == limit && limit < max_count) count = kUnread;
    }
    if (error == JVMTI_ERROR_THREAD_NOT_ALIVE) error = JVMTI_ERROR_NONE;
  }
  return error;
}

jvmtiError StackApi::get_thread_list_stack_traces(Caller caller, jint thread_count, const jthread* threads,
                                                  jint max_count, jvmtiStackInfo** stacks) {
  if (thread_count < 0 || max_count < 0) return JVMTI_ERROR_ILLEGAL_ARGUMENT;
  if (threads == nullptr || stacks == nullptr) return JVMTI_ERROR_NULL_POINTER;
  counters_.calls.add();
  std::vector<jvmtiFrameInfo> frames;
  frames.reserve(std::size_t{1} * thread_count * std::min(max_count, 128));
  std::vector<std::pair<std::size_t, jint>> slices(thread_count);
  jvmtiError error = read_list(caller, {threads, slices.size()}, max_count, frames, slices);
  if (error != JVMTI_ERROR_NONE) return error;

  // One block, which the caller frees with one Deallocate.
  unsigned char* block = nullptr;
  const std::size_t infos_size = slices.size() * sizeof(jvmtiStackInfo);
  error =
      caller.jvmti->Allocate(static_cast<jlong>(infos_size + frames.size() * sizeof(jvmtiFrameInfo)), &block);
  if (error != JVMTI_ERROR_NONE) return error;
  auto* infos = reinterpret_cast<jvmtiStackInfo*>(block);
  auto* all_frames = reinterpret_cast<jvmtiFrameInfo*>(block + infos_size);
  std::copy(frames.begin(), frames.end(), all_frames);
  const ThreadHandles::StateReader states(handles_, caller.jvmti, caller.jni);
  for (std::size_t i = 0; i < slices.size(); ++i) {
    infos[i] = {threads[i], states.state_of(threads[i]), all_frames + slices[i].first, slices[i].second};
  }
  *stacks = infos;
  return JVMTI_ERROR_NONE;
}

jvmtiError StackApi::get_all_stack_traces(Caller caller, jint max_count, jvmtiStackInfo** stacks,
                                          jint* thread_count) {
  if (max_count < 0) return JVMTI_ERROR_ILLEGAL_ARGUMENT;
  if (stacks == nullptr || thread_count == nullptr) return JVMTI_ERROR_NULL_POINTER;
  JvmtiArray<jthread> threads(caller.jvmti);
  jvmtiError error = caller.jvmti->GetAllThreads(&threads.count, &threads.elements);
  if (error == JVMTI_ERROR_NONE)
    error = get_thread_list_stack_traces(caller, threads.count, threads.elements, max_count, stacks);
  if (error == JVMTI_ERROR_NONE) *thread_count = threads.count;
  return error;
}

}  // namespace jstk
