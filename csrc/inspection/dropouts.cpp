#include "inspection/dropouts.h"

#include <cmath>

#include "dsp/envelope.h"
#include "dsp/statistics.h"

namespace voxgauge::inspection {
namespace {

// Times are in blocks. Levels are ranges, relative to the speech's root mean square.
constexpr int kBlockMs = 2;
constexpr int kShortest = 8, kEdge = 2, kClick = 4, kNearby = 8, kShortestJoin = 150;
// The lowest under which a gap lies gives its edges best. They are 12 dB apart.
constexpr float kCeilings[] = {0.0005f, 0.002f, 0.008f, 0.032f, 0.128f};
constexpr double kDead = 0.004, kWeakSpeech = 0.04, kSpeech = 0.1;
constexpr double kCollapse = 0.08, kSheerCollapse = 0.025, kFilteredCollapse = 0.005;
// A longer gap is dead air. One that opens in a pause must be longer still to be worth telling.
constexpr int kLongestMuteMs = 1000, kLongestPauseMs = 2000;
static_assert(DropoutFinder::kLookaheadMs > kLongestMuteMs + 2 * kNearby * kBlockMs);

struct Gap {
  dsp::Run run;
  float ceiling;
  bool cut_speech;
};

Scratch<float> ranges_of(dsp::Audio audio) {
  const auto blocks = dsp::block_extremes(audio.samples, audio.rate_hz / 1000 * kBlockMs);
  Scratch<float> ranges(blocks.size());
  std::ranges::transform(blocks, ranges.begin(), [](dsp::Extremes e) { return e.most - e.least; });
  return ranges;
}

// A plosive begins abruptly out of near silence, but no natural sound ends so: a closure takes
// 10 ms to fall by 25 dB, and goes on falling.
std::optional<Gap> judge(std::span<const float> ranges, dsp::Run run, float ceiling, double rms,
                         float step) {
  // The block at each edge is part sound and part gap, or holds a resampler's ringing.
  const dsp::Run outer{run.start - 1, std::min<int>(ranges.size(), run.end + 1)};
  const dsp::Run inner{run.start + 1, run.end - 1};
  const double floor = std::max(ceiling / 4, step / 2),
               rest = dsp::mean(ranges.subspan(inner.start, inner.size()));
  const auto edge = [&](auto side, int width) {
    return dsp::Edge{side(ranges, outer, width).outside,
                     std::max<double>(side(ranges, inner, width).inside, floor)};
  };
  const dsp::Edge stop = edge(dsp::opening, 1), start = edge(dsp::closing, kEdge);
  const dsp::Edge before = edge(dsp::opening, kNearby), after = edge(dsp::closing, kNearby);
  const bool has_ended = run.end < std::ssize(ranges);
  const bool is_dead = ceiling < kDead * rms || rest <= step;
  // A filter after the cut softens it, but speech cannot reach so dead a silence so soon.
  const bool is_sheer = stop.is_abrupt(kSpeech * rms, kSheerCollapse) ||
                        (is_dead && before.is_abrupt(kSpeech * rms, kFilteredCollapse));
  // A click ends sheerly too, but is over at once, and rings down. A gap that keeps a background
  // is held to more, since a closure in a quiet room looks much like one.
  const auto lead = ranges.subspan(run.start - kNearby, kNearby - 1);
  const bool has_lasted = is_dead ? dsp::mean(lead.first(kNearby - kClick)) > kSpeech * rms
                                  : std::ranges::min(lead) > kSpeech * rms;
  const bool has_settled = is_dead ? stop.inside < 3 * std::max(floor, rest)
                                   : ranges[inner.start] < 1.8 * std::max<double>(rest, step);
  const bool cut_speech = is_sheer && has_lasted && has_settled;
  const bool went_dead = is_dead && stop.is_abrupt(0, kCollapse);
  if (run.size() * kBlockMs > kLongestMuteMs) {
    return cut_speech || went_dead ? std::optional(Gap{run, ceiling, cut_speech}) : std::nullopt;
  }
  // Sentences are often joined by digital silence, and the next may begin at once.
  const bool in_speech =
      before.outside > kSpeech * rms ||
      (std::max(before.outside, after.outside) > kWeakSpeech * rms && run.size() < kShortestJoin);
  const bool is_mute = cut_speech || (went_dead && start.is_abrupt(0, kCollapse) && in_speech);
  return is_mute && has_ended && (is_dead || run.size() >= 2 * kShortest)
             ? std::optional(Gap{run, ceiling, true})
             : std::nullopt;
}

// G.711's least step is only 40 dB under the speech. If the background keeps dipping below it, then
// a flat gap is no sign of a cut, and this is that step. Otherwise it is zero.
float hiding_step(std::span<const float> ranges) {
  constexpr int kMostDips = 1, kShortestDip = 3;  // Any weak background has shorter ones by chance.
  const auto flats = dsp::runs_where(ranges.size(), [&](int t) { return ranges[t] == 0; });
  const auto is_dip = [&](dsp::Run run) {
    return run.size() >= kShortestDip && run.size() < 2 * kShortest;
  };
  if (std::ranges::count_if(flats, is_dip) <= kMostDips) return 0;
  float step = std::ranges::max(ranges);
  for (const float range : ranges) step = std::min(step, range > 0 ? range : step);
  return step;
}

Scratch<Gap> gaps_in(std::span<const float> ranges, double rms) {
  const float step = hiding_step(ranges);
  Scratch<Gap> gaps;
  for (const float share : kCeilings) {
    const float ceiling = share * rms;
    for (const dsp::Run run : dsp::dips(ranges, ceiling, 0)) {
      const auto overlaps = [&](const Gap& g) {
        return g.run.start < run.end && run.start < g.run.end;
      };
      if (run.start < kNearby || run.size() < kShortest || std::ranges::any_of(gaps, overlaps))
        continue;
      if (const auto gap = judge(ranges, run, ceiling, rms, step)) gaps.push_back(*gap);
    }
  }
  std::ranges::sort(gaps, {}, [](const Gap& g) { return g.run.start; });
  return gaps;
}

}  // namespace

Scratch<Event> DropoutFinder::find(dsp::Audio audio, std::int64_t start_ms,
                                   const Excerpt* excerpt) {
  Scratch<Event> events;
  if (!unfinished_ && !excerpt) return events;
  const Scratch<float> ranges = ranges_of(audio);
  const auto close = [&](int block) {
    covered_ms_ = start_ms + block * kBlockMs;
    const std::int64_t length_ms = covered_ms_ - unfinished_->start_ms;
    if (unfinished_->cut_speech || length_ms > kLongestPauseMs) {
      events.push_back({length_ms > kLongestMuteMs ? VOXGAUGE_DEAD_AIR : VOXGAUGE_MUTE,
                        unfinished_->start_ms, covered_ms_});
    }
    unfinished_.reset();
  };

  if (unfinished_) {
    int block = std::max<std::int64_t>(0, covered_ms_ - start_ms) / kBlockMs;
    while (block < std::ssize(ranges) && ranges[block] < unfinished_->ceiling) ++block;
    if (block >= std::ssize(ranges)) return events;
    close(block);
  }
  if (!excerpt) return events;

  // A gap in the next window's first blocks is this one's, which alone can see how it opened.
  const int owned = excerpt->window_sounds().size() * kStepMs / kBlockMs + kNearby;
  for (const Gap& gap : gaps_in(ranges, std::sqrt(excerpt->level().power))) {
    const int at_ms = gap.run.start * kBlockMs;
    if (gap.run.start >= owned || start_ms + at_ms < covered_ms_ || !excerpt->keeps(at_ms))
      continue;
    unfinished_ = {start_ms + at_ms, gap.ceiling, gap.cut_speech};
    covered_ms_ = start_ms + at_ms;
    if (gap.run.end < std::ssize(ranges)) close(gap.run.end);
  }
  return events;
}

std::optional<Event> DropoutFinder::finish(std::int64_t end_ms) const {
  // Silence after the last word is only padding.
  if (!unfinished_ || !unfinished_->cut_speech) return {};
  return Event{VOXGAUGE_DEAD_AIR, unfinished_->start_ms, end_ms};
}

}  // namespace voxgauge::inspection
