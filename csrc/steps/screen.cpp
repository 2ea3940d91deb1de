#include "steps/screen.h"

#include "base/embed.h"
#include "base/lasting.h"
#include "dsp/audio.h"
#include "net/outputs.h"

VOXGAUGE_EMBED(screen_file, "screen-2")

namespace voxgauge::steps {
namespace {

constexpr std::pair<const char*, float Step::*> kOdds[] = {{"speech", &Step::speech},
                                                           {"tone", &Step::tone},
                                                           {"music", &Step::music},
                                                           {"slow", &Step::slow},
                                                           {"fast", &Step::fast}};

}  // namespace

Screen::Screen(const ModelFile& file)
    : spectra_(file, kFramesPerStep),
      layers_(file, "layers", spectra_.shape()),
      delay_steps_(delay_steps_of(file)) {
  require(layers_.time_stride() == kFramesPerStep, "has steps of the wrong length");
  const net::Outputs outputs(file, "step_outputs", layers_.output_shape());
  for (std::size_t i = 0; i < places_.size(); ++i) places_[i] = outputs.place(kOdds[i].first);
  Step unused;
  (*this)(silent_step(), silent_history_, {&unused, 1});
}

const Screen& Screen::built_in() {
  static const Screen& screen = lasting(Screen(ModelFile(screen_file())));
  return screen;
}

void Screen::operator()(const Levelled& audio, History& history, std::span<Step> steps) const {
  const auto odds =
      layers_(spectra_(audio.low_band.get(), dsp::kTelephoneRateHz, audio.steps, layers_.border()),
              history);
  for (int t = 0; t < audio.steps; ++t) {
    for (std::size_t i = 0; i < places_.size(); ++i)
      steps[t].*kOdds[i].second = odds.row(t)[places_[i]];
  }
}

}  // namespace voxgauge::steps
