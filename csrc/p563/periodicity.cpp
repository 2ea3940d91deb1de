// Parameters 18 to 23: sound that repeats more exactly than a voice can.
#include "base/lasting.h"
#include "dsp/envelope.h"
#include "dsp/spectrogram.h"
#include "dsp/statistics.h"
#include "p563/stages.h"
#include "simd/dispatch.h"

namespace voxgauge::p563 {
namespace {

constexpr int kHop = simd::LagSearch::kBlock;  // 4 ms
constexpr int kBlocks = 8, kFrame = kBlocks * kHop;

Scratch<float> best_matches(std::span<const float> signal, const simd::LagSearch& search,
                            int frames) {
  Scratch<float> matches(frames);
  simd::kernels().best_matches(signal.data(), signal.size(), search, frames, matches.data());
  return matches;
}

// Above 2.2 kHz, natural voicing has lost its regularity after one frame.
void measure_robotisation(std::span<const float> heard, std::span<const float> powers,
                          Parameters& p) {
  constexpr float kLeastPower = 1e6f, kLeastMatch = 0.84f, kLeastMagnitude = 250,
                  kLeastShare = 0.034f;
  static const auto& kHighBand = lasting(dsp::Filter::band_pass(2200, 3300, 47));
  const Scratch<float> band = kHighBand(heard);
  const Scratch<float> magnitudes = dsp::frame_magnitudes(band, kHop, kBlocks);
  const Scratch<float> matches = best_matches(band, {kBlocks, kFrame - 96, 192}, powers.size());
  dsp::Mean periodic;
  for (std::size_t t = 0; t < powers.size(); ++t) {
    if (powers[t] > kLeastPower)
      periodic.add(matches[t] > kLeastMatch && magnitudes[t] > kLeastMagnitude);
  }
  p[kRobotization] = *periodic > kLeastShare ? *periodic : 0;
}

void measure_frame_repeats(std::span<const float> heard, std::span<const float> powers,
                           Parameters& p) {
  constexpr float kLeastPower = 100 * 100, kRepeated = 0.75f, kVoiced = 0.6f;
  const Scratch<float> later = best_matches(heard, {kBlocks, kFrame, kFrame + 16}, powers.size());
  const Scratch<float> halves = best_matches(heard, {kBlocks / 2, 32, 112}, powers.size());
  for (std::size_t t = 0; t < powers.size(); ++t) {
    if (powers[t] > kLeastPower && later[t] > kRepeated && halves[t] < kVoiced) {
      p[kFrameRepeats] += 1;
      p[kFrameRepeatsTotEnergy] += powers[t] * kFrame / heard.size();
      t += kBlocks - 1;
    }
  }
}

void measure_beeps(std::span<const float> heard, Parameters& p) {
  constexpr int kBeepHop = 26, kAside = 5;  // 3.2 and 16 ms
  constexpr int kLowBin = 8, kBins = 31;    // 250 to 1200 Hz
  constexpr float kTonal = 1.54f, kAtonal = 0.89f, kLeastMagnitude = 1000;
  static const auto& kSpectra = lasting(dsp::Spectrogram(
      {kFrame, kBeepHop, {kFrame}, dsp::Spectrogram::single_bins(kLowBin, kLowBin + kBins)}));
  Scratch<float> spectra = kSpectra(heard);
  Scratch<float> arithmetic = dsp::frame_magnitudes(spectra, kBins);
  // Levels of one or more are positive in decibels, so their magnitudes are themselves.
  dsp::to_decibels(arithmetic, 1);
  dsp::to_decibels(spectra, 1);
  const Scratch<float> geometric = dsp::frame_magnitudes(spectra, kBins);
  const auto tonality = [&](int t) { return (arithmetic[t] - geometric[t]) / 10; };

  dsp::Mean power;
  int beeps = 0, last = -2;
  for (int t = kAside; t + kAside < std::ssize(geometric); ++t) {
    if (tonality(t) <= kTonal || std::max(tonality(t - kAside), tonality(t + kAside)) >= kAtonal)
      continue;
    const auto frame = heard.subspan(t * kBeepHop + (kBeepHop - kFrame) / 2, kFrame);
    if (dsp::frame_magnitudes(frame, kFrame)[0] <= kLeastMagnitude) continue;
    power.add(dsp::frame_powers(frame, kFrame)[0]);
    beeps += t > last + 1, last = t;
  }
  p[kUnnaturalBeeps] = 1000.0 * beeps / heard.size();
  p[kUnnaturalBeepsMean] = *power;
  p[kUnnaturalBeepsAffectedSamples] =
      double(power.count() * kBeepHop + beeps * (kFrame - kBeepHop)) / heard.size();
}

}  // namespace

void measure_periodicity(const Signals& signals, Parameters& p) {
  const Scratch<float> powers = dsp::frame_powers(signals.heard, kHop, kBlocks);
  measure_robotisation(signals.heard, powers, p);
  measure_frame_repeats(signals.heard, powers, p);
  measure_beeps(signals.heard, p);
}

}  // namespace voxgauge::p563
