// Scores one channel as it arrives. Whole files take this same path.
//
// Audio is held at 16 kHz, or at 8 kHz if it comes so, and cut into 8 s windows. A tail under 4 s
// joins the window before it, so a window is finished only once 4 s more have arrived.
#pragma once

#include "inspection/dropouts.h"
#include "scoring/judge.h"
#include "scoring/pool.h"
#include "scoring/samples.h"
#include "scoring/timeline.h"

namespace voxgauge {

// One stream belongs to one thread at a time.
class Stream {
 public:
  Stream(std::shared_ptr<const Model> model, int rate_hz, Options options);

  // If a sample is not finite or is far beyond full scale, none of the call's are taken. After any
  // other failure, the stream takes nothing more.
  void push(const Samples& samples, Listener& listener);
  // Rates what is left. The stream takes nothing after.
  void finish(Listener& listener);

  // Of the windows finished so far.
  Score result() const;
  const Model& model() const { return judge_.model(); }

 private:
  enum class State { kOpen, kFailed, kFinished };

  void check_open() const;
  void rate_full_windows(Listener& listener);
  void rate_window(std::size_t size, Listener& listener);

  Judge judge_;
  int input_rate_hz_, rate_hz_;
  dsp::Resampler resampler_;
  AlignedVector pending_;  // Audio not yet rated, at `rate_hz_`.
  std::int64_t received_ = 0, rated_s_ = 0;
  inspection::DropoutFinder dropouts_;
  Timeline timeline_;
  Pool pool_;
  State state_ = State::kOpen;
};

}  // namespace voxgauge
