#include "rtp/comfort_noise.h"

#include <cmath>

namespace voxgauge::rtp {

void ComfortNoise::describe(Bytes payload) {
  // No room is this loud. Senders that mean "no noise" write a level of zero, which is 0 dBov.
  constexpr int kLoudestDbov = -20;
  const int level_dbov = -(read8(payload, 0) & 127);
  double power = level_dbov > kLoudestDbov ? 0 : std::pow(10., level_dbov / 10.);
  const Bytes coefficients = at_most(after(payload, 1), kMaxOrder);
  order_ = coefficients.size();
  for (std::size_t n = 0; n < order_; ++n) {
    reflections_[n] = (std::min<int>(coefficients[n], 254) - 127) * 258 / 32768.f;
    power *= 1 - reflections_[n] * reflections_[n];  // The filter will gain this back.
  }
  excitation_peak_ = std::sqrt(3 * power);
}

void ComfortNoise::generate(std::span<float> sound) {
  for (float& sample : sound) {
    random_ = 1664525 * random_ + 1013904223;
    float forward = excitation_peak_ * std::int32_t(random_) * 0x1p-31f;
    for (std::size_t n = order_; n-- > 0;) {
      forward -= reflections_[n] * lattice_[n];
      lattice_[n + 1] = lattice_[n] + reflections_[n] * forward;
    }
    lattice_[0] = sample = std::clamp(forward, -1.f, 1.f);
  }
}

}  // namespace voxgauge::rtp
