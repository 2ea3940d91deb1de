// Gaps in a track of levels, and how steeply they open and close. P.563's interruption parameters
// and the timeline's mutes both come from these.
#pragma once

#include <span>

#include "base/scratch.h"

namespace voxgauge::dsp {

struct Run {
  int start, end;

  int size() const { return end - start; }
};

// The longest stretches of 0 .. size for which `holds(index)`.
template <class Test>
Scratch<Run> runs_where(int size, Test holds) {
  Scratch<Run> runs;
  for (int start = 0; start < size; ++start) {
    int end = start;
    while (end < size && holds(end)) ++end;
    if (end > start) runs.push_back({start, end});
    start = end;
  }
  return runs;
}

// The stretches where `levels` is under `ceiling`, leaving out any within `margin` of either end.
Scratch<Run> dips(std::span<const float> levels, float ceiling, int margin);

// Mean levels on the two sides of a gap's edge.
struct Edge {
  double outside, inside;

  bool is_abrupt(double least_outside, double collapse) const {
    return outside > least_outside && inside < collapse * outside;
  }
};

// Each looks `width` levels either way, as far as there are any.
Edge opening(std::span<const float> levels, Run gap, int width);
Edge closing(std::span<const float> levels, Run gap, int width);

}  // namespace voxgauge::dsp
