// Short-time power in bands of FFT bins, under one or two Hann windows that share a centre.
#pragma once

#include <cstdint>
#include <span>
#include <vector>

namespace voxgauge::dsp {

class Spectrogram {
 public:
  struct Settings {
    int fft_size, hop;
    std::vector<int> window_lengths;
    std::vector<int> band_edges;  // For each band: its first bin, and the one after its last.
    float log_floor = 0;          // If positive, values are ln(power + log_floor).
  };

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

 private:
  Settings settings_;
  std::vector<float> windows_;
};

}  // namespace voxgauge::dsp
