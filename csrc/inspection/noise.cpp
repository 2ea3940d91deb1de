#include "inspection/noise.h"

#include "dsp/envelope.h"
#include "dsp/statistics.h"

namespace voxgauge::inspection {
namespace {

constexpr int kFramesPerStep = 2;
constexpr int kHangoverSteps = 5;  // P.56's 200 ms.
constexpr std::size_t kLeastPauseFrames = 8;
constexpr double kQuietestShare = 0.04;  // Of the frames, where there are no pauses.
constexpr double kSteadyRange = 3;    // Above this many times the usual, it is a breath or a knock.
constexpr double kLeastPower = 1e-8;  // Makes digital silence an SNR of 80 dB.

}  // namespace

Powers speech_and_noise(const Excerpt& excerpt) {
  const dsp::Audio audio = excerpt.normalised();
  Scratch<float> powers =
      dsp::frame_powers(audio.samples, audio.rate_hz / 1000 * kStepMs / kFramesPerStep);
  Scratch<float> pauses;
  dsp::Mean active;
  for (int t = 0, last_speech = -kHangoverSteps - 1; t < std::ssize(powers); ++t) {
    const int step = t / kFramesPerStep;
    if (excerpt.is_speech(step)) last_speech = step;
    if (step - last_speech <= kHangoverSteps) active.add(powers[t]);
    const bool speech_follows = step + 1 < excerpt.steps() && excerpt.is_speech(step + 1);
    if (step - last_speech > 1 && !speech_follows) pauses.push_back(powers[t]);
  }

  double noise = dsp::quantile(powers, kQuietestShare);
  if (pauses.size() >= kLeastPauseFrames) {
    const double limit = kSteadyRange * dsp::quantile(pauses, 0.4);
    dsp::Mean steady;
    for (const float power : pauses) {
      if (power <= limit) steady.add(power);
    }
    noise = *steady;
  }
  const double gain = excerpt.level().power;
  return {gain * std::max(*active - noise, 0.1 * *active + kLeastPower),
          gain * std::max(noise, kLeastPower)};
}

}  // namespace voxgauge::inspection
