// Parameters 4 to 9: how far the residual and the cepstrum are from those of natural speech.
#include "dsp/statistics.h"
#include "p563/stages.h"
#include "simd/dispatch.h"

namespace voxgauge::p563 {

void measure_speech_statistics(const Signals& signals, Parameters& p) {
  using simd::FrameStatistics;
  constexpr int kHop = FrameStatistics::kFrame / 2;
  constexpr float kLeastRms = 100;
  const std::ptrdiff_t size = signals.flat.size();
  Scratch<FrameStatistics> frames(std::max<std::ptrdiff_t>(0, size / kHop - 1));
  simd::kernels().frame_statistics({signals.flat.data(), size, 0, kHop, int(frames.size())},
                                   frames.data());

  const auto mean_of = [&](float FrameStatistics::* field) {
    dsp::Mean mean;
    for (const FrameStatistics& frame : frames) {
      if (frame.rms > kLeastRms) mean.add(frame.*field);
    }
    return *mean;
  };
  p[kLPCcurt] = mean_of(&FrameStatistics::residual_kurtosis);
  p[kLPCskew] = mean_of(&FrameStatistics::residual_skewness);
  p[kLPCskewAbs] = std::abs(p[kLPCskew]);
  p[kCepADev] = mean_of(&FrameStatistics::cepstral_deviation);
  p[kCepSkew] = mean_of(&FrameStatistics::cepstral_skewness);
  p[kCepCurt] = mean_of(&FrameStatistics::cepstral_kurtosis);
}

}  // namespace voxgauge::p563
