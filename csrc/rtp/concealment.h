// Makes up for lost packets by repeating pitch periods, in the manner of ITU-T G.711, appendix I.
// It serves every codec that has no concealment of its own.
#pragma once

#include <vector>

#include "rtp/format.h"

namespace voxgauge::rtp {

// Each call returns the sound that is now final, which lasts until the next call. The last 3.75 ms
// are held back, so that they can be blended into a concealment.
class Concealment {
 public:
  // By then it has faded to nothing.
  static constexpr double kLongestS = 0.06;

  explicit Concealment(int rate_hz);
  int rate_hz() const { return rate_hz_; }

  Sound play(Sound decoded);
  Sound conceal(std::size_t count);
  // Before silence, or at the end.
  Sound flush();

 private:
  std::size_t samples(double seconds) const { return seconds * rate_hz_ + 0.5; }
  std::span<float> append(std::size_t count);
  Sound release();
  std::size_t find_pitch() const;
  void begin_loss();
  float looped(std::size_t periods, std::size_t position) const;
  float next_sample();

  int rate_hz_;
  std::size_t history_, held_back_, frame_;
  std::vector<float> sound_;  // At least `history_` samples, of which the last are not yet final.
  std::size_t released_;

  std::vector<float> before_loss_;
  std::size_t pitch_ = 0, made_up_ = 0, position_ = 0;
};

}  // namespace voxgauge::rtp
