#include "inspection/excerpt.h"

#include <numeric>

namespace voxgauge::inspection {
namespace {

// Between two pieces of speech, all from the first tone or music to the last goes, and so do the
// silences of a ringback's cadence.
Scratch<int> steps_to_keep(std::span<const Sound> sounds) {
  constexpr int kMargin = 3;  // For an onset or a decay that the screen missed.
  const int size = sounds.size();
  Scratch<int> kept(size);
  std::iota(kept.begin(), kept.end(), 0);
  for (const dsp::Run pause :
       dsp::runs_where(size, [&](int t) { return sounds[t] != Sound::kSpeech; })) {
    int first = pause.start, last = pause.end;
    while (first < last && sounds[first] == Sound::kOther) ++first;
    while (first < last && sounds[last - 1] == Sound::kOther) --last;
    if (first == last) continue;
    first = pause.start == 0 ? 0 : std::max(pause.start, first - kMargin);
    last = pause.end == size ? size : std::min(pause.end, last + kMargin);
    std::fill_n(&kept[first], last - first, -1);
  }
  std::erase(kept, -1);
  return kept;
}

}  // namespace

Excerpt::Excerpt(dsp::Audio window, const dsp::SpeechLevel& level)
    : rate_hz_(window.rate_hz), level_(level), samples_(window.samples.size()) {
  dsp::normalise(window.samples, level_, samples_.data());
  window_sounds_ = Screen::built_in()(normalised());
  kept_ = steps_to_keep(window_sounds_);
  if (kept_.size() == window_sounds_.size()) return;

  const std::size_t step = rate_hz_ / 1000 * kStepMs;
  samples_.clear();
  for (const int t : kept_) {
    const auto rest = window.samples.subspan(t * step);
    samples_.insert(samples_.end(), rest.begin(), rest.begin() + std::min(step, rest.size()));
  }
  level_ = dsp::speech_level(samples_, rate_hz_);
  dsp::normalise(samples_, level_, samples_.data());
}

bool Excerpt::keeps(int window_ms) const {
  return std::ranges::binary_search(kept_,
                                    std::min<int>(window_ms / kStepMs, window_sounds_.size() - 1));
}

double Excerpt::speech_s() const {
  const double found_s = std::ranges::count(window_sounds_, Sound::kSpeech) * kStepMs / 1000.0;
  return std::min(found_s, normalised().seconds());
}

dsp::Run Excerpt::in_window(dsp::Run ms) const {
  const auto map = [&](int at) {
    at = std::clamp<int>(at, 0, 1000 * normalised().seconds() - 1);
    return kept_[at / kStepMs] * kStepMs + at % kStepMs;
  };
  return {map(ms.start), map(ms.end - 1) + 1};
}

}  // namespace voxgauge::inspection
