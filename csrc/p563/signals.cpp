#include "p563/signals.h"

#include <numbers>

#include "base/lasting.h"
#include "dsp/envelope.h"
#include "dsp/statistics.h"
#include "simd/dispatch.h"

namespace voxgauge::p563 {
namespace {

Scratch<float> scaled(std::span<const float> signal, float gain) {
  Scratch<float> output(signal.size());
  simd::kernels().rescale(signal.data(), signal.size(), 0, gain, output.data());
  return output;
}

// A fourth-order Butterworth high-pass at 100 Hz, as two biquads.
void high_pass(std::span<float> signal) {
  using std::numbers::pi;
  struct Biquad {
    double b0, a1, a2, s1 = 0, s2 = 0;

    explicit Biquad(double pole_angle) {
      const double w = std::tan(pi * 100 / kRateHz), damping = 2 * std::cos(pole_angle) * w;
      b0 = 1 / (1 + damping + w * w), a1 = (2 * w * w - 2) * b0, a2 = (1 - damping + w * w) * b0;
    }
    double operator()(double x) {
      const double in = b0 * x, y = in + s1;
      s1 = (s2 - 2 * in) - a1 * y;
      s2 = in - a2 * y + 1e-9;  // The offset keeps silence from decaying into slow denormals.
      return y;
    }
  };
  Biquad first(pi / 8), second(3 * pi / 8);
  for (float& x : signal) x = second(first(x));
}

float gain_to_nominal(std::span<const float> signal, const dsp::VoiceActivity& voice) {
  const Scratch<float> powers = dsp::frame_powers(signal, voice.kFrame);
  dsp::Mean active;
  for (std::size_t t = 0; t < powers.size(); ++t) {
    if (voice.active[t]) active.add(powers[t]);
  }
  return *active > 0 ? kNominalRms / std::sqrt(*active) : 1;
}

}  // namespace

Scratch<float> as_heard(std::span<const float> signal) {
  static const auto& kSpeechBand = lasting(dsp::Filter::band_pass(250, 3000, 47));
  static const auto& kHandset = lasting(dsp::Filter::irs_receive(2850));
  const double power = dsp::mean(dsp::frame_powers(kSpeechBand(signal), 32));
  Scratch<float> heard = kHandset(signal);
  simd::kernels().rescale(heard.data(), heard.size(), 0, std::sqrt(1e7 / (power + 1)),
                          heard.data());
  return heard;
}

Signals::Signals(std::span<const float> window)
    : flat(scaled(window, kNominalRms)),
      voice(flat),
      normal_gain(gain_to_nominal(flat, voice)),
      heard(as_heard(flat)) {
  normal = scaled(flat, normal_gain);
  high_pass(normal);
}

}  // namespace voxgauge::p563
