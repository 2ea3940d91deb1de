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
#include "base/scratch.h"
#include "simd/kernels.h"

namespace voxgauge::dsp {

inline constexpr int kMinRateHz = 8000, kMaxRateHz = 192000;

// Throws unless the rate is between the limits above.
void check_rate(std::int64_t rate_hz);

class ResamplingFilter {
 public:
  // A `band_share` under one narrows the filter in proportion.
  ResamplingFilter(int input_rate_hz, int output_rate_hz, double band_share = 1);
  // Designing a filter can take longer than scoring a clip, so the latest few are kept.
  static std::shared_ptr<const ResamplingFilter> shared(int input_rate_hz, int output_rate_hz,
                                                        double band_share = 1);

  // A whole signal, with silence on both sides: ceil(inputs * output_rate / input_rate) samples.
  Scratch<float> operator()(std::span<const float> input) const;

  simd::Polyphase bank() const { return {rows_.data(), taps_, phases_, up_, down_}; }

 private:
  int up_, down_, taps_, phases_;
  AlignedVector rows_;
};

// The same filter, on input that comes in pieces. It allocates only when it is made.
class Resampler {
 public:
  static constexpr std::size_t kMaxInput = 2048;

  Resampler(int input_rate_hz, int output_rate_hz);

  // Appends every output that `input`, of at most kMaxInput samples, completes.
  void push(std::span<const float> input, AlignedVector& output);
  // Appends the rest, as if silence followed.
  void finish(AlignedVector& output);

 private:
  void drain(AlignedVector& output);

  std::shared_ptr<const ResamplingFilter> filter_;  // Null when the rates are equal.
  AlignedVector pending_;  // Input from the first tap of the next output on.
  int phase_ = 0;
};

}  // namespace voxgauge::dsp
