#include "dsp/loudness_comparison.h"

#include <algorithm>
#include <cmath>
#include <numeric>

#include "base/error.h"
#include "base/lasting.h"
#include "dsp/spectrogram.h"
#include "dsp/speech_level.h"
#include "simd/dispatch.h"

namespace voxgauge::dsp {
namespace {

constexpr double kBinHz = 31.25;    // 32 ms frames
constexpr double kBandBark = 0.42;  // 42 bands below 4 kHz
constexpr double kTopHz = 7000;
constexpr double kListeningDbSpl = 79;
constexpr float kZwickerExponent = 0.23f;
constexpr float kSonesPerBark = 0.165f;  // Makes a 1 kHz tone at 40 dB SPL about one sone.
constexpr int kIntervalFrames = 20;
constexpr float kTiny = 1e-6f;  // Keeps logarithms finite.

// Powers are in units of 0 dB SPL per Bark. Ratios of them are taken above these floors, so that
// differences between two inaudible things do not count.
constexpr float kBandFloor = 300, kFrameFloor = 3e5f;
// Where a frame turns from pause to speech: 15 dB under the listening level.
constexpr float kSpeechPower = 2.5e6f;

using Grid = Scratch<float>;  // [frame][band]

double bark(double hz) { return 7 * std::asinh(hz / 650); }

// Terhardt's approximation of the threshold in quiet.
double hearing_threshold_db(double hz) {
  const double khz = hz / 1000;
  return 3.64 * std::pow(khz, -0.8) - 6.5 * std::exp(-0.6 * std::pow(khz - 3.3, 2)) +
         1e-3 * std::pow(khz, 4);
}

struct BarkBands {
  std::vector<int> edges;
  std::vector<float> width, density, threshold, loudness;

  explicit BarkBands(int rate_hz) {
    const int last = std::min(kTopHz, rate_hz / 2.0) / kBinHz;
    for (int low = 2; low < last; low = edges.back()) {
      const double high_hz = 650 * std::sinh((bark(low * kBinHz) + kBandBark) / 7);
      const int high = std::clamp<int>(std::lround(high_hz / kBinHz), low + 1, last);
      edges.insert(edges.end(), {low, high});
      width.push_back(bark((high - 0.5) * kBinHz) - bark((low - 0.5) * kBinHz));
      const double share_of_spectrum = (high - low) * kBinHz / (rate_hz / 2.0);
      density.push_back(std::pow(10, kListeningDbSpl / 10) * share_of_spectrum / width.back());
      // A room is never silent, so no threshold is taken to be under 10 dB.
      const double centre_hz = (low + high - 1) * kBinHz / 2;
      threshold.push_back(std::pow(10, std::max(10.0, hearing_threshold_db(centre_hz)) / 10));
      loudness.push_back(kSonesPerBark * std::pow(2 * threshold.back(), kZwickerExponent));
    }
  }
  std::size_t size() const { return width.size(); }
};

void raise(Scratch<float>& values, float exponent) {
  if (exponent != 1) simd::kernels().raise(values.data(), values.size(), exponent);
}

Grid bark_powers(std::span<const float> signal, int rate_hz, const Spectrogram& spectrogram,
                 const BarkBands& bands, int frames, const std::int32_t* lags) {
  Scratch<float> levelled(signal.size());
  normalise(signal, speech_level(signal, rate_hz), levelled.data());
  Grid powers(frames * bands.size());
  spectrogram.compute(levelled, frames, powers.data(), bands.size(), lags);
  for (std::size_t i = 0; i < powers.size(); i += bands.size()) {
    for (std::size_t b = 0; b < bands.size(); ++b) powers[i + b] *= bands.density[b];
  }
  return powers;
}

float limited(double ratio, float range_db) {
  const double most = std::pow(10, range_db / 10);
  return std::clamp(ratio, 1 / most, most);
}

float frame_power(const float* frame, const BarkBands& bands) {
  return std::inner_product(bands.width.begin(), bands.width.end(), frame, 0.f);
}

// Gives the reference the long-term spectrum of the degraded speech.
void equalise(Grid& reference, const Grid& degraded, const BarkBands& bands, float range_db) {
  Scratch<double> wanted(bands.size(), kTiny), actual = wanted;
  for (std::size_t i = 0; i < reference.size(); i += bands.size()) {
    if (frame_power(&reference[i], bands) < kSpeechPower) continue;
    for (std::size_t b = 0; b < bands.size(); ++b) {
      wanted[b] += degraded[i + b] + kBandFloor;
      actual[b] += reference[i + b] + kBandFloor;
    }
  }
  for (std::size_t b = 0; b < bands.size(); ++b) {
    const float gain = limited(wanted[b] / actual[b], range_db);
    for (std::size_t i = b; i < reference.size(); i += bands.size()) reference[i] *= gain;
  }
}

// Lets the reference follow the degraded signal's gain, smoothed over about 80 ms.
void match_gain(Grid& reference, const Grid& degraded, const BarkBands& bands, float range_db) {
  float gain = 1;
  for (std::size_t i = 0; i < reference.size(); i += bands.size()) {
    const float ratio = (frame_power(&degraded[i], bands) + kFrameFloor) /
                        (frame_power(&reference[i], bands) + kFrameFloor);
    gain = 0.8f * gain + 0.2f * limited(ratio, range_db);
    for (std::size_t b = 0; b < bands.size(); ++b) reference[i + b] *= gain;
  }
}

// Zwicker's law, in sones per Bark.
Grid loudness(Grid powers, const BarkBands& bands) {
  for (std::size_t i = 0; i < powers.size(); i += bands.size()) {
    for (std::size_t b = 0; b < bands.size(); ++b) {
      powers[i + b] = std::max(1.f, 0.5f + 0.5f * powers[i + b] / bands.threshold[b]);
    }
  }
  raise(powers, kZwickerExponent);
  for (std::size_t i = 0; i < powers.size(); i += bands.size()) {
    for (std::size_t b = 0; b < bands.size(); ++b) {
      powers[i + b] = bands.loudness[b] * (powers[i + b] - 1);
    }
  }
  return powers;
}

Disturbance pool(Grid differences, const BarkBands& bands, const Norms& p) {
  for (float& difference : differences) difference += kTiny;
  raise(differences, p.bands);
  const float total_width = std::accumulate(bands.width.begin(), bands.width.end(), 0.f);
  Disturbance result;
  for (std::size_t i = 0; i < differences.size(); i += bands.size()) {
    const float mean = frame_power(&differences[i], bands) / total_width;
    result.frames.push_back(total_width * std::pow(mean, 1 / p.bands));
  }

  const int frames = result.frames.size();
  double whole = 0;
  int intervals = 0;
  for (int start = 0; start < frames; start += kIntervalFrames / 2, ++intervals) {
    const int end = std::min(frames, start + kIntervalFrames);
    double sum = 0;
    for (int t = start; t < end; ++t) sum += std::pow(double{result.frames[t]}, p.interval);
    whole += std::pow(sum / (end - start), p.whole / p.interval);
  }
  result.pooled = std::pow(whole / intervals, 1 / p.whole);
  return result;
}

}  // namespace

Comparison compare_loudness(std::span<const float> reference, std::span<const float> degraded,
                            int rate_hz, std::span<const std::int32_t> lags,
                            const ComparisonSettings& settings) {
  if (rate_hz != 8000 && rate_hz != 16000) {
    throw Error(Error::Kind::kArgument, "the loudness comparison works at 8000 or 16000 Hz, not " +
                                            std::to_string(rate_hz));
  }
  static const auto& kBands = lasting(std::array{BarkBands(8000), BarkBands(16000)});
  static const auto& kSpectrograms =
      lasting(std::array{Spectrogram({256, 128, {256}, kBands[0].edges}),
                         Spectrogram({512, 256, {512}, kBands[1].edges})});
  const BarkBands& bands = kBands[rate_hz == 16000];
  const Spectrogram& spectrogram = kSpectrograms[rate_hz == 16000];
  const int frames = spectrogram.frames(degraded.size());
  if (frames == 0 || (!lags.empty() && std::ssize(lags) != frames)) {
    throw Error(Error::Kind::kArgument,
                "the loudness comparison needs 16 ms of audio or more, and one lag for each 16 ms");
  }

  const Grid heard = bark_powers(degraded, rate_hz, spectrogram, bands, frames, nullptr);
  Grid expected = bark_powers(reference, rate_hz, spectrogram, bands, frames,
                              lags.empty() ? nullptr : lags.data());
  equalise(expected, heard, bands, settings.equalisation_db);
  match_gain(expected, heard, bands, settings.gain_range_db);

  Grid symmetric = loudness(heard, bands), asymmetric(heard.size());
  const Grid expected_loudness = loudness(expected, bands);
  for (std::size_t frame = 0; frame < heard.size(); frame += bands.size()) {
    const float power = frame_power(&expected[frame], bands);
    const float weight = std::lerp(settings.pause_weight, 1.f, power / (power + kSpeechPower));
    for (std::size_t i = frame; i < frame + bands.size(); ++i) {
      const float a = symmetric[i], b = expected_loudness[i];
      symmetric[i] = weight * std::max(0.f, std::abs(a - b) - settings.dead_zone * std::min(a, b));
      asymmetric[i] = (heard[i] + kBandFloor) / (expected[i] + kBandFloor);
    }
  }
  raise(asymmetric, settings.asymmetry_exponent);
  for (std::size_t i = 0; i < heard.size(); ++i) {
    const float weight = std::min(asymmetric[i], settings.asymmetry_cap);
    asymmetric[i] = weight < settings.asymmetry_floor ? 0 : weight * symmetric[i];
  }
  return {pool(std::move(symmetric), bands, settings.symmetric_norms),
          pool(std::move(asymmetric), bands, settings.asymmetric_norms)};
}

}  // namespace voxgauge::dsp
