// Parameters 40 to 43: speech that stops faster than a talker can stop it.
#include "base/lasting.h"
#include "dsp/envelope.h"
#include "dsp/gaps.h"
#include "dsp/linear_prediction.h"
#include "dsp/statistics.h"
#include "p563/stages.h"

namespace voxgauge::p563 {
namespace {

float interrupted_percent(const Signals& signals) {
  constexpr int kBlock = 8, kEdge = 5, kShortest = 4, kLongest = 320;  // Blocks are milliseconds.
  constexpr float kGapMagnitude = 58;                                  // -55 dBov
  constexpr float kLeastEdge = 300, kCollapse = 0.09f;
  const Scratch<float> magnitudes = dsp::frame_magnitudes(signals.flat, kBlock);
  int total_ms = 0;
  for (const dsp::Run gap : dsp::dips(magnitudes, kGapMagnitude, kEdge)) {
    if (gap.size() >= kShortest && gap.size() <= kLongest &&
        dsp::opening(magnitudes, gap, kEdge).is_abrupt(kLeastEdge, kCollapse) &&
        dsp::closing(magnitudes, gap, kEdge).is_abrupt(kLeastEdge, kCollapse)) {
      total_ms += gap.size();
    }
  }
  const auto [first, last] = signals.voice.span();
  return std::min(100.0, 100.0 * total_ms / (4 * (last - first)));
}

float mute_length(std::span<const float> flat) {
  constexpr int kFrame = 32, kEdge = 2, kMergeWithin = 90, kCap = 250;
  constexpr float kMuteDb = 30, kFirstDropDb = 30, kLaterDropDb = 20;
  static const auto& kHighPass = lasting(dsp::Filter::band_pass(500, kRateHz / 2, 31));
  Scratch<float> levels = dsp::frame_powers(kHighPass(flat), kFrame);
  // The floor keeps the fall into a studio's silence before a plosive from counting in full.
  dsp::to_decibels(levels, 250);
  int total = 0, last_end = 0;
  for (const auto [start, end] : dsp::dips(levels, kMuteDb, kEdge)) {
    const int inner = std::min(end - start, kEdge) - 1;
    const float fall = std::max(levels[start - 1], levels[start - kEdge]) -
                       std::min(levels[start], levels[start + inner]);
    const float rise = std::max(levels[end], levels[end + kEdge - 1]) -
                       std::min(levels[end - 1], levels[end - 1 - inner]);
    if (std::min(fall, rise) <= (total ? kLaterDropDb : kFirstDropDb)) continue;
    total += end - (total && start - last_end <= kMergeWithin ? last_end : start);
    last_end = end;
  }
  return std::min(total, kCap);
}

float sharp_declines(std::span<const float> heard) {
  constexpr int kHop = 40, kBefore = 8;  // 5 and 40 ms
  constexpr float kSharp = 10.5f, kSheer = 24, kLeastMagnitude = 150, kPeriodic = 0.7f;
  static const auto& kPitchBand = lasting(dsp::Filter::band_pass(250, 1000, 63));
  const Scratch<float> powers = dsp::frame_powers(heard, kHop, 2);
  int events = 0;
  for (std::size_t t = kBefore - 1; t + 1 < powers.size(); ++t) {
    const float fall = (std::sqrt(powers[t]) + 10) / (std::sqrt(powers[t + 1]) + 10);
    if (fall <= kSharp) continue;
    const auto before = heard.subspan((t + 1 - kBefore) * kHop, kBefore * kHop);
    if (dsp::frame_magnitudes(before, before.size())[0] <= kLeastMagnitude) continue;
    if (fall > kSheer || dsp::voicing(kPitchBand(before), std::array{0})[0] < kPeriodic)
      ++events, t += 2;
  }
  return 1000.0 * events / heard.size();
}

float unnatural_silence(std::span<const float> heard) {
  constexpr int kHop = 320, kSpan = 8, kCrowdedFrames = 65, kCrowd = 4;  // 40 ms, 320 ms, 2.6 s
  constexpr float kBegins = 100 * 100, kEnds = 300 * 300;
  const Scratch<float> powers = dsp::frame_powers(heard, kHop, kSpan);
  const bool starts_silent = !powers.empty() && powers[0] < kBegins;
  Scratch<int> changes;
  for (int t = 0, silent = starts_silent; t < std::ssize(powers); ++t) {
    if (silent ? powers[t] > kEnds : powers[t] < kBegins) changes.push_back(t), silent = !silent;
  }
  dsp::Mean power;
  for (int i = starts_silent, count = changes.size(); i + 1 < count; i += 2) {
    bool crowded = false;
    for (int first = std::max(0, i + 2 - kCrowd); first <= i && first + kCrowd <= count; ++first) {
      crowded |= changes[first + kCrowd - 1] - changes[first] <= kCrowdedFrames;
    }
    for (int t = changes[i]; crowded && t < changes[i + 1]; ++t) power.add(powers[t]);
  }
  return dsp::decibels(1 + *power);
}

}  // namespace

void measure_interruptions(const Signals& signals, Parameters& p) {
  p[kSpeechInterruptions] = interrupted_percent(signals);
  p[kMuteLength] = mute_length(signals.flat);
  p[kSharpDeclines] = sharp_declines(signals.heard);
  p[kUnnaturalSilenceMean] = unnatural_silence(signals.heard);
}

}  // namespace voxgauge::p563
