// Measures what lies between 8 and 20 kHz, before resampling removes it.
#pragma once

#include <optional>

#include "base/aligned_vector.h"
#include "dsp/spectrogram.h"
#include "steps/step.h"

namespace voxgauge::steps {

// It takes a frame of about 5 ms every 10 ms, and gives each step the mean of its four.
class HighBandMeter {
 public:
  static constexpr int kRememberedSteps = 256;

  explicit HighBandMeter(int rate_hz);

  void push(std::span<const float> samples);
  // As if silence followed.
  void finish();
  // Of one of the latest kRememberedSteps. A step is measured 160 ms after its start at the latest.
  HighBand at(std::int64_t step) const;

 private:
  void measure();

  int rate_hz_;
  std::optional<dsp::Spectrogram> spectrogram_;  // Absent if the rate has no high band.
  HighBand shares_{};                            // Of the whole spectrum's width.
  int held_ = 0;                                 // Samples in `frames_`.
  AlignedVector frames_;                         // Those not yet measured, end to end.
  std::vector<HighBand> powers_;
  std::int64_t received_ = 0, measured_steps_ = 0;
};

}  // namespace voxgauge::steps
