#include "core/dump/thread_choice.h"

#include <unordered_set>

namespace jstk {
namespace {

bool is_wanted(JavaObjects& objects, const ThreadRef& thread, const Options& options) {
  if (options.wants_all_threads()) return true;
  bool wanted = false;
  objects.read_steadily([&] {
    wanted = false;
    for (const Address object :
         {live_thread_object(objects, thread), objects.thread_at(thread.java_thread).virtual_thread()}) {
      ThreadDump described;
      if (object != 0) describe_thread(objects, object, described);
      wanted = wanted || (object != 0 && options.wants_thread(described.name));
    }
  });
  return wanted;
}

}  // namespace

std::vector<ThreadRef> choose_threads(const Process& process, JavaObjects& objects,
                                      const std::vector<ThreadRef>& java_threads, const Options& options) {
  const std::vector<pid_t> tids = process.threads();
  std::unordered_set<pid_t> unclaimed(tids.begin(), tids.end());
  std::vector<ThreadRef> chosen;
  for (const ThreadRef& thread : java_threads) {
    if (unclaimed.erase(thread.tid) != 0 && is_wanted(objects, thread, options)) chosen.push_back(thread);
  }
  for (const pid_t tid : tids) {
    if (!unclaimed.contains(tid)) continue;
    const std::string name = process.thread_name(tid);
    if (!name.starts_with(kOwnThreadPrefix) && options.wants_thread(name)) chosen.push_back({tid, 0});
  }
  return chosen;
}

}  // namespace jstk
