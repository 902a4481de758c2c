#include "capture/signal_chain.h"

#include <pthread.h>
#include <ucontext.h>

namespace jstk {

void pass_on(const struct sigaction& previous, int signal, siginfo_t* info, void* context) {
  if (previous.sa_handler == SIG_IGN || (previous.sa_handler == SIG_DFL && signal == SIGURG)) return;
  if (previous.sa_handler == SIG_DFL) {
    // Blocked until this handler returns, and then fatal as it would have been.
    sigaction(signal, &previous, nullptr);
    static_cast<void>(raise(signal));
    return;
  }
  if ((previous.sa_flags & SA_SIGINFO) != 0) {
    previous.sa_sigaction(signal, info, context);
  } else {
    previous.sa_handler(signal);
  }
}

}  // namespace jstk
