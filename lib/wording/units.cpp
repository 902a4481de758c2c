#include "wording/units.h"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <bit>

namespace jstk {

std::string duration_text(std::int64_t nanoseconds) {
  auto value = static_cast<double>(nanoseconds);
  for (const char* unit : {"ns", "us", "ms"}) {
    if (value < 999.5) return fmt::format("{:.3g} {}", value, unit);
    value /= 1000;
  }
  return fmt::format("{:.{}f} s", value, value < 10 ? 2 : 1);
}

std::string long_duration_text(std::int64_t nanoseconds) {
  const std::int64_t minutes = nanoseconds / 60000000000;
  if (minutes < 2) return duration_text(nanoseconds);
  return minutes < 120 ? std::to_string(minutes) + " min" : std::to_string(minutes / 60) + " h";
}

std::string size_text(std::uint64_t bytes) {
  constexpr std::array kUnits = {"KB", "MB", "GB", "TB"};
  if (bytes < 1024) return fmt::format("{} bytes", bytes);
  const std::size_t unit = std::min<std::size_t>((std::bit_width(bytes) - 1) / 10, kUnits.size());
  return fmt::format("{:.1f} {}",
                     static_cast<double>(bytes) / static_cast<double>(std::uint64_t{1} << (10 * unit)),
                     kUnits.at(unit - 1));
}

std::string percent_text(double share) {
  return std::to_string(static_cast<int>(std::clamp(share, 0.0, 1.0) * 100)) + "%";
}

std::string processors_text(double processors) {
  return std::to_string(static_cast<int>(std::clamp(processors, 0.0, 1e6) * 100)) + "%";
}

}  // namespace jstk
