// ANIQUE+'s mute module: two detectors tell abrupt stops and starts from those of plosives.
#pragma once

#include "anique/transitions.h"
#include "base/scratch.h"
#include "net/perceptron.h"

namespace voxgauge::anique {

struct Mute {
  double start_s, end_s;
};

class MuteDetector {
 public:
  explicit MuteDetector(const ModelFile& file);

  // A mute runs from an abrupt stop until the level comes back, or up to an abrupt start from when
  // it fell. So the clipped end or front of a phrase is a mute too.
  Scratch<Mute> detect(std::span<const float> heard, const PowerTrack& track) const;

 private:
  net::Perceptron stop_, start_;
};

}  // namespace voxgauge::anique
