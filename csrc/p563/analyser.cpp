#include "p563/analyser.h"

#include <algorithm>
#include <numeric>

#include "p563/stages.h"

namespace voxgauge::p563 {
namespace {

DistortionClass classify(const Parameters& p) {
  if (p[kSNR] <= 15) return kNoise;
  if (p[kMuteLength] > 0 || p[kSpeechInterruptions] > 0 || p[kSharpDeclines] > 0)
    return kInterruptions;
  if (p[kEstSegSNR] <= 25 && p[kLPCcurt] > 2 && p[kLPCcurt] < 9) return kMultiplicativeNoise;
  if (p[kRobotization] > 0) return kRobotisation;
  return p[kPitchAverage] <= 50 ? kFemaleVoice : kMaleVoice;
}

}  // namespace

Analyser::Analyser(const ModelFile& file)
    : pseudo_reference_(file.tensor("p563.codebook", 2)),
      voice_quality_(file.numbers("p563.voice_quality", 4)) {}

Analysis Analyser::analyse(std::span<const float> window, const dsp::SpeechLevel& level) const {
  const Signals signals(window);
  if (signals.voice.sections.empty()) return {};
  const Pitch pitch(signals);
  Parameters p{};
  measure_speech_statistics(signals, p);
  measure_vocal_tract(signals, pitch, p);
  measure_periodicity(signals, p);
  measure_static_noise(signals, pitch, level.dbov() + 26, p);
  measure_local_noise(signals, p);
  measure_multiplicative_noise(signals, p);
  measure_interruptions(signals, p);

  const PseudoReference::Terms terms = pseudo_reference_.compare(signals);
  p[kBasicVoiceQualityAsym] = terms[1];
  const float quality =
      std::inner_product(terms.begin(), terms.end(), voice_quality_.begin(), voice_quality_.back());
  p[kBasicVoiceQuality] = std::clamp(quality, 1.f, 11.f);
  return {signals.voice.speech_s(), p, terms, classify(p)};
}

}  // namespace voxgauge::p563
