#include "rtp/capture/sorter.h"

#include <cmath>
#include <utility>

namespace voxgauge::rtp {
namespace {

// Phones send bursts of up to six packets to open a path, which are no call's audio.
constexpr int kStepsInOrder = 9, kLongestStep = 20;
constexpr double kCandidateIdleS = 60;
// Frames are not always written in order of time. A step forward is cut to one that ends any call.
constexpr double kMostDisorderS = 10, kLongestStepS = 3600;
constexpr std::size_t kMostCandidates = 1 << 15, kMostCandidateBytes = 16 * Sorter::kBlockBytes;

// A status line begins with the protocol's name, and a request line ends with it.
bool is_sip(Bytes payload) {
  const std::string_view text(reinterpret_cast<const char*>(payload.data()), payload.size());
  if (text.empty() || text[0] < 'A' || text[0] > 'Z') return false;
  return text.substr(0, text.find('\n')).find("SIP/2.0") != text.npos;
}

}  // namespace

// A capture's clock can be set back, differ between interfaces, or be damaged in one record. The
// time is shifted so that it carries on from where it was, or no call would have a sensible length.
double Sorter::steady(double stamp_s) {
  const auto fits = [&](double shift_s) {
    return std::abs(stamp_s + shift_s - clock_s_) < kMostDisorderS;
  };
  if (!fits(shift_s_) && fits(other_shift_s_)) std::swap(shift_s_, other_shift_s_);
  const double step_s = stamp_s + shift_s_ - clock_s_;
  if (step_s > -kMostDisorderS && step_s < kLongestStepS) return stamp_s + shift_s_;
  const double time_s = clock_s_ + (step_s > 0 ? kLongestStepS : 0);
  other_shift_s_ = std::exchange(shift_s_, time_s - stamp_s);
  return time_s;
}

void Sorter::push(double stamp_s, int link_type, Bytes frame) {
  push_at(steady(stamp_s), link_type, frame);
}

void Sorter::push_at(double time_s, int link_type, Bytes frame) {
  ++frames_;
  clock_s_ = std::max(clock_s_, time_s);
  if (clock_s_ - tick_s_ >= 1) {
    tick_s_ = clock_s_;
    if (streams_.size() > announced_.size()) {
      std::erase_if(streams_, [&](const auto& entry) {
        return !entry.second.id && clock_s_ - entry.second.seen_s > kCandidateIdleS;
      });
    }
    traffic_.on_tick(clock_s_);
  }

  const Contents contents = dissect(link_type, frame);
  if (contents.kind == Contents::Kind::kUnknownLink) unknown_link_ = link_type;
  if (contents.kind == Contents::Kind::kPart) traffic_.on_part(time_s, contents.bytes);
  if (contents.kind != Contents::Kind::kDatagram) return;
  if (const std::optional<Packet> packet = parse(contents.bytes)) {
    take(time_s, contents, *packet);
  } else if (is_sip(contents.bytes)) {
    traffic_.on_sip(time_s, contents);
  }
}

void Sorter::take(double time_s, const Contents& datagram, const Packet& packet) {
  if (streams_.size() - announced_.size() >= kMostCandidates) make_room();
  const auto [entry, is_new] =
      streams_.try_emplace({datagram.source, datagram.destination, packet.ssrc});
  Stream& stream = entry->second;
  if (is_new) stream.first_s = time_s, stream.sequence = packet.sequence;
  stream.seen_s = clock_s_;
  stream.last_frame = frames_;

  const std::size_t size = stream.block.size() + sizeof(StoredHeader) + datagram.bytes.size();
  if (stream.id && size > kBlockBytes && !stream.block.empty()) {
    traffic_.on_block(stream.id, stream.block);
    stream.block.clear();
  }
  store(stream.block, time_s, datagram.bytes, datagram.is_cut);
  if (stream.id) return;

  const std::uint16_t step = packet.sequence - std::exchange(stream.sequence, packet.sequence);
  stream.in_order += 0 < step && step <= kLongestStep;
  if (stream.in_order == kStepsInOrder) {
    stream.id = ++last_id_;
    stream.block.reserve(kBlockBytes);
    announced_[stream.id] = &*entry;
    traffic_.on_stream(stream.id, StreamKey(entry->first), stream.first_s);
  } else if (size > kMostCandidateBytes) {
    streams_.erase(entry);
  }
}

// Forgets the half of the unannounced streams that have been silent for longest.
void Sorter::make_room() {
  std::vector<std::int64_t> frames;
  for (const auto& [key, stream] : streams_)
    if (!stream.id) frames.push_back(stream.last_frame);
  const auto middle = frames.begin() + frames.size() / 2;
  std::ranges::nth_element(frames, middle);
  std::erase_if(streams_, [&](const auto& entry) {
    return !entry.second.id && entry.second.last_frame < *middle;
  });
}

void Sorter::close(std::int64_t id) {
  const auto node = streams_.extract(StreamKey(announced_.at(id)->first));
  announced_.erase(id);
  traffic_.on_block(id, node.mapped().block);
}

}  // namespace voxgauge::rtp
