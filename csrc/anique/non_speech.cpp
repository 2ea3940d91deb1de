#include "anique/non_speech.h"

#include <algorithm>

namespace voxgauge::anique {

double burst_power(const PowerTrack& track) {
  constexpr float kLeastSlopeDb = 12, kAudibleDb = -50;
  constexpr double kWidestSpacingS = 0.06, kBurstHz = 150;
  Scratch<int> peaks = track.peaks(1, kLeastSlopeDb);
  std::ranges::copy(track.peaks(-1, kLeastSlopeDb), std::back_inserter(peaks));
  std::ranges::sort(peaks);

  double total = 0;
  for (std::size_t first = 0, last = 0; first < peaks.size(); first = ++last) {
    double crowding_hz = 0;  // The sum of the reciprocals of the spacings.
    for (; last + 1 < peaks.size(); ++last) {
      const double spacing_s = (peaks[last + 1] - peaks[last]) * PowerTrack::kHopS;
      if (spacing_s > kWidestSpacingS) break;
      crowding_hz += 1 / std::max(spacing_s, 0.02);  // Closer peaks are the two sides of one click.
    }
    if (crowding_hz <= kBurstHz) continue;
    for (int t = peaks[first]; t < peaks[last]; ++t) {
      total += std::max(0.f, track.level_db(t) - kAudibleDb) * PowerTrack::kHopS;
    }
  }
  return total;
}

}  // namespace voxgauge::anique
