#include "evidence/jvm_life.h"

#include <algorithm>
#include <map>

namespace jstk {
namespace {

using Kind = StartupStep::Kind;

// The first step of work that goes on until the end, and for most of the time.
std::size_t first_steady_step(std::span<const StartupStep> steps) {
  struct Seen {
    std::size_t first = 0;
    std::size_t count = 0;
    std::int64_t last_us = 0;
  };
  std::map<std::pair<Kind, std::string>, Seen> all;
  for (std::size_t i = 0; i < steps.size(); ++i) {
    if (steps[i].kind == Kind::Load || steps[i].kind == Kind::Init) continue;
    Seen& seen = all.try_emplace({steps[i].kind, steps[i].name}, Seen{i}).first->second;
    seen = {seen.first, seen.count + 1, steps[i].end_us()};
  }
  const std::int64_t span_us = steps.back().end_us() - steps[0].time_us;
  std::size_t first = steps.size();
  for (const auto& [what, seen] : all) {
    const std::int64_t own_us = seen.last_us - steps[seen.first].time_us;
    std::int64_t busy_us = 0;
    for (const StartupStep& step : steps.subspan(seen.first))
      busy_us += step.kind == Kind::Load || step.kind == Kind::Init ? 0 : step.duration_ns / 1000;
    if (steps.back().end_us() - seen.last_us < span_us / 10 && own_us > span_us / 2 &&
        busy_us > own_us / 10 * 9 && (what.first == Kind::Run || seen.count >= 3))
      first = std::min(first, seen.first);
  }
  return first;
}

// The main thread comes back to that wait again and again, with other steps in between.
bool is_part_of_a_loop(std::span<const StartupStep> steps, const StartupStep& wait) {
  const auto is_alike = [&](const StartupStep& step) {
    return step.kind == wait.kind && step.name == wait.name && step.means == wait.means;
  };
  int returns = 0;
  for (std::size_t i = 1; i < steps.size(); ++i)
    returns += is_alike(steps[i]) && !is_alike(steps[i - 1]) ? 1 : 0;
  return returns >= 4;
}

}  // namespace

bool is_rest(const StartupStep& step) {
  return step.kind == Kind::Idle ||
         (step.kind == Kind::Wait && step.means != "socket" && step.means != "own_server" &&
          step.means != "file" && step.means != "lookup" && step.means != "process");
}

std::span<const StartupStep> steps_to_steady_state(const JvmLife& life) {
  constexpr std::int64_t kLittleNs = 200000000;
  std::span<const StartupStep> steps = life.startup;
  if (steps.empty()) return {};
  const bool has_ended_with_main =
      life.end != JvmLife::End::None && life.last_us - steps.back().end_us() < kLittleNs / 1000;
  // What follows the last rest is only the way out.
  std::int64_t later_ns = 0;
  std::size_t count = steps.size();
  for (std::size_t i = count; i-- > 0 && later_ns < kLittleNs; later_ns += steps[i].duration_ns) {
    if (is_rest(steps[i]) && steps[i].duration_ns >= kLittleNs) count = i;
  }
  const auto shows_it_is_up = [&life](const StartupStep& step) {
    const bool sleeps_beside_work =
        step.means == "sleep" && life.working_since_us < step.time_us + step.duration_ns / 2000;
    return ((step.kind == Kind::Idle || sleeps_beside_work) && step.duration_ns > 25 * kLittleNs) ||
           (is_rest(step) && step.duration_ns >= kLittleNs && step.end_us() > life.first_request_us);
  };
  count = std::min<std::size_t>(count, std::ranges::find_if(steps, shows_it_is_up) - steps.begin());
  // The work of a batch program is no start-up, whatever it waits for in between.
  if (has_ended_with_main || count == steps.size() || is_part_of_a_loop(steps, steps[count]))
    count = std::min(count, first_steady_step(steps));
  while (has_ended_with_main && count == steps.size() && count != 0 && steps.back().kind == Kind::Run)
    steps = steps.first(--count);
  return steps.first(count);
}

}  // namespace jstk
