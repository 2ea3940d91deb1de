#include "dsp/gaps.h"

#include "dsp/statistics.h"

namespace voxgauge::dsp {

Scratch<Run> dips(std::span<const float> levels, float ceiling, int margin) {
  const int size = levels.size();
  Scratch<Run> runs = runs_where(size, [&](int t) { return levels[t] < ceiling; });
  std::erase_if(runs, [&](Run run) { return run.start < margin || run.end + margin > size; });
  return runs;
}

Edge opening(std::span<const float> levels, Run gap, int width) {
  return {mean(levels.first(gap.start).last(std::min(gap.start, width))),
          mean(levels.subspan(gap.start, std::min(gap.size(), width)))};
}

Edge closing(std::span<const float> levels, Run gap, int width) {
  return {mean(levels.subspan(gap.end, std::min<int>(levels.size() - gap.end, width))),
          mean(levels.first(gap.end).last(std::min(gap.size(), width)))};
}

}  // namespace voxgauge::dsp
