// The forms that samples arrive in, and their conversion to floats with full scale at 1.
#pragma once

#include <array>
#include <cstdint>
#include <span>

namespace voxgauge {

// 30 dB over full scale: past any headroom, and far below integers that were cast to float.
inline constexpr float kMaxMagnitude = 32;

enum class Encoding { kInt16, kInt32, kFloat, kDouble, kALaw, kMuLaw };

struct Samples {
  Encoding encoding;
  const void* data;
  std::size_t count;
  std::ptrdiff_t stride = 1;  // In samples.

  // As many as fit in `buffer`, from `start` on. Floats that lie together are not copied.
  std::span<const float> read(std::size_t start, std::span<float> buffer) const;
  // Throws if any is not finite or is far beyond full scale. The first is at `start_s`.
  void check(double start_s, int rate_hz) const;
};

}  // namespace voxgauge
