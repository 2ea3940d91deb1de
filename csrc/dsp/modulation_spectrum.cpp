#include "dsp/modulation_spectrum.h"

#include <algorithm>

#include "dsp/window.h"
#include "simd/dispatch.h"

namespace voxgauge::dsp {
namespace {

using Bank = simd::ModulationBank;
constexpr double kLowestBandHz = 125, kLowestFilterHz = 4, kQ = 2, kEnvelopeRateHz = 1000;

double geometric(double first, double last, double share) {
  return first * std::pow(last / first, share);
}

}  // namespace

ModulationSpectrum::ModulationSpectrum(int rate_hz, double top_band_hz, double top_filter_hz) {
  using std::numbers::pi;
  bank_.samples_per_ms = rate_hz / 1000;
  for (int k = 0; k < kBands; ++k) {
    const double hz =
        geometric(kLowestBandHz + kErbCornerHz, top_band_hz + kErbCornerHz, k / (kBands - 1.0)) -
        kErbCornerHz;
    const double radius = std::exp(-2 * pi * 1.019 * erb_hz(hz) / rate_hz);
    bands_hz_[k] = hz;
    bank_.pole_re[k] = radius * std::cos(2 * pi * hz / rate_hz);
    bank_.pole_im[k] = radius * std::sin(2 * pi * hz / rate_hz);
    bank_.gain[k] = 2 * std::pow(1 - radius, 4);  // A sine at the centre has its own amplitude.
  }
  for (int i = 0; i < kFilters; ++i) {
    filters_hz_[i] = geometric(kLowestFilterHz, top_filter_hz, i / (kFilters - 1.0));
    // The second factor undoes the bilinear transform's narrowing of the band.
    const double angle = 2 * pi * filters_hz_[i] / kEnvelopeRateHz, w = std::tan(angle / 2);
    const double b = w / kQ * angle / std::sin(angle), a0 = 1 + b + w * w;
    bank_.b0[i] = b / a0, bank_.a1[i] = (2 * w * w - 2) / a0, bank_.a2[i] = (1 - b + w * w) / a0;
  }
  std::ranges::copy(make_unit_window(Window::kHamming, Bank::kFrame), bank_.window);
}

Scratch<ModulationSpectrum::Frame> ModulationSpectrum::operator()(
    std::span<const float> signal) const {
  const std::size_t milliseconds = signal.size() / bank_.samples_per_ms;
  if (milliseconds < Bank::kFrame) return {};
  Scratch<Frame> frames((milliseconds - Bank::kFrame) / Bank::kHop + 1);
  simd::kernels().modulation(bank_, signal.data(), frames.size(), &frames[0].values);
  return frames;
}

}  // namespace voxgauge::dsp
