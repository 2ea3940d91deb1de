#include "rtp/receiver.h"

#include <cmath>
#include <limits>
#include <utility>

namespace voxgauge::rtp {
namespace {

using Role = Format::Role;

// Timestamps are believed until they put a packet this far from where its arrival does.
constexpr double kAlignmentS = 0.05;
// A loss longer than this is believed only as far as the arrival times bear it out.
constexpr double kLongLossS = 1;
// A shorter hole that nothing announced is a loss before a switch that renumbered the packets.
constexpr double kShortestPauseS = 0.1;
// Packets that fall behind by less than this were held up, and the listener heard a dropout. A
// sender that falls further behind had stopped, as on hold, with its timestamps.
constexpr double kLongestStallS = 1;
// A codec's own concealment has faded by then.
constexpr double kLongestConcealmentS = 0.24;
// Senders renew their comfort noise more often than this, unless they are on hold.
constexpr double kLongestNoiseS = 10;
// The two directions of a call stop within this time of each other.
constexpr double kHangUpS = 2;

}  // namespace

void Receiver::push(const Packet& packet, const Format& format, double arrival_s) {
  release(arrival_s);
  // An empty packet only keeps the path open.
  const Format taken = packet.payload.empty() && format.decoder ? Format{} : format;
  const std::optional<Place> place = statistics_.count(packet, taken, arrival_s);
  if (place && !buffer_.push(packet, *place, taken, arrival_s)) {
    ++late_;
    playout_.on_packet(counted_s_, Fate::kLateAfterAll, place->jitter_ms);
  }
}

void Receiver::advance(double now_s) {
  release(now_s);
  const double settled_s = now_s - buffer_.hold_s();
  if (buffer_.is_empty() && settled_s > played_s_ - filled_s_ + kHangUpS)
    fill_until(settled_s, false);
}

void Receiver::finish(double end_s, bool may_be_held) {
  release(std::numeric_limits<double>::infinity());
  if (end_s > played_s_ + kAlignmentS) fill_until(end_s, may_be_held);
  flush();
}

Figures Receiver::figures() const {
  Figures figures = statistics_.figures();
  figures.late = late_;
  // Under random loss, the mean length of a burst would be 1 / (1 - loss).
  if (bursts_) figures.burst_ratio = double(failures_) / bursts_ * (turns_ - failures_) / turns_;
  return figures;
}

void Receiver::release(double now_s) {
  while (buffer_.is_due(now_s)) {
    if (const std::optional<Turn> turn = buffer_.pop()) count(*turn), take(*turn);
  }
}

void Receiver::count(const Turn& turn) {
  const double jitter_ms = turn.packet.place.jitter_ms;
  for (std::int64_t n = 1; n <= turn.missing; ++n) {
    const double due_s = std::lerp(counted_s_, turn.due_s, double(n) / (turn.missing + 1));
    playout_.on_packet(due_s, Fate::kLost, 0);
  }
  playout_.on_packet(turn.due_s, turn.is_late ? Fate::kLate : Fate::kInTime, jitter_ms);
  counted_s_ = turn.due_s;
  late_ += turn.is_late;
  turns_ += turn.missing + 1;
  failures_ += turn.missing + turn.is_late;
  bursts_ += (turn.missing || turn.is_late) && !is_in_burst_;
  is_in_burst_ = turn.is_late;
}

void Receiver::take(const Turn& turn) {
  const Arrival& packet = turn.packet;
  const Format& format = packet.format;
  unplayed_ += turn.missing + turn.is_late;
  was_realigned_ |= turn.is_realigned;
  if (format.role == Role::kOther || (format.role == Role::kAudio && !format.decoder)) {
    had_event_ = true;
    return;
  }
  if (turn.is_late) return;

  fill_before(turn);
  unplayed_ = 0;
  was_realigned_ = had_event_ = false;
  next_media_s_ = packet.media_s();
  has_noise_ = is_pausing_ = format.role == Role::kComfortNoise;
  if (has_noise_) {
    noise_.describe(packet.payload);
  } else {
    decoder_ = format.decoder;
    const Sound sound = decoder_->decode(packet.payload);
    const double sound_s = double(sound.size()) / decoder_->rate_hz();
    play(sound, decoder_->rate_hz());
    next_media_s_ += sound_s;
    is_pausing_ = decoder_->is_pausing();
    if (!is_pausing_ && sound.empty()) unplayed_ = 1;
    if (!is_pausing_ && !sound.empty()) packet_s_ = sound_s;
  }
  filled_s_ = 0;
}

// Accounts for the time between the last packet that was played and this one.
void Receiver::fill_before(const Turn& turn) {
  const Arrival& packet = turn.packet;
  const double by_arrival_s = turn.due_s - (played_s_ - filled_s_);
  if (!decoder_ && !has_noise_) return leave_gap(turn.due_s - played_s_, false);

  const double by_timestamp_s =
      was_realigned_ ? unplayed_ * packet_s_ : packet.media_s() - next_media_s_;
  double loss_s = std::clamp(by_timestamp_s, 0., unplayed_ * packet_s_);
  loss_s = std::min(loss_s, std::max(by_arrival_s, kLongLossS));
  double pause_s = by_timestamp_s - loss_s < packet_s_ / 2 ? 0 : by_timestamp_s - loss_s;
  if ((pause_s > 0 || was_realigned_) && std::abs(by_arrival_s - loss_s - pause_s) > kAlignmentS)
    pause_s = std::max(by_arrival_s - loss_s, 0.);

  const bool is_spurt_start = packet.marker || packet.format.role == Role::kComfortNoise;
  if ((had_event_ || is_pausing_) && loss_s <= kLongestConcealmentS) {
    pause_s += std::exchange(loss_s, 0);  // To a phone, the pause or the key press goes on.
  } else if (!is_pausing_ && !is_spurt_start &&
             pause_s < (was_realigned_ ? kLongestStallS : kShortestPauseS)) {
    loss_s += std::exchange(pause_s, 0);
  }
  longest_pause_s_ = std::max(longest_pause_s_, pause_s);

  // In live use, the start of this time may have been accounted for already.
  const double left_s = std::max(loss_s + pause_s - filled_s_, 0.);
  loss_s = std::min(loss_s, left_s);
  pause_s = left_s - loss_s;
  if (is_pausing_) {
    fill_pause(pause_s);
    leave_gap(loss_s, true);
  } else {
    const bool is_next = pause_s == 0 && packet.format.decoder == decoder_;
    fill_loss(loss_s, is_next ? Bytes(packet.payload) : Bytes());
    leave_gap(pause_s, false);
  }
}

// Accounts for time after the last packet, with no later one to explain it.
void Receiver::fill_until(double end_s, bool may_be_held) {
  // A sender that suppresses its pauses may be in one somewhat longer than it has shown.
  const double patience_s = longest_pause_s_ > kShortestPauseS
                                ? std::max(2 * longest_pause_s_, kLongestNoiseS)
                                : kHangUpS;
  const double seconds = end_s - played_s_;
  if (is_pausing_) return fill_pause(seconds);
  leave_gap(seconds, decoder_ && !may_be_held && filled_s_ + seconds > patience_s);
}

void Receiver::fill_loss(double seconds, Bytes next_payload) {
  const int rate_hz = decoder_->rate_hz();
  const auto samples = [&](double limit_s) {
    return std::size_t(std::clamp(seconds, 0., std::max(limit_s - filled_s_, 0.)) * rate_hz + 0.5);
  };
  const double end_s = played_s_ + seconds;
  if (const std::size_t count = samples(kLongestConcealmentS)) {
    Sound sound = decoder_->conceal(count, seconds > kLongestConcealmentS ? Bytes() : next_payload);
    if (!sound.empty()) {
      play(sound, rate_hz);
    } else if (const std::size_t own = samples(Concealment::kLongestS); own && concealment_) {
      playout_.on_sound(concealment_->conceal(own), rate_hz);
      pass(double(own) / rate_hz);
    }
  }
  if (end_s - played_s_ > packet_s_ / 4) leave_gap(end_s - played_s_, true);
}

void Receiver::fill_pause(double seconds) {
  constexpr double kPieceS = 0.02;
  const int rate_hz = decoder_ ? decoder_->rate_hz() : 8000;
  const double end_s = played_s_ + seconds;
  std::array<float, 1024> noise;
  while (filled_s_ < kLongestNoiseS) {
    const auto count = std::size_t(std::clamp(end_s - played_s_, 0., kPieceS) * rate_hz + 0.5);
    if (count == 0) return;
    const std::span<float> own = std::span(noise).first(std::min(count, noise.size()));
    if (has_noise_) noise_.generate(own);
    const Sound sound = has_noise_ ? own : decoder_->comfort_noise(count);
    if (sound.empty()) break;
    play(sound, rate_hz);
  }
  if (end_s - played_s_ > kPieceS / 2) leave_gap(end_s - played_s_, false);
}

void Receiver::play(Sound sound, int rate_hz) {
  if (!concealment_ || concealment_->rate_hz() != rate_hz) {
    flush();
    concealment_.emplace(rate_hz);
  }
  playout_.on_sound(concealment_->play(sound), rate_hz);
  pass(double(sound.size()) / rate_hz);
}

void Receiver::leave_gap(double seconds, bool is_lost) {
  if (seconds <= 0) return;
  flush();
  playout_.on_gap(seconds, is_lost);
  pass(seconds);
}

void Receiver::flush() {
  if (concealment_) playout_.on_sound(concealment_->flush(), concealment_->rate_hz());
}

}  // namespace voxgauge::rtp
