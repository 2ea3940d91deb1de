// Takes one party's samples and gaps, and turns them into audio at the analysis rate and into
// steps.
//
// The steps start at the onset of the first sound, so no length of digital silence before
// it can change them. Times stay true: the audio keeps its place in the call, and each step stands
// for the call's 40 ms that are nearest to it.
#pragma once

#include <optional>

#include "base/fifo.h"
#include "call/judgement.h"
#include "dsp/audio.h"
#include "dsp/resampler.h"
#include "scoring/audio_ring.h"
#include "scoring/onset.h"
#include "steps/step_analyser.h"

namespace voxgauge {

class Intake {
 public:
  static constexpr std::size_t kBlock = dsp::Resampler::kMaxInput;

  // Without allocating, it holds `held_s` of audio and the steps of `waiting_s`.
  Intake(int input_rate_hz, const neural::Trunk* trunk, double held_s, double waiting_s);

  int input_rate_hz() const { return input_rate_hz_; }
  int rate_hz() const { return rate_hz_; }
  int step_size() const { return rate_hz_ / 1000 * kStepMs; }
  // All the time that it has been told of, and the part of that which has become audio.
  double clock_s() const { return double(received_ + owed_) / input_rate_hz_; }
  double filled_s() const { return double(received_) / input_rate_hz_; }
  const AudioRing& audio() const { return audio_; }
  float silence_value() const { return onset_.silence_value(); }
  // Places in audio(): the end of the leading silence, and the onset, where the steps start.
  std::int64_t silence_end() const { return place_of(onset_.silence_end()); }
  std::optional<std::int64_t> origin() const { return origin_; }
  std::int64_t first_step() const { return (*origin_ + step_size() / 2) / step_size(); }
  // Where the input fell silent, given where audio() does, which is later by the resampler's
  // ringing.
  std::int64_t without_ringing(std::int64_t place) const;

  // Takes at most kBlock samples. No silence may be owed.
  void push(std::span<const float> samples);
  // A gap is owed as silence until fill() makes it, so that a long one need take no memory.
  void add_gap(double seconds, call::Gap kind);
  bool owes_silence() const { return owed_ > 0; }
  void fill();
  void finish();

  // The steps that analyse() would work through, given no limit.
  int due() const;
  void analyse();

  bool has_step() const;
  // The call's next step, which has_step(). It lasts until pop().
  const Step& step() const;
  call::Gap gap();
  void pop();
  // The audio from `place` on is still needed, beside that of the steps to come.
  void keep_from(std::int64_t place);

 private:
  struct MarkedSteps {
    std::int64_t first, end;
    call::Gap kind;
  };

  void begin_at_onset();
  void follow_sound_ends(std::span<const float> samples);
  std::int64_t place_of(std::int64_t input) const { return input * rate_hz_ / input_rate_hz_; }

  int input_rate_hz_, rate_hz_;
  std::int64_t received_ = 0, owed_ = 0;
  double owed_fraction_ = 0;
  Fifo<MarkedSteps> gaps_;

  dsp::Resampler resampler_;
  AlignedVector resampled_;
  // In resampled input: the end of the latest sound, and of those that long silences followed.
  std::int64_t sound_end_ = 0;
  Fifo<std::int64_t> earlier_ends_{64};
  OnsetFinder onset_;
  std::optional<std::int64_t> origin_;
  AudioRing audio_;
  StepAnalyser analyser_;
  Fifo<Step> steps_;
  std::int64_t next_step_ = 0;
  bool is_finished_ = false;
};

}  // namespace voxgauge
