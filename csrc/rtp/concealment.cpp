#include "rtp/concealment.h"

#include <cmath>

namespace voxgauge::rtp {
namespace {

constexpr double kShortestPitchS = 0.005, kLongestPitchS = 0.015, kMatchS = 0.02;
// Each frame of a loss repeats one period more, and each after the first is a fifth quieter.
constexpr double kFrameS = 0.01;
constexpr std::size_t kMostPeriods = 3;
constexpr float kFadePerFrame = 0.2f;
// The blend back into real sound grows by this much with each frame lost, up to a whole frame.
constexpr double kRecoveryPerFrameS = 0.004;

float blend(float from, float to, std::size_t n, std::size_t count) {
  return from + (to - from) * (n + 1) / (count + 1);
}

}  // namespace

Concealment::Concealment(int rate_hz)
    : rate_hz_(rate_hz),
      history_((kMostPeriods + 1) * samples(kLongestPitchS)),
      held_back_(samples(kLongestPitchS) / 4),
      frame_(samples(kFrameS)),
      sound_(history_),
      released_(history_),
      before_loss_(history_) {
  sound_.reserve(4 * history_);
}

std::span<float> Concealment::append(std::size_t count) {
  const std::size_t old = sound_.size() - history_;
  sound_.erase(sound_.begin(), sound_.begin() + old);
  released_ -= old;
  sound_.resize(history_ + count);
  return std::span(sound_).last(count);
}

Sound Concealment::release() {
  const std::size_t start = released_;
  released_ = std::max(start, sound_.size() - held_back_);
  return Sound(sound_).subspan(start, released_ - start);
}

// The lag at which the latest sound best matches itself. It is sought at about 8 kHz.
std::size_t Concealment::find_pitch() const {
  const std::size_t stride = std::max(rate_hz_ / 8000, 1), length = samples(kMatchS);
  const float* latest = before_loss_.data() + history_ - length;
  std::size_t best = samples(kLongestPitchS);
  float best_match = 0;
  for (std::size_t lag = samples(kShortestPitchS); lag <= samples(kLongestPitchS); lag += stride) {
    const float* earlier = latest - lag;
    float product = 0, energy = 1e-9f;
    for (std::size_t n = 0; n < length; n += stride) {
      product += latest[n] * earlier[n];
      energy += earlier[n] * earlier[n];
    }
    if (const float match = product / std::sqrt(energy); match > best_match)
      best_match = match, best = lag;
  }
  return best;
}

// A sample of the last `periods` periods, whose end is blended so that it leads into their start.
float Concealment::looped(std::size_t periods, std::size_t position) const {
  const std::size_t length = periods * pitch_, overlap = pitch_ / 4;
  const std::size_t at = history_ - length + position % length, blend_start = history_ - overlap;
  if (at < blend_start) return before_loss_[at];
  return blend(before_loss_[at], before_loss_[at - length], at - blend_start, overlap);
}

void Concealment::begin_loss() {
  std::copy(sound_.end() - history_, sound_.end(), before_loss_.begin());
  pitch_ = find_pitch();
  position_ = 0;
  for (std::size_t n = 1; n <= std::min(pitch_ / 4, sound_.size() - released_); ++n)
    sound_[sound_.size() - n] = looped(1, pitch_ - n);
}

float Concealment::next_sample() {
  const std::size_t frames = made_up_ / frame_, into_frame = made_up_ % frame_;
  const std::size_t periods = std::min(frames + 1, kMostPeriods), overlap = pitch_ / 4;
  const bool has_grown = 0 < frames && frames < kMostPeriods;
  if (has_grown && into_frame == 0) position_ %= pitch_;  // The oldest period, at the same phase.
  float sample = looped(periods, position_);
  if (has_grown && into_frame < overlap)
    sample = blend(looped(periods - 1, position_), sample, into_frame, overlap);
  ++position_;
  return sample * std::clamp(1 - kFadePerFrame * (float(made_up_++) / frame_ - 1), 0.f, 1.f);
}

Sound Concealment::conceal(std::size_t count) {
  if (made_up_ == 0) begin_loss();
  for (float& sample : append(count)) sample = next_sample();
  return release();
}

Sound Concealment::play(Sound decoded) {
  const std::span<float> added = append(decoded.size());
  std::ranges::copy(decoded, added.begin());
  if (made_up_) {
    const std::size_t wanted = pitch_ / 4 + (made_up_ - 1) / frame_ * samples(kRecoveryPerFrameS);
    const std::size_t overlap = std::min({wanted, frame_, added.size()});
    for (std::size_t n = 0; n < overlap; ++n) added[n] = blend(next_sample(), added[n], n, overlap);
    made_up_ = 0;
  }
  return release();
}

Sound Concealment::flush() {
  const std::size_t held = sound_.size() - released_;
  // Silence becomes the history, so that a loss just after it repeats nothing from before it.
  append(history_);
  released_ = sound_.size();
  if (made_up_) made_up_ = std::max(made_up_, samples(kLongestS));
  return Sound(sound_).subspan(history_ - held, held);
}

}  // namespace voxgauge::rtp
