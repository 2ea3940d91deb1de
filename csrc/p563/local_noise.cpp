// Parameters 31 to 35: noise where the envelope lacks the rise and fall of phonemes.
#include <numeric>

#include "dsp/envelope.h"
#include "dsp/statistics.h"
#include "p563/stages.h"

namespace voxgauge::p563 {
namespace {

// Times are in 20 ms frames.
constexpr int kFrame = 160, kFramesPerS = 50;
constexpr int kRise = 5, kFall = 20, kWindowHop = 12, kQuietest = 10;
constexpr float kEnvelopeOffset = 700, kContrast = 2.2f;
constexpr int kLeastEdges = 4;

// Counts, for each frame, the phonemes that start or end there.
Scratch<int> phoneme_edges(std::span<const float> powers) {
  const int frames = powers.size();
  Scratch<float> envelope(frames);
  std::ranges::transform(powers, envelope.begin(),
                         [](float p) { return std::sqrt(p) + kEnvelopeOffset; });
  Scratch<int> edges(frames);
  for (int start = 0; start + 1 < frames; ++start) {
    const auto first = envelope.begin();
    const auto peak =
        std::max_element(first + start + 1, first + std::min(frames, start + kRise + 1));
    if (*peak <= kContrast * envelope[start]) continue;
    const auto limit = first + std::min<int>(frames, peak - first + kFall + 1);
    const auto end =
        std::find_if(peak, limit, [&](float value) { return value * kContrast < *peak; });
    if (end == limit) continue;
    ++edges[start], ++edges[end - first];
    start = end - first - 1;
  }
  return edges;
}

}  // namespace

void measure_local_noise(const Signals& signals, Parameters& p) {
  const Scratch<float> powers = dsp::frame_powers(signals.heard, kFrame);
  const Scratch<int> edges = phoneme_edges(powers);
  const int frames = powers.size();
  Scratch<char> marked(frames);
  for (int start = 0; start + kFramesPerS <= frames; start += kWindowHop) {
    if (std::reduce(&edges[start], &edges[start] + kFramesPerS) >= kLeastEdges) continue;
    std::array<int, kFramesPerS> order;
    std::iota(order.begin(), order.end(), start);
    std::ranges::nth_element(order, order.begin() + kQuietest, {},
                             [&](int t) { return std::pair(powers[t], t); });
    for (const int t : std::span(order).first(kQuietest)) marked[t] = true;
  }

  constexpr int kRatio = kFrame / dsp::VoiceActivity::kFrame;
  const int first = signals.voice.span().start / kRatio, last = signals.voice.span().end / kRatio;
  const double span = std::max(1, last - first);
  dsp::Mean power;
  int inside = 0;
  for (int t = 0; t < frames; ++t) {
    if (marked[t]) power.add(powers[t]), inside += t >= first && t < last;
  }
  p[kLocalBGNoise] = inside / span;
  p[kLocalBGNoiseMean] = *power;
  p[kLocalBGNoiseLog] = dsp::decibels(1 + *power);
  p[kLocalBGNoiseAffectedSamples] = power.count() / span;

  const double quota = 0.07 - std::max(0.0, p[kLocalBGNoise] - 0.05) / 2;
  p[kGlobalBGNoise] = std::max(0.0, quota) * std::max(0.0, span - kFramesPerS) / frames;
}

}  // namespace voxgauge::p563
