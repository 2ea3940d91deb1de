#include "scoring/audio_ring.h"

#include <algorithm>
#include <cmath>
#include <cstring>

#include "scoring/onset.h"

namespace voxgauge {

// The samples start unwritten, so that a short clip touches only the pages that it fills.
AudioRing::AudioRing(std::int64_t capacity) : capacity_(capacity), samples_(new float[capacity]) {}

std::span<float> AudioRing::piece(std::int64_t start, std::int64_t end) const {
  const std::int64_t place = start % capacity_;
  return {&samples_[place], std::size_t(std::min(end - start, capacity_ - place))};
}

AudioRing::View AudioRing::view(std::int64_t start, std::int64_t end) const {
  if (start >= end) return {};
  const std::span<const float> first = piece(start, end);
  if (std::ssize(first) == end - start) return {first, {}};
  Room<float> copy = room_for(end - start);
  const std::span<const float> rest = piece(start + first.size(), end);
  std::memcpy(&copy[0], first.data(), first.size_bytes());
  std::memcpy(&copy[first.size()], rest.data(), rest.size_bytes());
  return {{copy.get(), std::size_t(end - start)}, std::move(copy)};
}

std::int64_t AudioRing::flat_from(std::int64_t least, std::int64_t end) const {
  if (end <= least) return least;
  std::int64_t place = (end - 1) % capacity_;
  const float value = samples_[place];
  for (; end > least && std::abs(samples_[place] - value) <= OnsetFinder::kFloor; --end)
    place = (place ? place : capacity_) - 1;
  return end;
}

void AudioRing::append(std::span<const float> samples) {
  make_room(end_ + samples.size());
  while (!samples.empty()) {
    const std::span<float> room = piece(end_, end_ + samples.size());
    std::memcpy(room.data(), samples.data(), room.size_bytes());
    samples = samples.subspan(room.size()), end_ += room.size();
  }
}

void AudioRing::make_room(std::int64_t end) {
  if (end - needed_ <= capacity_) return;
  AudioRing larger(std::max(2 * capacity_, end - needed_));
  larger.first_ = larger.end_ = start(), larger.needed_ = std::max(needed_, start());
  while (larger.end_ < end_) larger.append(piece(larger.end_, end_));
  *this = std::move(larger);
}

}  // namespace voxgauge
