// Scores one party of a call as its audio arrives.
//
// Audio is held at 16 kHz, or at 8 kHz if it comes so, and cut into 8 s windows. A tail under 4 s
// joins the window before it, so a window is finished only once 4 s more have arrived.
#pragma once

#include "inspection/dropouts.h"
#include "scoring/ledger.h"
#include "scoring/samples.h"
#include "scoring/window_analyser.h"
#include "scoring/window_totals.h"

namespace voxgauge {

class Party {
 public:
  Party(int index, std::shared_ptr<const Model> model, int rate_hz, Options options);

  void push(const Samples& samples, Listener& listener);
  // Takes so much silence.
  void pass(double seconds, Listener& listener);
  void finish(Listener& listener);

  Score result() const;
  Score current() const;
  const Model& model() const { return analyser_.model(); }
  Ledger& ledger() { return ledger_; }
  int input_rate_hz() const { return input_rate_hz_; }
  double clock_s() const { return double(received_) / input_rate_hz_; }

 private:
  void rate_full_windows(Listener& listener);
  void rate_window(std::size_t size, Listener& listener);

  int index_;
  WindowAnalyser analyser_;
  int input_rate_hz_, rate_hz_;
  dsp::Resampler resampler_;
  AlignedVector pending_;  // Audio not yet rated, at `rate_hz_`.
  std::int64_t received_ = 0, rated_s_ = 0;
  double owed_samples_ = 0, speech_energy_ = 0, noise_energy_ = 0;
  inspection::DropoutFinder dropouts_;
  Ledger ledger_;
  WindowTotals totals_;
};

}  // namespace voxgauge
