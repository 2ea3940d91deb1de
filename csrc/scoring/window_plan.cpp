#include "scoring/window_plan.h"

namespace voxgauge {
namespace {

constexpr int kWindowSteps = 1000 * WindowPlan::kWindowS / kStepMs;
// Where a clip's own pauses are digital silence, the silence around it is a pause too, and the
// methods measure its noise there. It is given 0.4 s at each end, as test material usually has.
constexpr int kLeastSilentPauseSteps = 3, kMarginSteps = 10, kRemainderMs = 38;
// Many clips begin with a few samples of zero, which belong to their waveform. Silence is added in
// round lengths, so up to 2.5 ms that is left over from whole hundredths of a second is kept.
// Likewise a last sample or two are kept, if they make the clip's own length round.
constexpr int kRoundLengthsPerS = 100, kOwnZerosPerS = 400, kOwnLastZeros = 2;
constexpr double kLongSilenceS = 0.5;

}  // namespace

WindowPlan::WindowPlan(int rate_hz, bool follows_sound)
    : rate_hz_(rate_hz),
      follows_sound_(follows_sound),
      end_(kWindowS * rate_hz),
      end_step_(kWindowSteps) {}

void WindowPlan::open_next() {
  if (sound_start_) sound_start_ = end_, sound_step_ = end_step_;
  start_ = end_, end_ += kWindowS * rate_hz_, end_step_ += kWindowSteps;
  starts_the_clip_ = false;
}

std::int64_t WindowPlan::with_own_zeros(std::int64_t place) const {
  const int round = rate_hz_ / kRoundLengthsPerS;
  const int short_by = (round - (place - *sound_start_) % round) % round;
  return short_by <= kOwnLastZeros ? place + short_by : place;
}

std::pair<int, int> WindowPlan::margins(std::int64_t size, bool ends_the_clip,
                                        bool silence_follows) const {
  // A clip with no silence at either end is rated just as it is.
  if (size == 0 || !has_silent_pauses_ || !(opens_with_silence_ || silence_follows)) return {};
  const int margin = kMarginSteps * step_size();
  // A window network's score moves with the remainder of the length in steps, and how far a sound
  // rings into silence depends on who resampled it. So the remainder is made always the same.
  const int remainder = kRemainderMs * rate_hz_ / 1000;
  return {starts_the_clip_ ? margin : 0,
          ends_the_clip ? margin + remainder - size % step_size() : 0};
}

void WindowPlan::begin_sound(std::int64_t silence_end, std::int64_t origin, std::int64_t step) {
  sound_start_ = origin_ = origin, sound_step_ = origin_step_ = step, starts_the_clip_ = true;
  if (!follows_sound_) return;
  const int left_over = silence_end % (rate_hz_ / kRoundLengthsPerS);
  sound_start_ = silence_end - (left_over <= rate_hz_ / kOwnZerosPerS ? left_over : 0);
  sound_step_ -= (origin - *sound_start_ + step_size() / 2) / step_size();
  opens_with_silence_ = *sound_start_ > 0;
  is_moved_ = silence_end >= kLongSilenceS * rate_hz_;
  if (is_moved_) end_ = *sound_start_ + kWindowS * rate_hz_, end_step_ = sound_step_ + kWindowSteps;
}

void WindowPlan::add_step(std::int64_t step, call::Role role, bool is_flat) {
  if (!sound_start_ || !follows_sound_) return;
  has_spoken_ |= role == call::Role::kSpeech;
  const bool is_signal = role == call::Role::kTone || role == call::Role::kMusic;
  const std::int64_t usual_end_step = start_ / step_size() + kWindowSteps;
  // A recording that opens with a tone or music is a call, and not a clip that was padded.
  if (is_moved_ && is_signal && !has_spoken_ && starts_the_clip_ && step < usual_end_step) {
    end_step_ = usual_end_step, end_ = end_step_ * step_size(), is_moved_ = false;
  }

  if (has_silent_pauses_) return;
  has_silent_pauses_ = !is_flat && flat_steps_ >= kLeastSilentPauseSteps;
  flat_steps_ = is_flat ? flat_steps_ + 1 : 0;
  if (!has_silent_pauses_ || !starts_the_clip_ || !opens_with_silence_) return;
  // The margin stands in for all that is before the onset, and is part of the window's 8 s.
  sound_start_ = origin_, sound_step_ = origin_step_;
  constexpr int kSoundSteps = kWindowSteps - kMarginSteps;
  if (!is_moved_ || step >= origin_step_ + kSoundSteps) return;
  end_ = origin_ + kSoundSteps * step_size(), end_step_ = origin_step_ + kSoundSteps;
}

}  // namespace voxgauge
