#include "scoring/pool.h"

namespace voxgauge {

void Pool::add(const Score& window) {
  end_ = window.end;
  if (window.status > status_) return;
  if (window.status < status_) status_ = window.status, sums_ = {};

  const Rating& rating = window.rating;
  sums_.speech_s += rating.speech_s;
  sums_.mos += rating.speech_s * rating.mos;
  sums_.deviation += rating.speech_s * rating.deviation;
  const double active_samples = window.level.activity * (window.end - window.start);
  sums_.active_samples += active_samples;
  sums_.energy += active_samples * window.level.power;
}

Score Pool::result() const {
  Score score{.end = end_, .rate_hz = rate_hz_, .status = status_, .rating{}, .level{}};
  if (sums_.speech_s > 0) {
    score.rating = {sums_.speech_s, sums_.mos / sums_.speech_s, sums_.deviation / sums_.speech_s};
  }
  if (sums_.active_samples > 0) {
    score.level = {sums_.energy / sums_.active_samples, sums_.active_samples / end_};
  }
  return score;
}

}  // namespace voxgauge
