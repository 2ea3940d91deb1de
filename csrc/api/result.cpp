#include "api/result.h"

#include <algorithm>

namespace voxgauge::api {
namespace {

static_assert(VOXGAUGE_NO_SPEECH == int(Status::kNoSpeech) &&
              VOXGAUGE_FULLBAND == int(Scale::kFullband) + 1);
static_assert(kMeasures.size() <= std::size(voxgauge_result{}.measures) &&
              kEvents.size() <= std::size(voxgauge_result{}.events) &&
              kCauses.size() <= std::size(voxgauge_result{}.causes) && kFindings.size() <= 32);

template <class Table>
const char* name_in(const Table& table, int id) {
  return id >= 0 && id < std::ssize(table) ? table[id].name : "unknown";
}

}  // namespace

voxgauge_result to_c(int party, const Score& score, Scale scale) {
  const auto if_rated = [&](double value) { return score.status == Status::kOk ? value : NAN; };
  const Measures& measures = score.measures;
  const auto main_cause = score.main_cause();
  std::array<Cause, kCauses.size()> causes;
  voxgauge_result result{
      .size = sizeof result,
      .status = voxgauge_status(score.status),
      .scale = voxgauge_scale(int(scale) + 1),
      .start_s = score.start_s,
      .end_s = score.end_s,
      .speech_s = score.assessment.speech_s,
      .speech_level_dbov = measures[VOXGAUGE_MEASURE_SPEECH_LEVEL_DBOV],
      .activity = measures[VOXGAUGE_MEASURE_ACTIVITY],
      .mos = if_rated(score.estimate.mos),
      .mos_low = if_rated(score.estimate.low),
      .mos_high = if_rated(score.estimate.high),
      .worst_start_s = if_rated(score.worst.start_s),
      .worst_end_s = if_rated(score.worst.end_s),
      .worst_mos = if_rated(score.worst.mos),
      .noise_level_dbov = measures[VOXGAUGE_MEASURE_NOISE_LEVEL_DBOV],
      .snr_db = measures[VOXGAUGE_MEASURE_SNR_DB],
      .bandwidth_hz = measures[VOXGAUGE_MEASURE_BANDWIDTH_HZ],
      .clipped_share = measures[VOXGAUGE_MEASURE_CLIPPED_SHARE],
      .srmr = measures[VOXGAUGE_MEASURE_SRMR],
      .flags = unsigned(score.is_too_quiet() * VOXGAUGE_TOO_QUIET |
                        score.is_too_loud() * VOXGAUGE_TOO_LOUD |
                        score.findings[VOXGAUGE_FINDING_OUTSIDE_RANGE] * VOXGAUGE_OUTSIDE_RANGE),
      .cause_count = score.causes(causes),
      .causes = {},
      .party = party,
      .cause = main_cause ? int(*main_cause) : -1,
      .findings = std::uint32_t(score.findings.to_ulong()),
      .sig = if_rated(score.assessment.sig),
      .bak = if_rated(score.assessment.bak),
      .measures = {},
      .events = {},
  };
  for (int i = 0; i < result.cause_count; ++i)
    result.causes[i] = {causes[i].kind, causes[i].cost, causes[i].share};
  std::fill(std::ranges::copy(measures, result.measures).out, std::end(result.measures), NAN);
  std::ranges::transform(score.events, result.events, [](const EventTotal& total) {
    return voxgauge_event_total{total.count, total.total_ms / 1000.0};
  });
  return result;
}

voxgauge_event to_c(int party, const Event& event) {
  return {sizeof(voxgauge_event), event.kind, event.start_ms / 1000.0, event.end_ms / 1000.0,
          party};
}

voxgauge_finding to_c(int party, const Finding& finding, voxgauge_phase phase,
                      const Finding::Text& text) {
  return {sizeof(voxgauge_finding), finding.code, phase, party, finding.start_ms / 1000.0,
          finding.end_ms / 1000.0,  text.data()};
}

}  // namespace voxgauge::api

using namespace voxgauge;

const char* voxgauge_status_name(int status) {
  return status >= 0 && status < std::ssize(kStatusNames) ? kStatusNames[status] : "unknown";
}

const char* voxgauge_cause_name(int kind) { return api::name_in(kCauses, kind); }

const char* voxgauge_event_name(int kind) { return api::name_in(kEvents, kind); }

const char* voxgauge_finding_name(int code) { return api::name_in(kFindings, code); }

const char* voxgauge_measure_name(int kind) { return api::name_in(kMeasures, kind); }

int voxgauge_is_one_way(const voxgauge_result* first, const voxgauge_result* second) {
  return first && second &&
         (is_one_way(first->speech_s, second->speech_s) ||
          is_one_way(second->speech_s, first->speech_s));
}
