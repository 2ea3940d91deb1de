#include "anique/transitions.h"

#include <algorithm>

#include "base/lasting.h"
#include "dsp/envelope.h"
#include "dsp/linear_prediction.h"
#include "dsp/matrix.h"
#include "dsp/spectrogram.h"

namespace voxgauge::anique {
namespace {

constexpr float kFloor = 1e-6f;  // 60 dB under the speech.
constexpr float kLeastSlopeDb = 14, kLeastLevelDb = -28;
constexpr int kAside = 4;  // Steps in about 15 ms.
constexpr int kCepstra = 12, kMelBands = 20, kFft = 128;

std::vector<int> mel_edges() {
  std::vector<int> edges;
  for (int band = 1, low = 2; band <= kMelBands; ++band) {
    const double hz = 825 * std::pow(4200.0 / 825, double(band) / kMelBands) - 700;  // 125 to 3500
    const int high = std::max<int>(low + 1, std::lround(hz * kFft / 8000));
    edges.insert(edges.end(), {low, high});
    low = high;
  }
  return edges;
}

dsp::Matrix cosine_transform() {
  std::vector<float> weights;
  for (int band = 0; band < kMelBands; ++band) {
    for (int k = 1; k <= kCepstra; ++k)
      weights.push_back(std::cos(std::numbers::pi * k * (band + 0.5) / kMelBands));
  }
  return {weights, std::vector<float>(kCepstra)};
}

}  // namespace

PowerTrack::PowerTrack(std::span<const float> heard)
    : levels_db(dsp::frame_powers(heard, kHop, 2)) {
  dsp::to_decibels(levels_db, kFloor);
}

float PowerTrack::level_db(int t) const { return levels_db[std::clamp(t, 0, size() - 1)]; }

Scratch<int> PowerTrack::peaks(int sign, float least_db) const {
  Scratch<int> steps;
  for (int t = 2; t < size(); ++t) {
    const auto slope = [&](int offset) { return sign * slope_db(t + offset); };
    if (slope(0) >= least_db && slope(0) > std::max(slope(-2), slope(-1)) &&
        slope(0) >= std::max(slope(1), slope(2)) &&
        std::max(level_db(t), level_db(t - 2)) > kLeastLevelDb) {
      steps.push_back(t);
    }
  }
  return steps;
}

Transitions::Transitions(std::span<const float> heard, const PowerTrack& track, int sign)
    : steps(track.peaks(sign, kLeastSlopeDb)) {
  static const auto& kMel = lasting(dsp::Spectrogram({kFft, kFft, {kFft}, mel_edges(), kFloor}));
  static const auto& kCosines = lasting(cosine_transform());
  // Each of the three looks at voicing covers 40 ms, leaning away from the transition.
  constexpr int kVoicingStarts[] = {-320, -160, 0};
  Scratch<std::int32_t> centres, voicing_starts;
  for (const int step : steps) {
    for (int side = 0; side < 3; ++side) {
      centres.push_back((step + (side - 1) * kAside) * PowerTrack::kHop);
      voicing_starts.push_back(step * PowerTrack::kHop + kVoicingStarts[side]);
    }
  }
  const Scratch<float> voicing = dsp::voicing(heard, voicing_starts);
  Scratch<float> cepstra(centres.size() * kCosines.stride());
  kCosines.apply(kMel.at(heard, centres).data(), centres.size(), kMelBands, cepstra.data());
  for (std::size_t i = 0; i < centres.size(); ++i) {
    const int t = centres[i] / PowerTrack::kHop;
    const float* row = &cepstra[i * kCosines.stride()];
    features.insert(features.end(), row, row + kCepstra);
    features.insert(features.end(), {track.level_db(t - 1), track.slope_db(t), voicing[i]});
  }
}

}  // namespace voxgauge::anique
