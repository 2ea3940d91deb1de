#include "dsp/srmr.h"

#include <algorithm>
#include <cmath>
#include <numeric>

#include "base/error.h"
#include "dsp/modulation_spectrum.h"
#include "dsp/speech_level.h"

namespace voxgauge::dsp {
namespace {

constexpr int kBands = ModulationSpectrum::kBands, kFilters = ModulationSpectrum::kFilters;
constexpr int kSpeechFilters = 4;
constexpr float kNormalisedRange = 1e-3f;

// The bands divide the way from 125 Hz to Nyquist into 23 steps, and stop one short.
ModulationSpectrum design(int rate_hz, double top_filter_hz) {
  const double low = 125 + kErbCornerHz, high = rate_hz / 2 + kErbCornerHz;
  return {rate_hz, low * std::pow(high / low, 22.0 / 23) - kErbCornerHz, top_filter_hz};
}

float loudest_filter(std::span<const ModulationSpectrum::Frame> frames) {
  float peak = 0;
  for (const auto& frame : frames) {
    for (const auto& row : std::span(frame.values, kFilters)) {
      peak = std::max(peak, std::accumulate(row, row + kBands, 0.f) / kBands);
    }
  }
  return peak;
}

}  // namespace

double srmr(std::span<const float> signal, int rate_hz, bool normalised) {
  if (rate_hz != 8000 && rate_hz != 16000) {
    throw Error(Error::Kind::kArgument,
                "SRMR works at 8000 or 16000 Hz, not " + std::to_string(rate_hz));
  }
  static const ModulationSpectrum kSpectra[2][2] = {{design(8000, 128), design(8000, 30)},
                                                    {design(16000, 128), design(16000, 30)}};
  const ModulationSpectrum& spectrum = kSpectra[rate_hz == 16000][normalised];
  const SpeechLevel level = speech_level(signal, rate_hz);
  Scratch<float> levelled(signal.size());
  normalise(signal, level, levelled.data());
  const auto frames = spectrum(levelled);
  if (frames.empty() || level.power == 0) return NAN;

  const float most = normalised ? loudest_filter(frames) : INFINITY;
  const float least = normalised ? most * kNormalisedRange : 0;
  double energy[kBands][kFilters] = {}, total = 0;
  for (const auto& frame : frames) {
    for (int k = 0; k < kBands; ++k) {
      for (int i = 0; i < kFilters; ++i)
        energy[k][i] += std::clamp(frame.energy(k, i), least, most);
    }
  }
  for (const auto& band : energy) total = std::accumulate(band, band + kFilters, total);

  // Envelopes cannot vary faster than their band is wide, so filters beyond that are left out.
  int top = 0;
  for (double sum = 0; top < kBands - 1; ++top) {
    if ((sum = std::accumulate(energy[top], energy[top] + kFilters, sum)) > 0.9 * total) break;
  }
  int filters = kSpeechFilters + 1;
  while (filters < kFilters &&
         kLowerEdge * spectrum.filters_hz()[filters] < erb_hz(spectrum.bands_hz()[top]))
    ++filters;

  double slow = 0, fast = 0;
  for (const auto& band : energy) {
    slow = std::accumulate(band, band + kSpeechFilters, slow);
    fast = std::accumulate(band + kSpeechFilters, band + filters, fast);
  }
  return slow / fast;
}

}  // namespace voxgauge::dsp
