// Parameters 36 to 39: noise that comes and goes with the speech, and so flattens its spectrum.
#include "base/lasting.h"
#include "dsp/envelope.h"
#include "dsp/spectrogram.h"
#include "dsp/statistics.h"
#include "p563/stages.h"

namespace voxgauge::p563 {
namespace {

constexpr int kFrame = 512, kHop = 128;
constexpr int kLowBin = 64, kBins = 128;  // 1 to 3 kHz
constexpr int kFloorBins = 64, kFloorBlock = 10;
constexpr float kNoneFound = 40;

// The mean, over blocks of active frames, of the sum of each bin's least power from 1 to 2 kHz.
double floor_power(std::span<const float> spectra) {
  dsp::Mean floor;
  for (std::size_t first = 0; first < spectra.size(); first += kFloorBlock * kBins) {
    std::array<float, kFloorBins> least;
    least.fill(INFINITY);
    for (std::size_t i = first; i < std::min(spectra.size(), first + kFloorBlock * kBins);
         i += kBins) {
      for (int bin = 0; bin < kFloorBins; ++bin)
        least[bin] = std::min(least[bin], spectra[i + bin]);
    }
    floor.add(dsp::mean(least) * kFloorBins / (kFrame / 2));
  }
  return *floor;
}

}  // namespace

void measure_multiplicative_noise(const Signals& signals, Parameters& p) {
  // The telephone band, 300 to 3400 Hz, gives a frame's level.
  constexpr int kBandLow = 19, kBandHigh = 218;
  static const auto& kSpectra = lasting(dsp::Spectrogram(
      {kFrame, kHop, {kFrame}, dsp::Spectrogram::single_bins(kLowBin, kLowBin + kBins)}));
  static const auto& kLevels =
      lasting(dsp::Spectrogram({kFrame, kHop, {kFrame}, {kBandLow, kBandHigh}}));
  const Scratch<float> powers = kLevels(signals.flat);
  Scratch<float> levels = powers;
  dsp::to_decibels(levels, kRoundingPower);
  Scratch<float> sorted = levels;
  const float loud_db = dsp::quantile(sorted, 0.8), span_db = loud_db - dsp::quantile(sorted, 0.2);

  Scratch<std::int32_t> centres;
  dsp::Mean active_power;
  for (std::size_t t = 0; t < levels.size(); ++t) {
    if (levels[t] <= loud_db - 4) continue;
    centres.push_back(t * kHop + kHop / 2);
    active_power.add(powers[t] * (kBandHigh - kBandLow) / (kFrame / 2));
  }
  Scratch<float> spectra = kSpectra.at(signals.flat, centres);
  p[kRelNoiseFloor] =
      dsp::decibels((*active_power + kRoundingPower) / (floor_power(spectra) + kRoundingPower));

  std::array<float, kBins> long_term{};
  for (std::size_t i = 0; i < spectra.size(); i += kBins) {
    for (int bin = 0; bin < kBins; ++bin)
      long_term[bin] += (spectra[i + bin] + kRoundingPower) / centres.size();
  }
  dsp::Mean deviation, range;
  for (std::size_t i = 0; i < spectra.size(); i += kBins) {
    const std::span frame(&spectra[i], kBins);
    for (int bin = 0; bin < kBins; ++bin) frame[bin] /= long_term[bin];
    dsp::to_decibels(frame, 1e-8f);
    deviation.add(dsp::standard_deviation(frame));
    for (float& level : frame) level = std::min(level, 0.f);
    range.add(dsp::quantile(frame, 0.85) - dsp::quantile(frame, 0.2));
  }
  p[kSpecLevelDev] = *deviation;
  p[kSpecLevelRange] = *range;

  const float estimate = 2.7f * (p[kSpecLevelRange] - 10.5f);
  const bool found = estimate <= 25 && p[kSpecLevelDev] <= 8.1f && span_db >= 38 &&
                     std::abs(estimate - 3 * (p[kRelNoiseFloor] - 22)) <= 20;
  p[kEstSegSNR] = found ? estimate : kNoneFound;
}

}  // namespace voxgauge::p563
