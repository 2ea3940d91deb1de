// Streaming sample-rate conversion by a Kaiser-windowed polyphase filter.
//
// Output n lies at exactly n / output_rate seconds: there is no delay to compensate. The response
// is flat to 90 % of the lower Nyquist frequency, and nothing within 80 dB folds into that band.
// How the input is cut into chunks does not change a single bit of the output.
#pragma once

#include <cstdint>
#include <memory>
#include <span>

#include "base/aligned_vector.h"

namespace voxgauge::dsp {

inline constexpr int kMinRateHz = 8000, kMaxRateHz = 192000;

// Throws unless the rate is between the limits above.
void check_rate(std::int64_t rate_hz);

class Resampler {
 public:
  // A `band_share` under one narrows the filter in proportion. The rates must then differ.
  Resampler(int input_rate_hz, int output_rate_hz, double band_share = 1);

  // Appends every output that `input` completes.
  void push(std::span<const float> input, AlignedVector& output);
  // Appends the rest, as if silence followed, to ceil(inputs * output_rate / input_rate) in all.
  void finish(AlignedVector& output);

 private:
  struct Filter;
  static std::shared_ptr<const Filter> shared_filter(int up, int down, double band_share);
  void drain(AlignedVector& output);

  std::shared_ptr<const Filter> filter_;  // Null when the rates are equal.
  AlignedVector pending_;                 // Input from the first tap of the next output on.
  int phase_ = 0;
};

// Replaces `output` with the whole of `input` at another rate.
void resample(std::span<const float> input, int input_rate_hz, int output_rate_hz,
              AlignedVector& output, double band_share = 1);

}  // namespace voxgauge::dsp
