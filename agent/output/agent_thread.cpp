#include "output/agent_thread.h"

#include <pthread.h>

#include <csignal>
#include <memory>

#include "core/dump/thread_choice.h"
#include "core/os/error.h"
#include "output/log.h"

namespace jstk {

void start_agent_thread(const std::string& role, std::function<void()> work) {
  using Work = std::function<void()>;
  const auto run = [](void* argument) -> void* {
    run_logged(*std::unique_ptr<Work>(static_cast<Work*>(argument)));
    return nullptr;
  };
  const std::string name = std::string(kOwnThreadPrefix) + role;
  auto owned = std::make_unique<Work>(std::move(work));

  sigset_t blocked;
  sigset_t before;
  sigfillset(&blocked);
  // Guarded loads need these.
  sigdelset(&blocked, SIGSEGV);
  sigdelset(&blocked, SIGBUS);
  pthread_sigmask(SIG_BLOCK, &blocked, &before);
  pthread_t thread{};
  const int error = pthread_create(&thread, nullptr, run, owned.get());
  pthread_sigmask(SIG_SETMASK, &before, nullptr);
  if (error != 0)
    throw Error("cannot start a thread: " + errno_text(error) + "; raise the limit on processes or memory");
  static_cast<void>(owned.release());
  pthread_setname_np(thread, name.c_str());
  pthread_detach(thread);
}

}  // namespace jstk
