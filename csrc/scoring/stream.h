// Scores one channel as it arrives. Whole files take this same path.
//
// Audio is cut into 8 s windows. A tail under 4 s joins the window before it, so a window is
// finished only once 4 s more have arrived. Each is levelled and rated on its own.
#pragma once

#include <cstdint>
#include <memory>
#include <vector>

#include "dsp/resampler.h"
#include "scoring/pool.h"

namespace voxgauge {

// 30 dB over full scale: past any headroom, and far below integers that were cast to float.
inline constexpr float kMaxMagnitude = 32;

// One stream belongs to one thread at a time.
class Stream {
 public:
  Stream(std::shared_ptr<const Model> model, int rate_hz, Scale scale);

  // Takes `count` samples that lie `stride` elements apart, and appends the windows that they
  // finish. Sample is int16_t or int32_t, scaled by its range, or float or double, with full scale
  // at 1. If a sample is not finite or is far beyond full scale, none of the call's are taken.
  template <class Sample>
  void push(const Sample* samples, std::size_t count, std::ptrdiff_t stride,
            std::vector<Score>& windows);

  // Appends the last windows and returns the recording's score. The stream takes nothing after.
  Score finish(std::vector<Score>& windows);

 private:
  void check_open() const;
  void rate_full_windows(std::vector<Score>& windows);
  void rate_window(std::size_t size, std::vector<Score>& windows);

  std::shared_ptr<const Model> model_;
  int rate_hz_;
  Scale scale_;
  dsp::Resampler resampler_;
  AlignedVector pending_;  // Audio not yet rated, at the model's rate.
  std::int64_t received_ = 0, rated_ = 0;
  Pool pool_;
  bool finished_ = false;
};

}  // namespace voxgauge
