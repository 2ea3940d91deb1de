// The highest frequency at which the speech's mean spectrum is within 45 dB of its peak.
#pragma once

#include "inspection/excerpt.h"

namespace voxgauge::inspection {

// Sums over steps of speech. They add, so a call's bandwidth does not depend on its windows.
struct SpeechSpectrum {
  static constexpr int kBinHz = 125;

  // The power in each bin up to 8 kHz, from the second on, and then in each band above.
  std::array<double, kHighBandStartHz / kBinHz - 1> bins{};
  std::array<double, kHighBands> high_band{};

  void add(const HighBand& powers);
  // Adds to the bins.
  void add(const Excerpt& excerpt);
  SpeechSpectrum& operator+=(const SpeechSpectrum& other);

  double bandwidth_hz(int input_rate_hz) const;
};

// Builds the tables that adding an excerpt needs.
void prepare_spectra();

}  // namespace voxgauge::inspection
