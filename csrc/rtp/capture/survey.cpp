#include "rtp/capture/survey.h"

#include <array>
#include <cmath>

namespace voxgauge::rtp {
namespace {

constexpr std::size_t kExamples = 40;
constexpr int kStretchBytes = 4096, kLeastStretchBytes = 1024;

class Stretch {
 public:
  void add(Bytes payload) {
    if (payload.empty()) return;
    for (const std::uint8_t byte : payload) ++counts_[byte];
    pairs_alike_ += first_counts_[payload[0]]++;
    bytes_ += payload.size();
    ++payloads_;
  }
  int bytes() const { return bytes_; }

  void conclude(PayloadSurvey& found) {
    // Five standard deviations above the mean of chi-squared with 255 degrees of freedom.
    constexpr double kMostChiSquared = 368;
    const double expected = bytes_ / 256.;
    double chi_squared = 0;
    for (const int count : counts_) chi_squared += (count - expected) * (count - expected);
    // Compressed speech is nearly random too, but for the header that each payload starts with.
    const double pairs_by_chance = payloads_ * (payloads_ - 1.) / 2 / 256;
    const bool has_header = pairs_alike_ > 2 * pairs_by_chance + 4;
    ++found.stretches;
    found.random_stretches += chi_squared < kMostChiSquared * expected && !has_header;
    *this = {};
  }

 private:
  std::array<int, 256> counts_{}, first_counts_{};
  int bytes_ = 0, payloads_ = 0;
  int pairs_alike_ = 0;  // Of payloads that start with the same byte.
};

}  // namespace

std::map<int, PayloadSurvey> survey(StoredStream stream) {
  std::map<int, PayloadSurvey> surveys;
  std::map<int, Stretch> stretches;
  std::optional<StoredPacket> previous;
  std::string previous_payload;
  while (const std::optional<StoredPacket> stored = stream.next()) {
    const Packet& packet = stored->packet;
    PayloadSurvey& found = surveys[packet.payload_type];
    if (found.packets++ == 0) found.first_s = found.last_s = stored->arrival_s;
    found.first_s = std::min(found.first_s, stored->arrival_s);
    found.last_s = std::max(found.last_s, stored->arrival_s);
    found.cut_packets += stored->is_cut;
    found.largest_bytes = std::max(found.largest_bytes, packet.payload.size());

    const bool wants_example = found.examples.size() < kExamples;
    if (previous && previous->packet.payload_type == packet.payload_type) {
      constexpr std::int32_t kMostTicks = 90000;  // A second of the fastest clock, video's.
      const auto ticks = std::int32_t(packet.timestamp - previous->packet.timestamp);
      if (-kMostTicks < ticks && ticks < kMostTicks)
        found.ticks += ticks, found.seconds += stored->arrival_s - previous->arrival_s;
      if (wants_example && std::uint16_t(packet.sequence - previous->packet.sequence) == 1)
        found.examples.emplace_back(previous_payload, ticks);
    }
    previous = stored;
    if (wants_example) previous_payload.assign(packet.payload.begin(), packet.payload.end());

    Stretch& stretch = stretches[packet.payload_type];
    stretch.add(packet.payload);
    if (stretch.bytes() >= kStretchBytes) stretch.conclude(found);
  }
  for (auto& [type, stretch] : stretches)
    if (stretch.bytes() >= kLeastStretchBytes) stretch.conclude(surveys[type]);
  return surveys;
}

}  // namespace voxgauge::rtp
