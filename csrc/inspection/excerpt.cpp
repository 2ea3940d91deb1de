#include "inspection/excerpt.h"

#include <algorithm>
#include <numeric>

namespace voxgauge::inspection {
namespace {

using call::Role;

constexpr int kMarginSteps = 3;  // For an onset or a decay that the screen missed.
// Less of a faint voice than this, in one pause, is more likely the talker's own breath.
constexpr int kLeastBackgroundSteps = 20;

// Between two pieces of speech, all from the first foreign sound to the last goes, and so do the
// silences of a ringback's cadence.
Scratch<int> steps_to_keep(std::span<const Role> roles) {
  const int size = roles.size();
  Scratch<int> kept(size);
  std::iota(kept.begin(), kept.end(), 0);
  for (const dsp::Run pause :
       dsp::runs_where(size, [&](int t) { return roles[t] != Role::kSpeech; })) {
    const bool has_background = std::ranges::count(roles.subspan(pause.start, pause.size()),
                                                   Role::kBackground) >= kLeastBackgroundSteps;
    const auto is_own = [&](int t) {
      return roles[t] == Role::kPause || roles[t] == Role::kSilent ||
             (roles[t] == Role::kBackground && !has_background);
    };
    int first = pause.start, last = pause.end;
    while (first < last && is_own(first)) ++first;
    while (first < last && is_own(last - 1)) --last;
    if (first == last) continue;
    first = pause.start == 0 ? 0 : std::max(pause.start, first - kMarginSteps);
    last = pause.end == size ? size : std::min(pause.end, last + kMarginSteps);
    std::fill_n(&kept[first], last - first, -1);
  }
  std::erase(kept, -1);
  return kept;
}

}  // namespace

Excerpt::Excerpt(dsp::Audio window, const dsp::SpeechLevel& level, std::span<const Role> roles)
    : rate_hz_(window.rate_hz),
      level_(level),
      roles_(roles),
      kept_(steps_to_keep(roles)),
      samples_(room_for(window.samples.size())) {
  if (kept_.size() == roles.size()) {
    size_ = window.samples.size();
    dsp::normalise(window.samples, level_, samples_.get());
    return;
  }
  const std::size_t step = rate_hz_ / 1000 * kStepMs;
  for (const int t : kept_) {
    const auto rest = window.samples.subspan(t * step);
    size_ = std::copy_n(rest.begin(), std::min(step, rest.size()), &samples_[size_]) - &samples_[0];
  }
  level_ = dsp::speech_level(normalised().samples, rate_hz_);
  dsp::normalise(normalised().samples, level_, samples_.get());
}

dsp::Run Excerpt::in_window(dsp::Run ms) const {
  const auto map = [&](int at) {
    at = std::clamp<int>(at, 0, 1000 * normalised().seconds() - 1);
    return kept_[at / kStepMs] * kStepMs + at % kStepMs;
  };
  return {map(ms.start), map(ms.end - 1) + 1};
}

}  // namespace voxgauge::inspection
