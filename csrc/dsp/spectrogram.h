// Short-time power in bands of FFT bins, under one or more windows that share a centre.
#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include "base/scratch.h"
#include "dsp/window.h"
#include "simd/kernels.h"

namespace voxgauge::dsp {

class Spectrogram {
 public:
  struct Settings {
    int fft_size, hop;
    std::vector<int> window_lengths;
    std::vector<int> band_edges;  // For each band: its first bin, and the one after its last.
    float log_floor = 0;          // If positive, values are ln(power + log_floor).
    Window shape = Window::kHann;
    float gain = 1;  // On the power.
  };

  // Band edges that make a band of each bin from `low` up to, but not, `high`.
  static std::vector<int> single_bins(int low, int high);

  explicit Spectrogram(Settings settings);

  const Settings& settings() const { return settings_; }
  int bands() const { return int(settings_.band_edges.size()) / 2; }
  int windows() const { return int(settings_.window_lengths.size()); }
  // Frame t is centred on the t-th whole hop.
  int frames(std::size_t samples) const { return int(samples / settings_.hop); }

  // Writes [band][window] for each of `frames` frames, `stride` floats apart. White noise of unit
  // power reads one in every band. If `lags` is given, frame t is taken lags[t] samples later.
  void compute(std::span<const float> signal, int frames, float* out, std::ptrdiff_t stride,
               const std::int32_t* lags = nullptr) const;

  // The same values for every frame, or for frames centred on the given samples.
  Scratch<float> operator()(std::span<const float> signal) const;
  Scratch<float> at(std::span<const float> signal, std::span<const std::int32_t> centres) const;

 private:
  void run(const simd::Framing& framing, float* out, std::ptrdiff_t stride) const;

  Settings settings_;
  std::vector<float> windows_;
};

}  // namespace voxgauge::dsp
