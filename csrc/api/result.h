// The core's results as the header's structs.
#pragma once

#include "scoring/score.h"
#include "voxgauge.h"

namespace voxgauge::api {

voxgauge_result to_c(int party, const Score& score, Scale scale);
voxgauge_event to_c(int party, const Event& event);
// It points into `text`.
voxgauge_finding to_c(int party, const Finding& finding, voxgauge_phase phase,
                      const Finding::Text& text);

}  // namespace voxgauge::api
