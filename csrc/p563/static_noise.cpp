// Parameters 2, 3 and 26 to 30: the levels of speech and of steady noise, and the spectral detail
// that noise fills in.
#include "base/lasting.h"
#include "dsp/envelope.h"
#include "dsp/spectrogram.h"
#include "dsp/statistics.h"
#include "p563/stages.h"

namespace voxgauge::p563 {
namespace {

using dsp::VoiceActivity;
constexpr double kDecibelsPerNeper = 10 / std::numbers::ln10;

double dbov(double power) {
  return dsp::decibels((power + kRoundingPower) / (kFullScale * kFullScale));
}

double pause_power(Scratch<float> powers, const VoiceActivity& voice) {
  constexpr double kMostActivity = 0.8, kQuietestShare = 0.05;
  constexpr int kLongPause = 500, kLongTrim = 125;  // 2 and 0.5 s
  const int frames = powers.size();
  if (voice.active_frames > kMostActivity * frames) {
    dsp::quantile(powers, kQuietestShare);
    return dsp::mean(std::span(powers).first(1 + kQuietestShare * (frames - 1)));
  }
  dsp::Mean pause;
  for (std::size_t i = 0; i <= voice.sections.size(); ++i) {
    const int start = i > 0 ? voice.sections[i - 1].end : 0;
    const int end = i < voice.sections.size() ? voice.sections[i].start : frames;
    const int trim = end - start > kLongPause ? kLongTrim : (end - start) / 8;
    for (int t = start + trim; t < end - trim; ++t) pause.add(powers[t]);
  }
  return *pause;
}

void measure_levels(const Signals& signals, double gain_db, Parameters& p) {
  const Scratch<float> powers = dsp::frame_powers(signals.normal, VoiceActivity::kFrame);
  double energy = 0, loudest = 0, quietest = INFINITY;
  for (const auto [start, end] : signals.voice.sections) {
    const double power = dsp::mean(std::span(powers).subspan(start, end - start));
    energy += power * (end - start);
    loudest = std::max(loudest, power), quietest = std::min(quietest, power);
  }
  p[kSpeechSectionsLevelVar] = (std::sqrt(loudest) - std::sqrt(quietest)) / 1000;
  p[kSNR] = dbov(energy / signals.voice.active_frames) - dbov(pause_power(powers, signals.voice));
  p[kSpeechLevel] = dbov(std::pow(kNominalRms / signals.normal_gain, 2)) + gain_db;
  p[kNoiseLevel] = p[kSpeechLevel] - p[kSNR];
}

// The upper flank of the low peak in a histogram of 2 ms levels.
float background_dbov(std::span<const float> flat) {
  constexpr int kBins = 50;
  constexpr float kFlankShare = 0.2f, kWidestFlankDb = 10;
  Scratch<float> levels = dsp::frame_powers(flat, 16);
  dsp::to_decibels(levels, kRoundingPower);
  const auto [lowest, highest] = std::ranges::minmax(levels);
  const float width = (highest - lowest) / kBins + 1e-3f;
  int counts[kBins] = {};
  for (const float level : levels) ++counts[int((level - lowest) / width)];
  const int peak = std::max_element(counts, counts + kBins / 2) - counts;
  int flank = peak;
  while (flank + 1 < kBins && counts[flank] >= kFlankShare * counts[peak]) ++flank;
  const float level =
      lowest + (peak + 0.5f) * width + std::min(kWidestFlankDb, (flank - peak) * width);
  return level - dsp::decibels(kFullScale * kFullScale);
}

float high_frequency_variation(const Signals& signals) {
  constexpr int kFrame = 1024, kLowBin = 320, kBins = 128;  // 2500 to 3500 Hz
  static const auto& kSpectra =
      lasting(dsp::Spectrogram({kFrame,
                                kFrame / 2,
                                {kFrame},
                                dsp::Spectrogram::single_bins(kLowBin, kLowBin + kBins),
                                kRoundingPower,
                                dsp::Window::kHamming}));
  Scratch<float> speech;
  speech.reserve(signals.voice.active_frames * VoiceActivity::kFrame);
  for (const auto [start, end] : signals.voice.sections) {
    const auto first = signals.normal.begin();
    speech.insert(speech.end(), first + start * VoiceActivity::kFrame,
                  first + end * VoiceActivity::kFrame);
  }
  const Scratch<float> log_powers = kSpectra(speech);
  dsp::Mean spread;
  for (std::size_t i = 0; i < log_powers.size(); i += kBins) {
    spread.add(dsp::standard_deviation(std::span(log_powers).subspan(i, kBins)));
  }
  return *spread * kDecibelsPerNeper / 20;  // As log10 of magnitude.
}

// How far the first four harmonics stand above the gaps below them.
float spectral_clarity(const Signals& signals, const Pitch& pitch) {
  constexpr int kFrame = 512, kHarmonics = 4, kBins = 112;
  static const auto& kSpectra =
      lasting(dsp::Spectrogram({kFrame,
                                kFrame,
                                {kFrame},
                                dsp::Spectrogram::single_bins(1, 1 + kBins),
                                kRoundingPower,
                                dsp::Window::kBlackmanHarris}));
  Scratch<std::int32_t> centres;
  for (const Pitch::Mark& mark : pitch.marks) centres.push_back(mark.at);
  const Scratch<float> log_powers = kSpectra.at(signals.normal, centres);
  dsp::Mean clarity;
  for (std::size_t i = 0; i < centres.size(); ++i) {
    const double f0 = double(kFrame) / pitch.marks[i].period;  // In bins.
    const auto around = [&](double harmonic) {
      const int low = std::ceil((harmonic - 0.25) * f0), high = (harmonic + 0.25) * f0;
      return dsp::mean(std::span(log_powers).subspan(i * kBins + low - 1, high - low + 1));
    };
    for (int h = 1; h <= kHarmonics; ++h) clarity.add(around(h) - around(h - 0.5));
  }
  return *clarity * kDecibelsPerNeper;
}

}  // namespace

void measure_static_noise(const Signals& signals, const Pitch& pitch, double gain_db,
                          Parameters& p) {
  measure_levels(signals, gain_db, p);
  p[kEstBGNoise] = background_dbov(signals.flat);
  p[kHiFreqVar] = high_frequency_variation(signals);
  p[kSpectralClarity] = spectral_clarity(signals, pitch);
}

}  // namespace voxgauge::p563
