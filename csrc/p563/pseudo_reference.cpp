#include "p563/pseudo_reference.h"

#include <numeric>

#include "base/lasting.h"
#include "dsp/loudness_comparison.h"
#include "dsp/spectrogram.h"
#include "dsp/statistics.h"
#include "simd/dispatch.h"

namespace voxgauge::p563 {
namespace {

constexpr int kMaxEntries = 8192;

constexpr dsp::ComparisonSettings kComparison = {
    .equalisation_db = 0,
    .gain_range_db = 13,
    .dead_zone = 0.25f,
    .pause_weight = 1,
    .asymmetry_exponent = -0.23f,
    .asymmetry_floor = 0.5f,
    .asymmetry_cap = 5,
    .symmetric_norms = {0.8f, 0.7f, 0.5f},
    .asymmetric_norms = {1, 0.6f, 0.8f},
};

float rumble_db(std::span<const float> flat) {
  constexpr int kFrame = 512, kLow = 1, kSplit = 11, kHigh = 256;  // 20 to 170 Hz, and the rest
  static const auto& kBands =
      lasting(dsp::Spectrogram({kFrame, kFrame, {kFrame}, {kLow, kSplit, kSplit, kHigh}}));
  const Scratch<float> powers = kBands(flat);
  double low = 1, rest = 1;
  for (std::size_t i = 0; i < powers.size(); i += 2) {
    low += powers[i] * (kSplit - kLow), rest += powers[i + 1] * (kHigh - kSplit);
  }
  return dsp::decibels(low / (low + rest));
}

}  // namespace

PseudoReference::PseudoReference(const Tensor& codebook) {
  const int entries = codebook.shape[0];
  require(codebook.shape[1] == kOrder && entries <= kMaxEntries,
          "has a codebook of the wrong shape");
  // The nearest entry c to x has the largest x.c - c.c / 2.
  std::vector<float> weights(kOrder * entries), bias(entries);
  for (int e = 0; e < entries; ++e) {
    const std::span entry(&codebook.values[e * kOrder], kOrder);
    require(entry.front() > 0 && entry.back() < std::numbers::pi &&
                std::ranges::adjacent_find(entry, std::greater_equal{}) == entry.end(),
            "has a codebook entry that is not a stable filter");
    filters_.push_back(error_filter_of(entry));
    for (int k = 0; k < kOrder; ++k)
      weights[k * entries + e] = entry[k], bias[e] -= entry[k] * entry[k] / 2;
  }
  nearness_ = {weights, bias};
}

Scratch<float> PseudoReference::rebuild(std::span<const float> signal) const {
  constexpr int kBatch = 16;
  constexpr float kLimit = 100 * kFullScale;  // Switching between stable filters can still diverge.
  const simd::Kernels& kernels = simd::kernels();
  const Scratch<ErrorFilter> own = error_filters(signal);
  const Scratch<LineSpectrum> spectra = line_spectra(own);
  const int frames = own.size();
  Scratch<float> input(kOrder + frames * kLpcHop), output(input.size());
  std::ranges::copy(signal, input.begin() + kOrder);
  Scratch<float> nearness(kBatch * nearness_.stride());

  for (int t = 0; t < frames; ++t) {
    if (t % kBatch == 0)
      nearness_.apply(spectra[t].data(), std::min(kBatch, frames - t), kOrder, nearness.data());
    const ErrorFilter& a =
        filters_[kernels.argmax(&nearness[t % kBatch * nearness_.stride()], nearness_.outputs())];
    const float* x = &input[kOrder + t * kLpcHop];
    float* y = &output[kOrder + t * kLpcHop];
    float residual[kLpcHop];
    std::ranges::fill(residual, 1e-6f);  // The offset keeps silence out of slow denormals.
    for (int k = 0; k <= kOrder; ++k) {
      for (int n = 0; n < kLpcHop; ++n) residual[n] += own[t][k] * x[n - k];
    }
    for (int n = 0; n < kLpcHop; ++n) {
      float sum = residual[n];
      for (int k = kOrder; k > 0; --k) sum -= a[k] * y[n - k];  // The newest sample comes last.
      y[n] = sum;
    }
    for (int n = 0; n < kLpcHop; ++n) y[n] = std::abs(y[n]) < kLimit ? y[n] : 0;
  }
  output.erase(output.begin(), output.begin() + kOrder);
  output.resize(signal.size());
  return output;
}

PseudoReference::Terms PseudoReference::compare(const Signals& signals) const {
  const dsp::Comparison comparison = dsp::compare_loudness(as_heard(rebuild(signals.normal)),
                                                           signals.heard, kRateHz, {}, kComparison);
  return {comparison.symmetric.pooled, comparison.asymmetric.pooled, rumble_db(signals.flat)};
}

}  // namespace voxgauge::p563
