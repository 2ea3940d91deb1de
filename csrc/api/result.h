// The core's verdicts as the header's structs.
#pragma once

#include "inspection/event.h"
#include "scoring/score.h"
#include "voxgauge.h"

namespace voxgauge::api {

voxgauge_result to_c(const Score& score, Scale scale);
voxgauge_event to_c(const Event& event);

}  // namespace voxgauge::api
