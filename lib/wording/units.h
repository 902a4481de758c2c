// Amounts for people to read.
#pragma once

#include <cstdint>
#include <string>

namespace jstk {

// To three digits, with a unit.
std::string duration_text(std::int64_t nanoseconds);
// The same, but in minutes or hours if it is that long.
std::string long_duration_text(std::int64_t nanoseconds);
// Such as "1.5 MB", in powers of 1024.
std::string size_text(std::uint64_t bytes);
// Of a share between 0 and 1.
std::string percent_text(double share);
// As top shows them: 250% are two and a half.
std::string processors_text(double processors);

}  // namespace jstk
