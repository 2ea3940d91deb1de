#include "inspection/screen.h"

#include "base/embed.h"
#include "dsp/gaps.h"

VOXGAUGE_EMBED(screen_file, "screen-1")

namespace voxgauge::inspection {
namespace {

// A run of steps with log odds above `least` counts if it is long enough and reaches `sure`.
struct Rule {
  Sound sound;
  int output;
  float least, sure;
  int shortest;
};

// Later rules overwrite earlier ones, so nothing that is surely speech is left out of a score.
constexpr Rule kRules[] = {
    {Sound::kMusic, 2, 0, 2.5f, 12},
    {Sound::kSpeech, 0, -0.5f, 1.5f, 2},
    {Sound::kTone, 1, 1, 3, 1},
};

}  // namespace

Screen::Screen(const ModelFile& file)
    : spectra_(kHop, file),
      spectral_(file, "spectral", spectra_.shape(), net::Precision::kFixed),
      context_(file, "context", spectral_.output_shape()) {
  require(spectral_.time_stride() * context_.time_stride() == 2, "has steps of the wrong length");
}

const Screen& Screen::built_in() {
  static const Screen screen{ModelFile(screen_file())};
  return screen;
}

net::FeatureMap<> Screen::odds(dsp::Audio audio) const {
  return context_(spectral_(spectra_(audio, spectral_.padding()), context_.padding()));
}

Scratch<Sound> Screen::operator()(dsp::Audio audio) const {
  const net::FeatureMap<> steps = odds(audio);
  Scratch<Sound> sounds(steps.rows(), Sound::kOther);
  for (const Rule& rule : kRules) {
    const auto at = [&](int t) { return steps.row(t)[rule.output]; };
    for (const dsp::Run run :
         dsp::runs_where(steps.rows(), [&](int t) { return at(t) > rule.least; })) {
      float most = rule.least;
      for (int t = run.start; t < run.end; ++t) most = std::max(most, at(t));
      if (most >= rule.sure && run.size() >= rule.shortest) {
        std::fill_n(&sounds[run.start], run.size(), rule.sound);
      }
    }
  }
  const std::size_t step = audio.rate_hz / 1000 * kStepMs;
  sounds.resize((audio.samples.size() + step - 1) / step, Sound(sounds.back()));
  return sounds;
}

}  // namespace voxgauge::inspection
