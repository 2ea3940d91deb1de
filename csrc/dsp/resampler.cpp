#include "dsp/resampler.h"

#include <algorithm>
#include <array>
#include <cmath>
#include <numbers>
#include <numeric>

#include "base/error.h"
#include "simd/dispatch.h"

namespace voxgauge::dsp {
namespace {

constexpr double kPassband = 0.9;  // Of the lower Nyquist frequency.
constexpr double kAttenuationDb = 82;
constexpr int kMaxPhases = 640;       // Exact for the 11.025 kHz family; odder ratios interpolate.
constexpr std::size_t kBlock = 4096;  // Input taken at a time, so that memory stays fixed.

double bessel_i0(double x) {
  double sum = 1, term = 1;
  for (int k = 1; term > 1e-12 * sum; ++k) sum += term *= x * x / (4.0 * k * k);
  return sum;
}

}  // namespace

struct Resampler::Filter {
  AlignedVector rows;
  simd::Polyphase bank;

  double band_share;

  Filter(int up, int down, double share) : band_share(share) {
    using std::numbers::pi;
    // Going down, aliases may land between the passband and Nyquist, which halves the filter.
    // Going up, images would pass for bandwidth, so the stopband starts at Nyquist.
    const double stopband = up < down ? 2 - kPassband : 1;
    const double nyquist = share * std::min(1.0, double(up) / down);  // Relative to the input's.
    const double cutoff = nyquist * (kPassband + stopband) / 2;
    // Kaiser's formulas for the length and the shape of the window.
    const double length = (kAttenuationDb - 8) / (2.285 * pi * nyquist * (stopband - kPassband));
    const double beta = 0.1102 * (kAttenuationDb - 8.7);
    const int taps = int(std::ceil(length / simd::kMaxLanes)) * simd::kMaxLanes;
    const int phases = std::min(up, kMaxPhases);

    const double gain = cutoff / bessel_i0(beta);
    rows.resize(std::size_t(phases + 1) * taps);
    for (int p = 0; p <= phases; ++p) {
      for (int k = 0; k < taps; ++k) {
        const double t = k - (taps / 2 - 1) - double(p) / phases, u = 2 * t / taps;
        const double sinc = t == 0 ? 1 : std::sin(pi * cutoff * t) / (pi * cutoff * t);
        rows[p * taps + k] = gain * sinc * bessel_i0(beta * std::sqrt(std::max(0.0, 1 - u * u)));
      }
    }
    bank = {rows.data(), taps, phases, up, down};
  }
};

void check_rate(std::int64_t rate_hz) {
  if (rate_hz < kMinRateHz || rate_hz > kMaxRateHz) {
    throw Error(Error::Kind::kAudio, "the sample rate is " + std::to_string(rate_hz) +
                                         " Hz; rates from " + std::to_string(kMinRateHz) + " to " +
                                         std::to_string(kMaxRateHz) + " Hz are accepted");
  }
}

// Designing a filter can take longer than scoring a clip, so each thread keeps its latest few.
std::shared_ptr<const Resampler::Filter> Resampler::shared_filter(int up, int down,
                                                                  double band_share) {
  thread_local std::array<std::shared_ptr<const Filter>, 8> recent;
  thread_local std::size_t designed = 0;
  for (const auto& filter : recent) {
    if (filter && filter->bank.up == up && filter->bank.down == down &&
        filter->band_share == band_share)
      return filter;
  }
  return recent[designed++ % recent.size()] = std::make_shared<const Filter>(up, down, band_share);
}

Resampler::Resampler(int input_rate_hz, int output_rate_hz, double band_share) {
  check_rate(input_rate_hz);
  check_rate(output_rate_hz);
  if (input_rate_hz == output_rate_hz) return;
  const int common = std::gcd(input_rate_hz, output_rate_hz);
  filter_ = shared_filter(output_rate_hz / common, input_rate_hz / common, band_share);
  pending_.reserve(kBlock + filter_->bank.taps);
  pending_.assign(filter_->bank.taps / 2 - 1, 0.f);
}

void Resampler::push(std::span<const float> input, AlignedVector& output) {
  if (!filter_) {
    output.insert(output.end(), input.begin(), input.end());
    return;
  }
  for (std::size_t start = 0; start < input.size(); start += kBlock) {
    const auto block = input.subspan(start, std::min(kBlock, input.size() - start));
    pending_.insert(pending_.end(), block.begin(), block.end());
    drain(output);
  }
}

void Resampler::finish(AlignedVector& output) {
  if (!filter_) return;
  pending_.resize(pending_.size() + filter_->bank.taps / 2, 0.f);
  drain(output);
}

void Resampler::drain(AlignedVector& output) {
  const simd::Polyphase& bank = filter_->bank;
  const std::int64_t starts = std::ssize(pending_) - bank.taps + 1;  // Where a filter fits.
  if (starts <= 0) return;
  const std::int64_t count = (starts * bank.up - phase_ + bank.down - 1) / bank.down;
  output.resize(output.size() + count);
  simd::kernels().polyphase(bank, pending_.data(), phase_, count,
                            output.data() + output.size() - count);
  const std::int64_t advance = phase_ + count * bank.down;
  pending_.erase(pending_.begin(), pending_.begin() + advance / bank.up);
  phase_ = advance % bank.up;
}

void resample(std::span<const float> input, int input_rate_hz, int output_rate_hz,
              AlignedVector& output, double band_share) {
  Resampler resampler(input_rate_hz, output_rate_hz, band_share);
  output.clear();
  output.reserve(input.size() * output_rate_hz / input_rate_hz + 1);
  resampler.push(input, output);
  resampler.finish(output);
}

}  // namespace voxgauge::dsp
