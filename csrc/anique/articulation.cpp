#include "anique/articulation.h"

#include <numeric>

#include "base/lasting.h"
#include "dsp/envelope.h"
#include "dsp/filter.h"
#include "dsp/statistics.h"
#include "dsp/voice_activity.h"
#include "simd/dispatch.h"

namespace voxgauge::anique {
namespace {

constexpr int kBands = dsp::ModulationSpectrum::kBands,
              kFilters = dsp::ModulationSpectrum::kFilters;
constexpr int kArticulationFilters = 4;  // 2 to 30 Hz
constexpr int kVoiceFramesPerHop = 16, kVoiceFramesPerFrame = 64;
constexpr float kEpsilon = 1e-8f;   // Relative to the power of active frames.
constexpr float kFaintest = 0.03f;  // Of the detected frames' mean power.
// Background is inaudible this far under the speech, and has this weight when level with it.
constexpr float kAudibleDb = 50, kBackgroundWeight = 0.5f;

// Non-articulation reaches to half of the band's width, and has at least one filter.
int last_filter(int band) {
  const double limit_hz = dsp::erb_hz(filterbank().bands_hz()[band]) / 2;
  int last = kArticulationFilters;
  while (last + 1 < kFilters && dsp::kLowerEdge * filterbank().filters_hz()[last + 1] < limit_hz)
    ++last;
  return last;
}

}  // namespace

const dsp::ModulationSpectrum& filterbank() {
  static const auto& bank = lasting(dsp::ModulationSpectrum(dsp::kTelephoneRateHz, 3500, 128));
  return bank;
}

Scratch<float> as_heard(std::span<const float> window) {
  static const auto& kHandset = lasting(dsp::Filter::irs_receive(3500));
  Scratch<float> heard = kHandset(window);
  simd::kernels().rescale(heard.data(), heard.size(), 0, std::pow(10, -12.6 / 20), heard.data());
  return heard;
}

Articulation::Articulation(std::span<const float> heard) {
  const dsp::VoiceActivity voice(heard);
  const auto frames = filterbank()(heard);
  Scratch<float> powers;
  dsp::Mean detected_power;
  for (std::size_t t = 0; t < frames.size(); ++t) {
    const auto first = voice.active.begin() + t * kVoiceFramesPerHop;
    active.push_back(std::reduce(first, first + kVoiceFramesPerFrame, 0) >=
                     kVoiceFramesPerFrame / 2);
    float power = 0;
    for (int k = 0; k < kBands; ++k) power += frames[t].steady(k);
    powers.push_back(power);
    if (active.back()) detected_power.add(power);
  }
  // The detector passes whatever stands out of a silent line, faint talkers and echoes too.
  dsp::Mean speech_power;
  for (std::size_t t = 0; t < frames.size(); ++t) {
    active[t] = active[t] && powers[t] >= kFaintest * *detected_power;
    if (active[t]) speech_power.add(powers[t]);
  }
  speech_s = speech_power.count() ? voice.speech_s() : 0;
  const float reference = *speech_power + 1e-12f, epsilon = kEpsilon * reference;

  features.resize(frames.size() * kFrameFeatures);
  for (int k = 0; k < kBands; ++k) {
    const int last = last_filter(k);
    for (std::size_t t = 0; t < frames.size(); ++t) {
      float slow = 0, fast = 0;
      for (int i = 0; i < kArticulationFilters; ++i) slow += frames[t].energy(k, i);
      for (int i = kArticulationFilters; i <= last; ++i) fast += frames[t].energy(k, i);
      const float steady = frames[t].steady(k) + epsilon;
      float* row = &features[t * kFrameFeatures + k];
      row[0] = (slow / kArticulationFilters + epsilon) / steady;
      row[kBands] = (fast / (last + 1 - kArticulationFilters) + epsilon) / steady;
      row[2 * kBands] = steady / reference;
    }
  }
  dsp::to_decibels(features, 0);

  for (std::size_t t = 0; t < frames.size(); ++t) {
    const float audible =
        std::clamp<float>(1 + dsp::decibels(powers[t] / reference + kEpsilon) / kAudibleDb, 0, 1);
    weights.push_back(active[t] ? 1.f / speech_power.count()
                                : kBackgroundWeight * audible / frames.size());
  }
}

}  // namespace voxgauge::anique
