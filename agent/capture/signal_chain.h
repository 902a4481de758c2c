// Hands a signal that is not ours to whoever had it before. Safe in a signal handler.
#pragma once

#include <csignal>

namespace jstk {

void pass_on(const struct sigaction& previous, int signal, siginfo_t* info, void* context);

}  // namespace jstk
