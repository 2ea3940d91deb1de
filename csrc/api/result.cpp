#include "api/result.h"

namespace voxgauge::api {
namespace {

static_assert(VOXGAUGE_NO_SPEECH == int(Status::kNoSpeech) &&
              VOXGAUGE_MUSIC == int(Event::kMusic) &&
              VOXGAUGE_BANDWIDTH == int(CauseKind::kBandwidth) &&
              VOXGAUGE_CALIBRATED == int(Scale::kCalibrated) + 1);

const char* name_in(std::span<const char* const> names, int index) {
  return index >= 0 && index < std::ssize(names) ? names[index] : "unknown";
}

}  // namespace

voxgauge_result to_c(const Score& score, Scale scale) {
  const auto if_rated = [&](double value) { return score.status == Status::kOk ? value : NAN; };
  const Measures& measures = score.measures;
  std::array<Cause, kCauseNames.size()> causes;
  voxgauge_result result{
      .size = sizeof result,
      .status = voxgauge_status(score.status),
      .scale = voxgauge_scale(int(scale) + 1),
      .start_s = score.start_s,
      .end_s = score.end_s,
      .speech_s = score.rating.speech_s,
      .speech_level_dbov = measures.level.power > 0 ? measures.level.dbov() : NAN,
      .activity = measures.level.activity,
      .mos = if_rated(score.estimate.mos),
      .mos_low = if_rated(score.estimate.low),
      .mos_high = if_rated(score.estimate.high),
      .worst_start_s = if_rated(score.worst.start_s),
      .worst_end_s = if_rated(score.worst.end_s),
      .worst_mos = if_rated(score.worst.mos),
      .noise_level_dbov = measures.noise_level_dbov(),
      .snr_db = measures.snr_db(),
      .bandwidth_hz = measures.bandwidth_hz,
      .clipped_share = measures.clipped_share,
      .srmr = measures.srmr,
      .flags = unsigned(score.is_too_quiet() * VOXGAUGE_TOO_QUIET |
                        score.is_too_loud() * VOXGAUGE_TOO_LOUD),
      .cause_count = score.causes(causes),
      .causes = {},
  };
  for (int i = 0; i < result.cause_count; ++i) {
    result.causes[i] = {voxgauge_cause_kind(causes[i].kind), causes[i].cost, causes[i].share};
  }
  return result;
}

voxgauge_event to_c(const Event& event) {
  return {sizeof(voxgauge_event), voxgauge_event_kind(event.kind), event.start_ms / 1000.0,
          event.end_ms / 1000.0};
}

}  // namespace voxgauge::api

using namespace voxgauge;

const char* voxgauge_status_name(int status) { return api::name_in(kStatusNames, status); }

const char* voxgauge_cause_name(int kind) { return api::name_in(kCauseNames, kind); }

const char* voxgauge_event_name(int kind) { return api::name_in(Event::kNames, kind); }

int voxgauge_is_one_way(const voxgauge_result* first, const voxgauge_result* second) {
  return first && second &&
         (is_one_way(first->speech_s, second->speech_s) ||
          is_one_way(second->speech_s, first->speech_s));
}
