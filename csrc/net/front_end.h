// The network's two views of a window, one frame every 10 ms: log spectra and excitation features.
#pragma once

#include <span>

#include "dsp/spectrogram.h"
#include "net/feature_map.h"

namespace voxgauge::net {

class FrontEnd {
 public:
  static constexpr int kRateHz = 16000, kHop = 160, kFftSize = 512;

  // `floor` is the power, relative to the speech, of the white noise below which nothing is seen.
  FrontEnd(std::vector<int> window_lengths, std::vector<int> band_edges, float floor);

  Shape spectra_shape() const { return {spectrogram_.bands(), spectrogram_.windows()}; }
  Shape excitation_shape() const;

  // The window is at kRateHz and normalised. Each map is reset, with the given border.
  void spectra(std::span<const float> window, FeatureMap& map, Border border) const;
  void excitation(std::span<const float> window, FeatureMap& map, Border border) const;

 private:
  dsp::Spectrogram spectrogram_;
};

}  // namespace voxgauge::net
