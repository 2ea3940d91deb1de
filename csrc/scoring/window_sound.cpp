#include "scoring/window_sound.h"

#include <algorithm>

namespace voxgauge {

std::optional<std::int64_t> sound_end(const Intake& intake, const WindowPlan& plan,
                                      std::int64_t place) {
  constexpr int kLeastSilenceMs = 2;
  if (!plan.sound_start()) return {};
  const std::int64_t from = intake.audio().flat_from(*plan.sound_start(), place);
  if (from >= place) return {};
  const bool is_zero =
      std::abs(intake.audio().view(from, from + 1).samples[0]) <= 2 * OnsetFinder::kFloor;
  const int least_ms = is_zero ? kLeastSilenceMs : OnsetFinder::kLeastIdleMs;
  if (place - from < least_ms * intake.rate_hz() / 1000) return {};
  const std::int64_t end = std::max(*plan.sound_start(), intake.without_ringing(from));
  return std::min(place, plan.with_own_zeros(end));
}

WindowSound::WindowSound(const Intake& intake, const WindowPlan& plan, const StepLog& log,
                         std::int64_t end, std::optional<std::int64_t> clip_end,
                         std::int64_t judged)
    : rate_hz_(intake.rate_hz()), start_(plan.start()), end_(end) {
  const int step = intake.step_size();
  const std::int64_t sound_start = plan.sound_start().value_or(end);
  audio_ = intake.audio().view(sound_start, clip_end.value_or(end));
  sound_size_ = audio_.samples.size();
  const bool silence_follows = clip_end && *clip_end < intake.audio().end();
  const auto [before, after] = plan.margins(sound_size_, clip_end.has_value(), silence_follows);
  const std::size_t size = before + sound_size_ + after;
  audio_start_ = sound_start - before;
  if (before + after > 0) {
    Room<float> padded = room_for(size);
    std::fill_n(padded.get(), size, intake.silence_value());
    std::copy_n(audio_.samples.data(), sound_size_, &padded[before]);
    audio_ = {{padded.get(), size}, std::move(padded)};
  }

  const std::int64_t first_step = plan.sound_step() - before / step;
  roles_ = log.roles(first_step, first_step + (size + step - 1) / step);
  for (std::int64_t t = std::max(judged, first_step); t < first_step + std::ssize(roles_); ++t)
    roles_[t - first_step] =
        t < plan.sound_step() + sound_size_ / step ? call::Role::kSpeech : call::Role::kSilent;
  powers_ = log.powers(first_step, judged);
}

WindowInput WindowSound::input(const SpanSums& sums) const {
  return {.start_s = double(start_) / rate_hz_,
          .end_s = double(end_) / rate_hz_,
          .audio = {audio_.samples, rate_hz_},
          .audio_start_ms = 1000 * audio_start_ / rate_hz_,
          .sound_size = sound_size_,
          .roles = roles_,
          .sums = sums,
          .powers = powers_};
}

}  // namespace voxgauge
