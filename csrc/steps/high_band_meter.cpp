#include "steps/high_band_meter.h"

#include <bit>
#include <cmath>

namespace voxgauge::steps {
namespace {

constexpr int kFramesPerS = 100, kFramesPerStep = kFramesPerS * kStepMs / 1000;
constexpr int kBatchFrames = simd::kMaxLanes;
constexpr int kWidestBinHz = 200;

}  // namespace

HighBandMeter::HighBandMeter(int rate_hz) : rate_hz_(rate_hz) {
  const int size = std::bit_ceil(unsigned(rate_hz / kWidestBinHz));
  const auto first_bin = [&](int band) {
    const double hz = kHighBandStartHz + band * kHighBandHz;
    return std::min<int>(std::ceil(hz * size / rate_hz), size / 2);
  };
  std::vector<int> edges;
  for (int band = 0; band < kHighBands && first_bin(band) < size / 2; ++band) {
    edges.insert(edges.end(), {first_bin(band), first_bin(band + 1)});
    const int width_hz = std::min(kHighBandHz, rate_hz / 2 - kHighBandStartHz - band * kHighBandHz);
    shares_[band] = 2.f * width_hz / rate_hz;
  }
  if (edges.empty()) return;
  spectrogram_.emplace(dsp::Spectrogram::Settings{size, size, {size}, std::move(edges)});
  frames_.resize(kBatchFrames * size);
  powers_.resize(kRememberedSteps);
}

void HighBandMeter::push(std::span<const float> samples) {
  if (!spectrogram_) return;
  const std::int64_t size = spectrogram_->settings().fft_size, first = received_;
  received_ += samples.size();
  while (true) {
    const std::int64_t frame = measured_steps_ * kFramesPerStep + held_ / size;
    const std::int64_t next = frame * rate_hz_ / kFramesPerS + held_ % size;
    if (next >= received_) return;
    const auto part =
        samples.subspan(next - first, std::min(size - held_ % size, received_ - next));
    std::ranges::copy(part, frames_.begin() + held_);
    held_ += part.size();
    if (held_ == kBatchFrames * size) measure();
  }
}

void HighBandMeter::finish() {
  if (held_ > 0) measure();
}

void HighBandMeter::measure() {
  const int bands = spectrogram_->bands();
  float densities[kBatchFrames][kHighBands];
  spectrogram_->compute(std::span(frames_).first(held_), kBatchFrames, densities[0], kHighBands);
  held_ = 0;
  for (int frame = 0; frame < kBatchFrames; frame += kFramesPerStep) {
    HighBand& powers = powers_[measured_steps_++ % kRememberedSteps] = {};
    for (int t = frame; t < frame + kFramesPerStep; ++t) {
      for (int b = 0; b < bands; ++b) powers[b] += densities[t][b] * shares_[b] / kFramesPerStep;
    }
  }
}

HighBand HighBandMeter::at(std::int64_t step) const {
  return step < measured_steps_ ? powers_[step % kRememberedSteps] : HighBand{};
}

}  // namespace voxgauge::steps
