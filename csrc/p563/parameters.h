// The 43 parameters of the P.563-style analysis. docs/p563.md defines each.
#pragma once

#include <array>

// clang-format off
#define VOXGAUGE_P563_PARAMETERS(X)                                                                \
  X(PitchAverage) X(SpeechLevel) X(SpeechSectionsLevelVar)                                         \
  X(LPCcurt) X(LPCskew) X(LPCskewAbs) X(CepADev) X(CepSkew) X(CepCurt)                             \
  X(VTPMaxTubeSection) X(FinalVtpAverage) X(ArtAverage) X(ConsistentArtTracker) X(VTPPeakTracker)  \
  X(VtpVadOverlap) X(PitchCrossPower) X(PitchCrossCorrelOffset)                                    \
  X(Robotization) X(FrameRepeats) X(FrameRepeatsTotEnergy)                                         \
  X(UnnaturalBeeps) X(UnnaturalBeepsMean) X(UnnaturalBeepsAffectedSamples)                         \
  X(BasicVoiceQualityAsym) X(BasicVoiceQuality)                                                    \
  X(SNR) X(NoiseLevel) X(EstBGNoise) X(HiFreqVar) X(SpectralClarity)                               \
  X(LocalBGNoise) X(LocalBGNoiseMean) X(LocalBGNoiseLog) X(LocalBGNoiseAffectedSamples)            \
  X(GlobalBGNoise)                                                                                 \
  X(SpecLevelDev) X(SpecLevelRange) X(RelNoiseFloor) X(EstSegSNR)                                  \
  X(SpeechInterruptions) X(MuteLength) X(SharpDeclines) X(UnnaturalSilenceMean)
// clang-format on

namespace voxgauge::p563 {

#define VOXGAUGE_ENUMERATOR(name) k##name,
enum Parameter { VOXGAUGE_P563_PARAMETERS(VOXGAUGE_ENUMERATOR) kParameterCount };
#undef VOXGAUGE_ENUMERATOR

#define VOXGAUGE_NAME(name) #name,
inline constexpr std::array kParameterNames = {VOXGAUGE_P563_PARAMETERS(VOXGAUGE_NAME)};
#undef VOXGAUGE_NAME

using Parameters = std::array<float, kParameterCount>;

}  // namespace voxgauge::p563
