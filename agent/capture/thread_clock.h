#pragma once

#include <sys/types.h>

#include <cstdint>
#include <ctime>

namespace jstk {

// The CPU time of a thread of this process in nanoseconds, or -1 if it has exited. It stands still exactly
// as long as the thread does not run.
inline std::int64_t thread_cpu_time(pid_t tid) {
  // The kernel's encoding, as pthread_getcpuclockid makes it from a pthread_t.
  const auto clock = static_cast<clockid_t>(~static_cast<std::uint32_t>(tid) << 3U | 6U);
  timespec time{};
  return clock_gettime(clock, &time) == 0 ? time.tv_sec * 1000000000 + time.tv_nsec : -1;
}

}  // namespace jstk
