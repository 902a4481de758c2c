#include "capture/signal_handler.h"

#include <pthread.h>
#include <sys/syscall.h>
#include <unistd.h>

#include <cerrno>

#include "capture/cpu_ticks.h"
#include "capture/guarded_memory.h"
#include "capture/signal_chain.h"
#include "core/walk/walker.h"

namespace jstk {
namespace {

// Our signals carry this and the target's id, which saves the handler a system call.
constexpr std::uintptr_t kCookie = 0x6a73746b;

std::atomic<Slots*> the_slots{nullptr};
std::array<struct sigaction, 32> previous_actions;
std::array<bool, 32> installed;

template <Memory M>
WalkResult walk(WalkContext& context, const WalkRequest& request, LookaheadState& scratch,
                const Registers* registers) {
  M memory;
  Walker<M> walker(memory, context, request, scratch);
  return registers != nullptr ? walker.from_registers(*registers) : walker.from_anchor();
}

bool serve_requests(Slots& slots, pid_t tid, const ucontext_t& context) {
  bool served = false;
  // Signals to one thread merge, so one handler answers every request for it.
  for (std::size_t i = 0; i < slots.used.load(std::memory_order_acquire); ++i) {
    Ticket ticket = slots.tickets[i].load(std::memory_order_relaxed);
    if (ticket.tid != tid || ticket.state != SlotState::Requested) continue;
    Ticket walking = ticket.in_state(SlotState::Walking);
    if (!slots.tickets[i].compare_exchange_strong(ticket, walking)) continue;
    Slot& slot = slots.slots[i];
    slot.result = walk_from_registers(*slots.context, slot.request, slot.scratch, registers_of(context));
    if (slots.tickets[i].compare_exchange_strong(walking, ticket.in_state(SlotState::Owned))) {
      sem_post(&slot.doorbell);
    } else {
      slots.tickets[i].store(ticket.in_state(SlotState::Free));
    }
    served = true;
  }
  return served;
}

void set_mask(const sigset_t& base, const sigset_t& more) {
  sigset_t mask;
  sigorset(&mask, &base, &more);
  pthread_sigmask(SIG_SETMASK, &mask, nullptr);
}

void on_signal(int signal, siginfo_t* info, void* raw_context) {
  const int saved_errno = errno;
  const auto& context = *static_cast<ucontext_t*>(raw_context);
  // Inside HotSpot's own fault handler these are blocked, and a guarded load would kill the process. The
  // kernel restores the mask when this handler returns.
  if (sigismember(&context.uc_sigmask, SIGSEGV) != 0 || sigismember(&context.uc_sigmask, SIGBUS) != 0) {
    sigset_t faults;
    sigemptyset(&faults);
    sigaddset(&faults, SIGSEGV);
    sigaddset(&faults, SIGBUS);
    pthread_sigmask(SIG_UNBLOCK, &faults, nullptr);
  }
  const auto value = reinterpret_cast<std::uintptr_t>(info->si_value.sival_ptr);
  const bool is_request = info->si_code == SI_QUEUE && value >> 32U == kCookie;
  const pid_t named = is_request ? static_cast<pid_t>(value) : take_tick(*info, context);
  const bool ours = named != 0;
  // Any signal may have swallowed a request.
  const bool served = serve_requests(*the_slots.load(), ours ? named : gettid(), context);
  // When the user's quota of pending signals is spent, the kernel delivers ours without its details.
  const bool stripped = info->si_code == SI_USER && info->si_pid == 0 && served;
  errno = saved_errno;
  if (ours || stripped) return;
  struct sigaction previous = previous_actions[signal];
  if ((previous.sa_flags & SA_NODEFER) == 0) sigaddset(&previous.sa_mask, signal);
  set_mask(context.uc_sigmask, previous.sa_mask);
  pass_on(previous, signal, info, raw_context);
}

}  // namespace

void install_capture_handler(Slots& slots, int signal) {
  if (installed[signal]) return;
  installed[signal] = true;
  the_slots.store(&slots);
  struct sigaction action {};
  action.sa_sigaction = on_signal;
  action.sa_flags = SA_SIGINFO | SA_RESTART | SA_ONSTACK;
  // No other handler may interrupt a walk, not even the one with which the JVM suspends a thread.
  sigfillset(&action.sa_mask);
  sigdelset(&action.sa_mask, SIGSEGV);
  sigdelset(&action.sa_mask, SIGBUS);
  sigaction(signal, nullptr, &previous_actions[signal]);
  sigaction(signal, &action, nullptr);
}

bool has_capture_handler(int signal) {
  struct sigaction action {};
  return sigaction(signal, nullptr, &action) == 0 && action.sa_sigaction == on_signal;
}

// This is pthread_kill with a value attached. It takes the kernel's id, so a thread that has exited
// meanwhile gives an error instead of undefined behaviour.
int send_capture_signal(pid_t pid, pid_t tid, int signal) {
  siginfo_t info{};
  info.si_signo = signal;
  info.si_code = SI_QUEUE;
  info.si_pid = pid;
  const std::uintptr_t value = kCookie << 32U | static_cast<std::uint32_t>(tid);
  __builtin_memcpy(&info.si_value, &value, sizeof value);
  return syscall(SYS_rt_tgsigqueueinfo, pid, tid, signal, &info) == 0 ? 0 : errno;
}

WalkResult walk_from_registers(WalkContext& context, const WalkRequest& request, LookaheadState& scratch,
                               const Registers& registers) {
  return (GuardedMemory::is_direct() ? walk<DirectMemory> : walk<GuardedMemory>)(context, request, scratch,
                                                                                 &registers);
}

WalkResult walk_from_anchor(WalkContext& context, const WalkRequest& request, LookaheadState& scratch) {
  return (GuardedMemory::is_direct() ? walk<DirectMemory> : walk<GuardedMemory>)(context, request, scratch,
                                                                                 nullptr);
}

}  // namespace jstk
