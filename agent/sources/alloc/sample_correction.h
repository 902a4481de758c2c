// Corrects the weights of one thread's samples for the faults of JVMTI's sampler before JDK 25.
#pragma once

#include <algorithm>
#include <cstdint>
#include <utility>

#include "recording/sampling.h"

namespace jstk {

class SampleCorrection {
 public:
  struct Sample {
    std::uint64_t size;
    // All that the thread has allocated, with this.
    std::uint64_t allocated;
    // It would never be put outside a buffer.
    bool is_small;
    bool starts_buffer;
  };

  SampleCorrection() = default;
  SampleCorrection(std::uint64_t interval, std::uint64_t allocated, bool is_hastened)
      : interval_(interval),
        allocated_(allocated),
        missed_((is_hastened ? kLittleTrust : kTrust) * static_cast<double>(interval)),
        expected_(missed_) {}

  std::uint64_t weigh(const Sample& sample) {
    // The JVM's samples come too often or too seldom, so they are scaled to the bytes that really lay between
    // them of late.
    const auto others = static_cast<double>(weight_of_sampled(sample.size, interval_) - sample.size);
    const std::uint64_t since =
        sample.allocated -
        std::min(std::exchange(allocated_, sample.allocated) + sample.size, sample.allocated);
    missed_ = missed_ * kKept + static_cast<double>(since);
    expected_ = expected_ * kKept + others;
    const std::uint64_t weight =
        sample.size + std::llround(others * std::clamp(missed_ / (expected_ + 1), kLeast, kMost));
    if (!sample.is_small) return weight + (sample.size < 4 * interval_ ? std::exchange(deferred_, 0) : 0);
    if (!sample.starts_buffer) return weight;
    // It has nearly always been sampled in place of a larger object outside the buffer before, and the next
    // such one gets its weight.
    deferred_ = std::min(deferred_ + weight, 8 * interval_);
    return 0;
  }

 private:
  // For how many intervals the JVM is taken to be right at first. A brief thread shows only short gaps.
  static constexpr double kTrust = 50;
  // JDK 11 samples objects of about the interval's size a third too often.
  static constexpr double kLittleTrust = 5;
  static constexpr double kLeast = 0.25;
  static constexpr double kMost = 2;
  static constexpr double kKept = 0.998;

  std::uint64_t interval_ = 0;
  std::uint64_t allocated_ = 0;
  double missed_ = 0;
  double expected_ = 0;
  std::uint64_t deferred_ = 0;
};

}  // namespace jstk
