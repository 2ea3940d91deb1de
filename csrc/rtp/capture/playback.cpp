#include "rtp/capture/playback.h"

namespace voxgauge::rtp {

void Playback::add(StoredStream stream, const std::map<int, Format>& formats) {
  Input& input = inputs_.emplace_back(Input{std::move(stream), {}, {}});
  for (const auto& [type, format] : formats) input.formats.at(type) = format;
  input.waiting = input.stream.next();
}

std::optional<Piece> Playback::next() {
  while (pieces_.size() < 2 && !is_finished_) push_earliest();
  if (pieces_.empty()) return {};
  Piece piece = std::move(pieces_.front());
  pieces_.pop_front();
  return piece;
}

void Playback::push_earliest() {
  Input* earliest = nullptr;
  for (Input& input : inputs_) {
    if (input.waiting && (!earliest || input.waiting->arrival_s < earliest->waiting->arrival_s))
      earliest = &input;
  }
  const double length_s = call_.end_s - call_.start_s;
  if (!earliest) {
    receiver_.finish(length_s, call_.may_be_held);
    finish_resampling();
    is_finished_ = true;
    return;
  }
  const Packet& packet = earliest->waiting->packet;
  const double arrival_s = earliest->waiting->arrival_s - call_.start_s;
  receiver_.push(packet, earliest->formats[packet.payload_type],
                 std::max(std::min(arrival_s, length_s), 0.));
  earliest->waiting = earliest->stream.next();
}

void Playback::append(Sound sound) {
  if (pieces_.empty() || pieces_.back().gap_s > 0 || std::ssize(pieces_.back().sound) >= rate_hz_)
    pieces_.emplace_back().sound.reserve(rate_hz_ + rate_hz_ / 8);
  pieces_.back().sound.insert(pieces_.back().sound.end(), sound.begin(), sound.end());
}

void Playback::finish_resampling() {
  if (!resampler_) return;
  resampled_.clear();
  resampler_->finish(resampled_);
  append(resampled_);
  resampler_.reset();
}

void Playback::on_sound(Sound sound, int rate_hz) {
  if (sound.empty()) return;
  if (rate_hz != resampled_from_hz_) finish_resampling();
  resampled_from_hz_ = rate_hz;
  if (rate_hz == rate_hz_) return append(sound);
  if (!resampler_) resampler_.emplace(rate_hz, rate_hz_);
  resampled_.clear();
  while (!sound.empty()) {
    const std::size_t count = std::min(sound.size(), dsp::Resampler::kMaxInput);
    resampler_->push(sound.first(count), resampled_);
    sound = sound.subspan(count);
  }
  append(resampled_);
}

void Playback::on_gap(double seconds, bool is_lost) {
  finish_resampling();
  pieces_.push_back({{}, seconds, is_lost});
}

void Playback::on_packet(double due_s, Fate fate, double jitter_ms) {
  const auto index = std::int64_t(std::max(due_s, 0.));
  Second* second = &seconds_.try_emplace(seconds_.end(), index)->second;
  if (fate == Fate::kLateAfterAll) {
    // It takes the place of the latest loss, which is at most a few seconds back.
    auto earlier = seconds_.rbegin();
    for (int n = 0; n < 10 && earlier != seconds_.rend(); ++n, ++earlier) {
      if (earlier->second.lost == 0) continue;
      second = &earlier->second;
      --second->lost;
      break;
    }
  }
  ++(fate == Fate::kLost ? second->lost : second->packets);
  second->late += fate == Fate::kLate || fate == Fate::kLateAfterAll;
  second->jitter_ms = std::max(second->jitter_ms, jitter_ms);
}

}  // namespace voxgauge::rtp
