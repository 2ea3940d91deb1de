#include "rtp/capture/survey.h"

#include <array>
#include <cmath>

namespace voxgauge::rtp {
namespace {

constexpr std::size_t kMostExamples = 256;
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

// Keeps every second example, so that those kept stay spread over the whole stream.
void thin(PayloadSurvey& found, std::int64_t& stride) {
  for (std::size_t n = 1; n < kMostExamples / 2; ++n)
    found.examples[n] = std::move(found.examples[2 * n]);
  found.examples.resize(kMostExamples / 2);
  stride *= 2;
}

struct Tally {
  Stretch stretch;
  std::int64_t pairs = 0, stride = 1;
};

}  // namespace

std::map<int, PayloadSurvey> survey(StoredStream stream) {
  std::map<int, PayloadSurvey> surveys;
  std::map<int, Tally> tallies;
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

    Tally& tally = tallies[packet.payload_type];
    if (previous && previous->packet.payload_type == packet.payload_type) {
      constexpr std::int32_t kMostTicks = 90000;  // A second of the fastest clock, video's.
      const auto ticks = std::int32_t(packet.timestamp - previous->packet.timestamp);
      if (-kMostTicks < ticks && ticks < kMostTicks)
        found.ticks += ticks, found.seconds += stored->arrival_s - previous->arrival_s;
      const bool is_next = std::uint16_t(packet.sequence - previous->packet.sequence) == 1;
      if (is_next && tally.pairs++ % tally.stride == 0)
        found.examples.emplace_back(previous_payload, ticks);
      if (found.examples.size() == kMostExamples) thin(found, tally.stride);
    }
    previous = stored;
    previous_payload.assign(reinterpret_cast<const char*>(packet.payload.data()),
                            packet.payload.size());

    tally.stretch.add(packet.payload);
    if (tally.stretch.bytes() >= kStretchBytes) tally.stretch.conclude(found);
  }
  for (auto& [type, tally] : tallies)
    if (tally.stretch.bytes() >= kLeastStretchBytes) tally.stretch.conclude(surveys[type]);
  return surveys;
}

}  // namespace voxgauge::rtp
