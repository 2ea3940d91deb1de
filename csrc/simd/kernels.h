// The vectorised kernels: one table of functions per instruction set, chosen at run time.
//
// Arguments are plain structs and pointers. Inline library code must not cross this boundary,
// because the linker could keep its AVX-512 copy for every caller.
#pragma once

#include <cstddef>
#include <cstdint>

namespace voxgauge::simd {

// Floats in the widest vector. Filter lengths and channel counts are multiples of it.
inline constexpr int kMaxLanes = 16;

struct Moments {
  double sum;
  float peak;  // Largest magnitude; meaningless if `sum` is not finite.
};

// Output n is centred (phase + n * down) / up samples after the middle of the first `taps` inputs.
struct Polyphase {
  const float* rows;  // [phases + 1][taps]. With fewer phases than `up`, rows are interpolated.
  int taps, phases, up, down;
};

// Frame t starts at sample `first + t * hop + lags[t]`. Samples outside the signal are zero.
struct Framing {
  const float* signal;
  std::ptrdiff_t size, first;
  int hop, frames;
  const std::int32_t* lags = nullptr;
};

inline constexpr int kFftSizeLimit = 512;
inline constexpr int kWindowLimit = 2;

// Mean power of the FFT bins in each band, under each of several windows.
struct BandAnalysis {
  const float* windows;  // [window_count][fft_size]
  const int* edges;      // [bands][2]: the first bin, and the one after the last
  int fft_size, window_count, bands;
  float log_floor;  // If positive, the output is ln(power + log_floor).
};

// See docs/architecture.md for what each of the features is.
inline constexpr int kExcitationFeatures = 16;
inline constexpr int kExcitationHop = 80;  // 10 ms at 8 kHz
inline constexpr int kExcitationLead =
    176;  // Samples read before the 10 ms that a frame describes.

// A convolution over a [time][frequency][channel] map whose padding is already in place.
struct Convolution {
  const float* input;    // First tap of the first output.
  const float* weights;  // [time_taps][span][channels]
  const float* bias;     // [channels]
  const float* skip;     // If set, added after the activation; laid out as `output`.
  float* output;
  int time_taps, span, channels;  // span = frequency taps * input channels
  int rows, columns;              // Size of the output in time and frequency.
  std::ptrdiff_t tap_stride, row_stride, column_stride, output_row_stride;
  bool relu;
};

struct Kernels {
  const char* name;
  Moments (*moments)(const float* x, std::size_t size);
  // y = (x - offset) * gain
  void (*rescale)(const float* x, std::size_t size, float offset, float gain, float* y);
  // Writes the sum of |x - offset| over each block, and returns the sum of squares over them all.
  double (*block_magnitudes)(const float* x, std::size_t blocks, int block_size, float offset,
                             float* sums);
  // In place, for positive x.
  void (*raise)(float* x, std::size_t size, float exponent);
  void (*polyphase)(const Polyphase&, const float* x, int phase, std::size_t count, float* y);
  // Writes [band][window] values for each frame, `stride` floats apart.
  void (*band_powers)(const Framing&, const BandAnalysis&, float* out, std::ptrdiff_t stride);
  // Writes kExcitationFeatures values for each frame of an 8 kHz signal with unit speech power.
  void (*excitation)(const Framing&, float floor, float peak, float* out, std::ptrdiff_t stride);
  void (*convolve)(const Convolution&);
};

}  // namespace voxgauge::simd
