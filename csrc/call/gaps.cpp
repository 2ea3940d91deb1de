#include "call/gaps.h"

namespace voxgauge::call {
namespace {

// Lengths are in blocks. Any gap of kShortest holds a whole frame.
constexpr int kFrame = 4, kShortest = 8, kNearby = 8, kOnset = 40;
constexpr int kShortestDip = 3, kLongestDip = 18, kDipMemory = 8000 / kBlockMs;
// Ranges, relative to the speech's root mean square.
constexpr float kFlat = 0.0005f, kDead = 0.004f, kNearlyDead = 0.015f, kCoarsest = 0.03f,
                kHighestGap = 0.1f;
constexpr float kWeakSpeech = 0.1f, kSpeech = 0.3f, kLoudSpeech = 0.5f;
// Ranges, relative to that of the line's noise.
constexpr float kDeadUnderFloor = 0.1f, kNearlyDeadUnderFloor = 0.45f;
constexpr float kSpeechOverFloor = 2.5f, kLoudOverFloor = 6;
// A plosive begins abruptly out of near silence, but no natural sound ends so: a closure takes
// 10 ms to fall by 25 dB, and goes on falling. These are ratios across a gap's edge.
constexpr float kCollapse = 0.08f, kSheerCollapse = 0.025f, kFilteredCollapse = 0.005f;
constexpr float kCeilingOverRest = 3;
constexpr float kFloorCreep = 1.0003f;  // A step. That is 4 dB a minute.

template <class Ranges>
float mean_of(const Ranges& ranges, std::int64_t first, int count) {
  float sum = 0;
  for (int i = 0; i < count; ++i) sum += ranges[first + i];
  return sum / count;
}

template <class Ranges>
std::pair<float, float> bounds_of(const Ranges& ranges, std::int64_t first, int count) {
  float least = INFINITY, most = 0;
  for (int i = 0; i < count; ++i) {
    least = std::min(least, ranges[first + i]), most = std::max(most, ranges[first + i]);
  }
  return {least, most};
}

// Whether the coming blocks hold a flat run that is too long for chance, and short enough for a dip
// in the noise.
template <class Ranges>
bool has_dip_ahead(const Ranges& ranges, std::int64_t first) {
  for (int i = 0, flat = 0; i < (kAhead - 1) * kBlocksPerStep; ++i) {
    if (ranges[first + i] > 0 && flat >= kShortestDip && flat < kLongestDip) return true;
    flat = ranges[first + i] == 0 ? flat + 1 : 0;
  }
  return false;
}

}  // namespace

void GapFinder::advance(const Recent& recent, float level, Listener& listener) {
  const Ranges& ranges = recent.ranges;
  const std::int64_t first = recent.now() * kBlocksPerStep, end = first + kBlocksPerStep;
  rms_ = std::sqrt(level);
  dead_blocks_ = 0;
  float total = 0, before = mean_of(ranges, first - kFrame, kFrame),
        range = mean_of(ranges, first, kFrame);
  for (std::int64_t frame = first; frame < end; frame += kFrame) {
    const float next = mean_of(ranges, frame + kFrame, kFrame);
    // A gap that opens in this frame fills the next.
    if (!open_ && next < kHighestGap * rms_ &&
        next < kNearlyDeadUnderFloor * std::max(before, range)) {
      for (next_ = std::max(next_, frame); next_ < frame + kFrame && !open_; ++next_) {
        open_ = opening_at(ranges, next_);
      }
    }
    if (open_) {
      while (open_->end < frame + kFrame && ranges[open_->end] <= open_->ceiling) ++open_->end;
      if (open_->is_dead) {
        dead_blocks_ += std::min(open_->end, frame + kFrame) - std::max(open_->start, frame);
      }
      if (open_->end < frame + kFrame) close(ranges, listener);
    } else {
      note_sound(ranges, frame, range, listener);
    }
    total += range, before = range, range = next;
  }
  if (last_gap_end_ > first || open_ || recent.is_flat.at()) return;
  floor_.add(total * kFrame / kBlocksPerStep);
  lowest_floor_ = std::min(lowest_floor_ * kFloorCreep, *floor_);
}

float GapFinder::speech_range() const {
  return std::max(kSpeech * rms_, kSpeechOverFloor * *floor_);
}

void GapFinder::note_sound(const Ranges& ranges, std::int64_t first, float range,
                           Listener& listener) {
  if (range > 0 && range < kCeilingOverRest * quantum_) {
    for (int i = 0; i < kFrame; ++i) {
      if (ranges[first + i] > 0) quantum_ = std::min(quantum_, ranges[first + i]);
    }
  }
  if (range == 0 && first > last_gap_end_ && *floor_ > 0) last_dip_ = first;
  if (range <= speech_range()) return;
  if (last_speech_ > last_gap_end_) listener.on_live_pause((first - last_speech_) * kBlockMs);
  last_speech_ = first + kFrame;
}

std::int64_t GapFinder::live_pause_ms(const Recent& recent) const {
  const std::int64_t end = open_ ? open_->start : recent.now() * kBlocksPerStep;
  return (end - std::max(last_speech_, last_gap_end_)) * kBlockMs;
}

// The block at each edge is part sound and part gap, or holds a resampler's ringing, so the gap is
// measured without them.
std::optional<Silence> GapFinder::opening_at(const Ranges& ranges, std::int64_t start) const {
  if (start < kNearby) return {};
  const float rest = mean_of(ranges, start + 1, kShortest - 2);
  const float floor = *floor_;
  // G.711's least step is only 40 dB under the speech. If the line's noise keeps dipping
  // under that, then a flat stretch may hide as much as that step.
  const bool may_hide = floor < kSpeechOverFloor * quantum_ && quantum_ < kHighestGap * rms_;
  const bool dips =
      may_hide && (start - last_dip_ < kDipMemory || (rest == 0 && has_dip_ahead(ranges, start)));
  const float hidden = dips ? quantum_ : 0;
  const bool is_under_floor =
      rest <= kNearlyDeadUnderFloor * lowest_floor_ && rest <= kNearlyDead * rms_;
  const bool is_deep = rest <= kDead * rms_ || rest <= hidden;
  float ceiling = std::max({kCeilingOverRest * rest, kFlat * rms_, hidden});
  if (is_under_floor)
    ceiling =
        std::clamp(ceiling, kDeadUnderFloor * floor, std::max({floor / 2, kFlat * rms_, hidden}));
  if (ranges[start - 1] <= ceiling || bounds_of(ranges, start, kShortest).second > ceiling)
    return {};

  const float inside = std::max({rest, kFlat * rms_ / 4, hidden / 2});
  const float first_inside = std::max(ranges[start + 1], inside);
  const float last = ranges[start - 2], nearby = mean_of(ranges, start - 1 - kNearby, kNearby);
  const float weak = std::max(kWeakSpeech * rms_, kSpeechOverFloor * floor);
  // A filter after the cut softens it, but speech cannot reach so dead a silence so soon.
  const bool is_sheer = (last > weak && first_inside < kSheerCollapse * last) ||
                        (is_deep && nearby > weak && inside < kFilteredCollapse * nearby);
  // A click ends sheerly too, but is over at once, and rings down. A gap that keeps a background is
  // held to more, since a closure in a quiet room looks much like one.
  const bool has_lasted = is_deep ? mean_of(ranges, start - kNearby, kFrame) > weak
                                  : bounds_of(ranges, start - kNearby, kNearby - 1).first > weak;
  const bool has_settled = first_inside < (is_deep ? 3 : 1.8f) * inside;
  const bool cut_speech = is_sheer && has_lasted && has_settled;
  // A quiet G.711 line flickers by a step now and then, and a gap in it does not.
  const bool is_coarse = quantum_ > kDead * rms_ && quantum_ < kCoarsest * rms_;
  const bool went_dead =
      is_under_floor && (inside < kCollapse * nearby || nearby < kLoudOverFloor * floor);
  if (!cut_speech && !went_dead) return {};
  return Silence{
      .start = start,
      .end = start + kShortest,
      .lead = std::max<std::int64_t>(0, start - last_speech_),
      .level = nearby,
      .ceiling = ceiling,
      .is_dead = is_under_floor,
      .is_flat = is_deep && (rest == 0 || !is_coarse),
      .cut_speech = cut_speech,
      .cut_loud_speech =
          cut_speech && nearby > std::max(kLoudSpeech * rms_, kLoudOverFloor * floor),
  };
}

void GapFinder::close(const Ranges& ranges, Listener& listener) {
  Silence silence = *open_;
  open_.reset();
  next_ = last_gap_end_ = silence.end;
  const float inside = mean_of(ranges, silence.end - kShortest + 1, kShortest - 2);
  const float after = mean_of(ranges, silence.end + 1, kFrame);
  silence.resumes_abruptly = inside < kCollapse * after;
  silence.resumes_in_speech = after > std::max(kLoudSpeech * rms_, kSpeechOverFloor * *floor_);
  for (int frame = 0; frame < kOnset; frame += kFrame) {
    silence.speech_follows |= mean_of(ranges, silence.end + frame, kFrame) > speech_range();
  }
  // Speech may well have gone on under a gap that cut it.
  if (silence.cut_speech) last_speech_ = silence.end;
  listener.on_silence(silence);
}

}  // namespace voxgauge::call
