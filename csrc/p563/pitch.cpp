#include "p563/pitch.h"

#include <algorithm>

#include "base/lasting.h"
#include "dsp/linear_prediction.h"
#include "dsp/window.h"

namespace voxgauge::p563 {
namespace {

constexpr int kFrame = 512, kShortest = 20, kLongest = 100, kLags = kLongest + 1;
constexpr int kTaperedLags = 32;
constexpr float kVoiced = 0.5f;
constexpr int kClosestMarks = 10;

const std::vector<float>& hann() {
  static const auto& window = lasting(dsp::make_window(dsp::Window::kHann, kFrame));
  return window;
}

int choose_period(float* r, int previous) {
  // The taper stops the first formant from passing for a high pitch.
  for (int lag = kShortest; lag < kTaperedLags; ++lag) {
    r[lag] *= 0.5f - 0.5f * std::cos(std::numbers::pi_v<float> * lag / kTaperedLags);
  }
  const int best = std::max_element(r + kShortest, r + kLags) - r;
  if (!(r[best] > kVoiced * r[0])) return 0;
  return previous && r[previous] > (r[0] + r[best]) / 3 ? previous : best;
}

// Where, within a period of `start`, a pulse train of either sign best matches the windowed frame.
int best_phase(std::span<const float> signal, int start, int period) {
  float sums[kLongest] = {};
  const float* window = hann().data();
  const int first = std::max(0, -start), last = std::min<int>(kFrame, signal.size() - start);
  for (int cycle = 0; cycle < last; cycle += period) {
    for (int n = std::max(cycle, first); n < std::min(cycle + period, last); ++n) {
      sums[n - cycle] += signal[start + n] * window[n];
    }
  }
  return std::ranges::max_element(sums, {}, [](float sum) { return std::abs(sum); }) - sums;
}

}  // namespace

Pitch::Pitch(const Signals& signals) : periods(signals.normal.size() / kHop) {
  constexpr int kMargin = (kFrame - kHop) / 2;
  Scratch<std::int32_t> starts;
  for (int t = 0; t < std::ssize(periods); ++t) {
    if (signals.voice.at_sample(t * kHop + kHop / 2)) starts.push_back(t * kHop - kMargin);
  }
  Scratch<float> r = dsp::autocorrelations(signals.normal, starts, hann(), kLags);

  for (std::size_t i = 0; i < starts.size(); ++i) {
    const int hop_start = starts[i] + kMargin, t = hop_start / kHop;
    const int period = periods[t] = choose_period(&r[i * kLags], t > 0 ? periods[t - 1] : 0);
    if (period == 0) continue;
    for (int at = starts[i] + best_phase(signals.normal, starts[i], period); at < hop_start + kHop;
         at += period) {
      if (at < hop_start) continue;
      if (!marks.empty() && at - marks.back().at < kClosestMarks) {
        marks.back().at = (marks.back().at + at) / 2;
      } else {
        marks.push_back({at, period});
      }
    }
  }
}

}  // namespace voxgauge::p563
