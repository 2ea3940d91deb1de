// Looks through a stored stream, for what is needed to choose its decoders.
#pragma once

#include <map>
#include <string>

#include "rtp/capture/stored.h"

namespace voxgauge::rtp {

struct PayloadSurvey {
  std::int64_t packets = 0, cut_packets = 0;
  std::size_t largest_bytes = 0;
  double first_s = 0, last_s = 0;
  // How far the timestamps and the arrivals advanced, where one packet followed another.
  double ticks = 0, seconds = 0;
  // Payloads from all through the stream, each with the ticks from it to the next packet.
  std::vector<std::pair<std::string, std::int32_t>> examples;
  // Stretches of some kilobytes, and those whose bytes are as evenly spread as a cipher's.
  std::int64_t stretches = 0, random_stretches = 0;
};

// By payload type.
std::map<int, PayloadSurvey> survey(StoredStream stream);

}  // namespace voxgauge::rtp
