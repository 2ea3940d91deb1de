#include "call/sounds.h"

namespace voxgauge::call {
namespace {

// Unsure speech is believed for so long after sure speech, or amid much that is likely.
constexpr int kTrustSteps = 8 * kStepsPerS;
constexpr float kMuchSpeech = 0.35f, kMuchMusic = 0.2f;

// Music this long is a hold, and what follows is taken for more of it until it proves otherwise.
constexpr int kShortestHoldSteps = 2 * kStepsPerS, kLongestStraySteps = 10 * kStepsPerS;
// A talker leaves pauses, and music hardly does.
constexpr float kPauseUnderMusic = from_db(-20);
constexpr int kPauseSteps = 3;
// Odds above kStrayOdds, summed over the steps since the last music.
constexpr float kStrayOdds = 3, kEvidenceOfTalker = 60;

}  // namespace

void SoundFinder::Runs::hear(float odds, const Rule& rule) {
  const bool goes_on = odds > rule.least;
  length = goes_on ? std::min(length + 1, Marks::kSteps) : 0;
  is_sure = goes_on && (is_sure || odds >= rule.sure);
  marks.push(false);
  if (is_sure && length >= rule.shortest) marks.mark_newest(length);
}

Sound SoundFinder::hear(const Step& step, const Recent& recent) {
  // Speech needs less than even odds, because refusing a very noisy call hides just what users are
  // looking for.
  constexpr Rule kSpeech{-1.5f, -0.5f, 2}, kLikelySpeech{0, 1, 2}, kSureSpeech{-1.5f, 4, 2};
  constexpr Rule kTone{1, 3, 1}, kMusic{0, 2.5f, 12};
  const auto audible = [&](float odds) { return step.power > 0 ? odds : -INFINITY; };
  speech_.hear(audible(step.speech), kSpeech);
  likely_speech_.hear(audible(step.speech), kLikelySpeech);
  sure_speech_.hear(audible(step.speech), kSureSpeech);
  tone_.hear(audible(step.tone), kTone);
  music_.hear(audible(step.music), kMusic);

  const bool is_held = is_on_hold(recent);
  if (tone_.marks.at()) return Sound::kTone;
  if (speech_.marks.at() && !is_held && believes_speech(recent)) return Sound::kSpeech;
  return music_.marks.at() || (is_held && speech_.marks.at()) ? Sound::kMusic : Sound::kOther;
}

bool SoundFinder::believes_speech(const Recent& recent) {
  if (sure_speech_.marks.at()) {
    last_sure_speech_ = recent.now();
    return true;
  }
  const auto count = [](const Marks& marks) { return marks.count(-Recent::kBehind, kAhead); };
  const int sounding =
      std::min<std::int64_t>(Marks::kSteps, recent.newest + 1) - count(recent.is_flat);
  if (count(music_.marks) > kMuchMusic * sounding) return false;
  return recent.now() - last_sure_speech_ < kTrustSteps || sure_speech_.marks.any(0, kAhead) ||
         count(likely_speech_.marks) >= kMuchSpeech * sounding;
}

bool SoundFinder::is_on_hold(const Recent& recent) {
  if (music_.marks.at() && !sure_speech_.marks.at()) {
    last_music_ = recent.now(), speech_evidence_ = 0;
    music_steps_ = std::min(music_steps_ + 1, kShortestHoldSteps);
    music_power_ += (recent.at().power - music_power_) / music_steps_;
  }
  if (music_steps_ == 0) return false;

  speech_evidence_ += std::max(0.f, recent.at(kAhead).speech - kStrayOdds);
  bool has_ended = recent.now() - last_music_ > kLongestStraySteps;
  if (sure_speech_.marks.at() && !music_.marks.any(1, kAhead)) {
    int pauses = 0;
    for (int offset = -kAhead / 2; offset <= kAhead; ++offset) {
      pauses += recent.at(offset).power < kPauseUnderMusic * music_power_;
    }
    has_ended |= pauses >= kPauseSteps || speech_evidence_ > kEvidenceOfTalker ||
                 music_steps_ < kShortestHoldSteps;
  }
  if (has_ended) music_steps_ = 0;
  return music_steps_ == kShortestHoldSteps;
}

}  // namespace voxgauge::call
