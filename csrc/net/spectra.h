// Log spectra as a network takes them, in bins of 31.25 Hz. Audio at 8 kHz gives what it would if
// it were resampled to 16 kHz, for half the work.
#pragma once

#include "dsp/audio.h"
#include "dsp/spectrogram.h"
#include "model/model_file.h"
#include "net/feature_map.h"

namespace voxgauge::net {

class Spectra {
 public:
  // Lengths are in samples at 16 kHz. `floor` is the power, relative to the speech, of the white
  // noise below which nothing is seen.
  Spectra(int hop, std::vector<int> window_lengths, std::vector<int> band_edges, float floor);
  // Reads the last three from the file's `front_end` entries.
  Spectra(int hop, const ModelFile& file);

  Shape shape() const { return {wide_.bands(), wide_.windows()}; }
  float floor() const { return wide_.settings().log_floor; }

  // The audio is normalised.
  FeatureMap<> operator()(dsp::Audio audio, Border border) const;

 private:
  dsp::Spectrogram wide_, narrow_;
};

}  // namespace voxgauge::net
