// Brings the entries of an earlier model format up to the present one.
#include <algorithm>

#include "dsp/audio.h"
#include "model/model_file.h"

namespace voxgauge {
namespace {

// Format 1 did not name the outputs of `neural`. They were always these, in this order.
constexpr const char* kStepOutputs = "speech erased bit_errors muted repeated skipped clipped";
constexpr const char* kOutputs =
    "wideband narrowband log_deviation_wideband log_deviation_narrowband band_cost_wideband "
    "distill_mos dnsmos disturbance impairment loss noise interruptions distortion echo "
    "band_cost_narrowband";
constexpr int kBandCost = 4, kFirstUnused = 14;

}  // namespace

void ModelFile::migrate_from_format_1() {
  const bool is_neural = texts_.contains("method") && text("method") == "neural";
  tensors_["analysis_rate_hz"] = {{},
                                  {float(is_neural ? dsp::kWideRateHz : dsp::kTelephoneRateHz)}};
  if (!is_neural) return;

  texts_["rates"] = "windows";
  texts_["step_outputs"] = kStepOutputs, texts_["outputs"] = kOutputs;
  // Fine-tuning fits one scale, and then the other is not offered.
  const bool is_tuned = texts_.contains("scale");
  texts_["scales"] = is_tuned ? text("scale") : "wideband narrowband";
  const std::vector<float> clean = numbers("clean_mos", 2), forgiven = numbers("forgiven_band", 2);
  tensors_["clean_mos_wideband"] = {{}, {clean[0]}};
  tensors_["clean_mos_narrowband"] = {{}, {clean[1]}};
  texts_.erase("scale"), tensors_.erase("clean_mos"), tensors_.erase("forgiven_band");

  // There was one output for the band's cost, of which each scale forgave a part. Now each scale
  // has its own, so an unused output of the last layer becomes a copy of it.
  std::string last = "head.0";
  for (int i = 1; has_tensor("head." + std::to_string(i) + ".weights"); ++i) {
    last = "head." + std::to_string(i);
  }
  const int outputs = tensor(last + ".weights", 4).shape[3];
  require(outputs > kFirstUnused && tensor(last + ".bias", 1).shape[0] == outputs,
          "has too few outputs");
  std::vector<float>&weights = tensors_[last + ".weights"].values,
  &bias = tensors_[last + ".bias"].values;
  for (std::size_t row = 0; row < weights.size(); row += outputs) {
    weights[row + kFirstUnused] = weights[row + kBandCost];
  }
  bias[kFirstUnused] = bias[kBandCost] - forgiven[1];
  bias[kBandCost] -= forgiven[0];
}

}  // namespace voxgauge
