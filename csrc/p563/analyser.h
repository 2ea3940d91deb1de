// Runs every stage of the P.563-style analysis on one window.
#pragma once

#include "dsp/speech_level.h"
#include "p563/parameters.h"
#include "p563/pseudo_reference.h"

namespace voxgauge::p563 {

// In order of annoyance: a window is in the first whose test it meets.
enum DistortionClass {
  kNoise,
  kInterruptions,
  kMultiplicativeNoise,
  kRobotisation,
  kFemaleVoice,
  kMaleVoice
};
inline constexpr std::array kClassNames = {"background_noise",       "interruptions",
                                           "multiplicative_noise",   "robotisation",
                                           "unnatural_female_voice", "unnatural_male_voice"};

struct Analysis {
  double speech_s = 0;  // If zero, there was nothing to measure.
  Parameters parameters{};
  PseudoReference::Terms voice_quality_terms{};  // What BasicVoiceQuality is made of.
  DistortionClass distortion_class = kNoise;
};

class Analyser {
 public:
  explicit Analyser(const ModelFile& file);

  // The window is as Model::rate takes it.
  Analysis analyse(std::span<const float> window, const dsp::SpeechLevel& level) const;

 private:
  PseudoReference pseudo_reference_;
  std::vector<float> voice_quality_;  // A weight for each term, then an offset.
};

}  // namespace voxgauge::p563
