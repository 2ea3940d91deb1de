#include "inspection/screen.h"

#include "base/embed.h"
#include "dsp/gaps.h"
#include "steps/screen.h"

VOXGAUGE_EMBED(screen_file, "screen-1")
VOXGAUGE_EMBED(running_screen_file, "screen-2")

namespace voxgauge::steps {

const Screen& Screen::built_in() {
  // Never destroyed, so that a stream can still be finished while its program exits.
  static const Screen& screen = *new Screen(ModelFile(running_screen_file()));
  return screen;
}

}  // namespace voxgauge::steps

namespace voxgauge::inspection {
namespace {

// A run of steps with log odds above `least` counts if it is long enough and reaches `sure`.
struct Rule {
  Sound sound;
  int output;
  float least, sure;
  int shortest;
};

constexpr Rule kMusic{Sound::kMusic, 2, 0, 2.5f, 12}, kTone{Sound::kTone, 1, 1, 3, 1};
// Under even odds, because refusing a very noisy call hides just what users are looking for.
constexpr Rule kSpeech{Sound::kSpeech, 0, -1.5f, -0.5f, 2};
constexpr Rule kSureSpeech{Sound::kSpeech, 0, -1.5f, 4, 2};
// Unsure speech is believed only if there is much of it, and little music.
constexpr double kMuchSpeech = 0.35, kMuchMusic = 0.2;

// Returns the share of the steps that it marked.
double apply(const Rule& rule, const net::FeatureMap<>& odds, std::span<Sound> sounds) {
  const auto at = [&](int t) { return odds.row(t)[rule.output]; };
  double marked = 0;
  for (const dsp::Run run :
       dsp::runs_where(odds.rows(), [&](int t) { return at(t) > rule.least; })) {
    float most = rule.least;
    for (int t = run.start; t < run.end; ++t) most = std::max(most, at(t));
    if (most < rule.sure || run.size() < rule.shortest) continue;
    std::fill_n(&sounds[run.start], run.size(), rule.sound);
    marked += run.size();
  }
  return marked / odds.rows();
}

}  // namespace

Screen::Screen(const ModelFile& file)
    : spectra_(kHop, file),
      spectral_(file, "spectral", spectra_.shape(), net::Precision::kFixed),
      context_(file, "context", spectral_.output_shape()) {
  require(spectral_.time_stride() * context_.time_stride() == 2, "has steps of the wrong length");
}

const Screen& Screen::built_in() {
  static const Screen& screen = *new Screen(ModelFile(screen_file()));
  return screen;
}

net::FeatureMap<> Screen::odds(dsp::Audio audio) const {
  return context_(spectral_(spectra_(audio, spectral_.padding()), context_.padding()));
}

Scratch<Sound> Screen::operator()(dsp::Audio audio) const {
  const net::FeatureMap<> steps = odds(audio);
  Scratch<Sound> sounds(steps.rows(), Sound::kOther);
  const double music = apply(kMusic, steps, sounds);
  const bool has_sure_speech = apply(kSureSpeech, steps, sounds) > 0;
  if (music < kMuchMusic) {
    Scratch<Sound> generous = sounds;
    if (apply(kSpeech, steps, generous) >= kMuchSpeech || has_sure_speech) sounds.swap(generous);
  }
  apply(kTone, steps, sounds);
  const std::size_t step = audio.rate_hz / 1000 * kStepMs;
  sounds.resize((audio.samples.size() + step - 1) / step, Sound(sounds.back()));
  return sounds;
}

}  // namespace voxgauge::inspection
