#include "net/spectra.h"

#include <cmath>

#include "base/error.h"

namespace voxgauge::net {
namespace {

constexpr int kFftSize = 512;

dsp::Spectrogram::Settings at_half_rate(dsp::Spectrogram::Settings s) {
  s.fft_size /= 2, s.hop /= 2;
  for (int& length : s.window_lengths) length /= 2;
  while (!s.band_edges.empty() && s.band_edges.back() > s.fft_size / 2) {
    s.band_edges.resize(s.band_edges.size() - 2);
  }
  s.gain = 2;  // The same power lies in half as many bins.
  return s;
}

}  // namespace

Spectra::Spectra(int hop, std::vector<int> window_lengths, std::vector<int> band_edges, float floor)
    : wide_({kFftSize, hop, std::move(window_lengths), std::move(band_edges), floor}),
      narrow_(at_half_rate(wide_.settings())) {
  if (!(floor >= 1e-12f && floor <= 1)) {
    throw Error(Error::Kind::kArgument, "the front end's floor is out of range");
  }
}

Spectra::Spectra(int hop, const ModelFile& file)
    : Spectra(hop, file.integers("front_end.window_lengths"), file.integers("front_end.band_edges"),
              file.number("front_end.floor")) {}

FeatureMap<> Spectra::operator()(dsp::Audio audio, Border border) const {
  const dsp::Spectrogram& spectrogram = dsp::for_rate(audio.rate_hz, narrow_, wide_);
  FeatureMap map(spectrogram.frames(audio.samples.size()), shape(), border);
  spectrogram.compute(audio.samples, map.rows(), map.row(0), map.stride());
  const int heard = spectrogram.bands() * wide_.windows(), all = wide_.bands() * wide_.windows();
  const float nothing = std::log(floor());
  for (int t = 0; t < map.rows(); ++t) std::fill(map.row(t) + heard, map.row(t) + all, nothing);
  return map;
}

}  // namespace voxgauge::net
