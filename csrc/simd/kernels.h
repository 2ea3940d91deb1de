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

struct Extremes {
  float least, most;
};

struct Spread {
  float mean, variance;
};

inline constexpr int kMaxDecimationTaps = 127;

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

// The longest frame that `autocorrelations` takes.
inline constexpr int kAutocorrelationLimit = 512;

// Sizes are the powers of two between these.
inline constexpr int kMinFftSize = 64, kMaxFftSize = 1024;

// Mean power of the FFT bins in each band, under each of several windows.
struct BandAnalysis {
  const float* windows;  // [window_count][fft_size]
  const int* edges;      // [bands][2]: the first bin, and the one after the last
  int fft_size, window_count, bands;
  float log_floor;  // If positive, the output is ln(power + log_floor).
  float* scratch;   // Room for 2 * fft_size + window_count * bands aligned vectors.
};

// See docs/architecture.md for what each of the features is.
inline constexpr int kExcitationFeatures = 16;
inline constexpr int kExcitationHop = 80;  // 10 ms at 8 kHz
inline constexpr int kExcitationLead =
    176;  // Samples read before the 10 ms that a frame describes.

// An activation in 16 bits, in units of 1 / kFixedOne. Most processors multiply and add two pairs
// of these in the time that they take for one pair of floats.
using Fixed = std::int16_t;
inline constexpr float kFixedOne = 256;

// The spectrum of `size` samples from `start` in a frame. Band b gives ln(1 + gains[b] * power).
struct SpectrumView {
  int start, size, bands;
  const float* window;
  const int* edges;  // [bands][2]: the first bin, and the one after the last
  const float* gains;
};

// The views' bands are numbered together from 1, and band 0 is silence. `order` gives the band of
// each of a frame's outputs, of which there is an even number.
struct SpectrumPlan {
  const SpectrumView* views;
  const int* order;
  int view_count, frame_size, outputs;
};

// A convolution over a [time][frequency][channel] map whose padding is already in place. Strides
// count values.
template <class Input, class Output>
struct Convolution {
  const Input* input;  // First tap of the first output.
  // [time_taps][span][channels] floats, or [time_taps][span / 2][channels][2] in 16 bits.
  const Input* weights;
  const float* bias;  // [channels]
  float weight_step;  // What a 16-bit weight of one stands for.
  const Input* skip;  // If set, added after the activation; laid out as `output`.
  Output* output;
  int time_taps, span, channels;  // span = frequency taps * input channels
  int rows, columns;              // Size of the output in time and frequency.
  std::ptrdiff_t tap_stride, row_stride, column_stride, output_row_stride;
  bool relu;
};

// P.563's speech statistics of a 256-sample frame.
struct FrameStatistics {
  static constexpr int kFrame = 256;
  float rms, residual_kurtosis, residual_skewness;
  float cepstral_deviation, cepstral_skewness, cepstral_kurtosis;
};

// Frame t is `blocks` blocks from sample t * kBlock on. It is compared with the signal at `lags`
// successive lags, a multiple of kMaxLanes, from `first_lag`.
struct LagSearch {
  static constexpr int kBlock = 32, kMaxBlocks = 8;
  int blocks, first_lag, lags;
};

// A gammatone filterbank whose envelopes, at 1 kHz, go through a bank of band-passes.
struct ModulationBank {
  static constexpr int kBands = 23, kPaddedBands = 32, kFilters = 8;
  static constexpr int kFrame = 256, kHop = 64;  // Milliseconds, and so samples of an envelope.
  float pole_re[kPaddedBands], pole_im[kPaddedBands], gain[kPaddedBands];
  float b0[kFilters], a1[kFilters], a2[kFilters];  // b0 (1 - z^-2) / (1 + a1 z^-1 + a2 z^-2)
  float window[kFrame];
  int samples_per_ms;
};

// Rows are the filters' energies, then the square of the envelope's windowed mean.
using ModulationFrame = float[ModulationBank::kFilters + 1][ModulationBank::kPaddedBands];

// The forward pass of a hidden Markov model, in logarithms. With the transitions transposed, a
// first prior of zero and a negative stride, it is the backward pass.
struct MarkovPass {
  static constexpr int kMaxStates = 256;
  const float* first;        // [states] The log prior of the first frame.
  const float* transitions;  // [states][states] Probabilities, all positive.
  const float* emissions;    // [states] log densities for each frame.
  float* priors;             // If set, receives each frame's log prior, up to a constant.
  std::ptrdiff_t frames, stride;
  int states;  // A multiple of kMaxLanes.
};

struct Kernels {
  const char* name;
  Moments (*moments)(const float* x, std::size_t size);
  // y = (x - offset) * gain
  void (*rescale)(const float* x, std::size_t size, float offset, float gain, float* y);
  // Writes the sum of |x - offset| over each block, and returns the sum of squares over them all.
  double (*block_magnitudes)(const float* x, std::size_t blocks, int block_size, float offset,
                             float* sums);
  // `block_size` is a multiple of kMaxLanes.
  void (*block_extremes)(const float* x, std::size_t blocks, int block_size, Extremes* out);
  Spread (*spread)(const float* x, int size);
  // y[n] = (x[n] - offset) * (gain + slope * (n + 1))
  void (*ramp)(const float* x, int size, float offset, float gain, float slope, float* y);
  // y[n] = the sum over k of taps[k] * x[2 * n + k], for n < count. `tap_count` is odd.
  void (*decimate)(const float* x, const float* taps, int tap_count, std::size_t count, float* y);
  // In place, for positive x.
  void (*raise)(float* x, std::size_t size, float exponent);
  void (*logarithm)(float* x, std::size_t size);
  // In place.
  void (*tanh)(float* x, std::size_t size);
  // In place, for x <= 0. Nothing comes out under e^-40.
  void (*exponential)(float* x, std::size_t size);
  // The first place of the largest of `size` values.
  int (*argmax)(const float* x, int size);
  // y[n] = the sum over k of taps[k] * x[n + k], for n < count. x holds count + tap_count - 1.
  void (*slide)(const float* x, const float* taps, int tap_count, std::size_t count, float* y);
  // Writes lags 0 .. lags - 1 of each windowed frame. `length` is a multiple of kMaxLanes.
  void (*autocorrelations)(const Framing&, const float* window, int length, int lags, float* out);
  // The best normalised correlation of each frame, or zero if none is positive.
  void (*best_matches)(const float* x, std::ptrdiff_t size, const LagSearch&, int frames,
                       float* out);
  void (*frame_statistics)(const Framing&, FrameStatistics* out);
  void (*modulation)(const ModulationBank&, const float* x, int frames, ModulationFrame* out);
  void (*polyphase)(const Polyphase&, const float* x, int phase, std::size_t count, float* y);
  // Writes [band][window] values for each frame, `stride` floats apart.
  void (*band_powers)(const Framing&, const BandAnalysis&, float* out, std::ptrdiff_t stride);
  // Writes each frame's outputs an even `stride` apart. `scratch` has room for 2 * frame_size +
  // outputs / 2 aligned vectors, and one for each band.
  void (*log_spectra)(const Framing&, const SpectrumPlan&, float* scratch, Fixed* out,
                      std::ptrdiff_t stride);
  // Writes kExcitationFeatures values for each frame of an 8 kHz signal with unit speech power.
  void (*excitation)(const Framing&, float floor, float peak, float* out, std::ptrdiff_t stride);
  void (*convolve)(const Convolution<float, float>&);
  void (*convolve_fixed)(const Convolution<Fixed, Fixed>&);
  void (*convolve_from_fixed)(const Convolution<Fixed, float>&);
  // Rounds and saturates. `size` is a multiple of kMaxLanes.
  void (*to_fixed)(const float* x, std::size_t size, Fixed* y);
  // y[n] = (x[n] + 2 * x[n + lag] + x[n + 2 * lag]) / 4, rounded, for x >= 0.
  void (*smooth)(const Fixed* x, std::ptrdiff_t lag, std::size_t size, Fixed* y);
  // From [frame][component][state] to [frame][state]: the log of the sum of the exponentials.
  void (*mix)(const float* scores, int frames, int components, int states, float* out);
  // Returns the log-likelihood.
  double (*propagate)(const MarkovPass&);
};

}  // namespace voxgauge::simd
