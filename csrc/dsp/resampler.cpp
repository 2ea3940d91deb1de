#include "dsp/resampler.h"

#include <algorithm>
#include <array>
#include <cmath>
#include <mutex>
#include <numbers>
#include <numeric>
#include <tuple>

#include "base/error.h"
#include "dsp/padding.h"
#include "simd/dispatch.h"

namespace voxgauge::dsp {
namespace {

constexpr double kPassband = 0.9;  // Of the lower Nyquist frequency.
constexpr double kAttenuationDb = 82;
constexpr int kMaxPhases = 640;  // Exact for the 11.025 kHz family; odder ratios interpolate.

double bessel_i0(double x) {
  double sum = 1, term = 1;
  for (int k = 1; term > 1e-12 * sum; ++k) sum += term *= x * x / (4.0 * k * k);
  return sum;
}

}  // namespace

void check_rate(std::int64_t rate_hz) {
  if (rate_hz < kMinRateHz || rate_hz > kMaxRateHz) {
    throw Error(Error::Kind::kAudio, "the sample rate is " + std::to_string(rate_hz) +
                                         " Hz; rates from " + std::to_string(kMinRateHz) + " to " +
                                         std::to_string(kMaxRateHz) + " Hz are accepted");
  }
}

ResamplingFilter::ResamplingFilter(int input_rate_hz, int output_rate_hz, double band_share) {
  using std::numbers::pi;
  check_rate(input_rate_hz);
  check_rate(output_rate_hz);
  const int common = std::gcd(input_rate_hz, output_rate_hz);
  up_ = output_rate_hz / common, down_ = input_rate_hz / common;
  // Going down, aliases may land between the passband and Nyquist, which halves the filter.
  // Going up, images would pass for bandwidth, so the stopband starts at Nyquist.
  const double stopband = up_ <= down_ ? 2 - kPassband : 1;
  const double nyquist = band_share * std::min(1.0, double(up_) / down_);  // Of the input's.
  const double cutoff = nyquist * (kPassband + stopband) / 2;
  // Kaiser's formulas for the length and the shape of the window.
  const double length = (kAttenuationDb - 8) / (2.285 * pi * nyquist * (stopband - kPassband));
  const double beta = 0.1102 * (kAttenuationDb - 8.7);
  taps_ = int(std::ceil(length / simd::kMaxLanes)) * simd::kMaxLanes;
  phases_ = std::min(up_, kMaxPhases);

  const double gain = cutoff / bessel_i0(beta);
  rows_.resize(std::size_t(phases_ + 1) * taps_);
  for (int p = 0; p <= phases_; ++p) {
    for (int k = 0; k < taps_; ++k) {
      const double t = k - (taps_ / 2 - 1) - double(p) / phases_, u = 2 * t / taps_;
      const double sinc = t == 0 ? 1 : std::sin(pi * cutoff * t) / (pi * cutoff * t);
      rows_[p * taps_ + k] = gain * sinc * bessel_i0(beta * std::sqrt(std::max(0.0, 1 - u * u)));
    }
  }
}

std::shared_ptr<const ResamplingFilter> ResamplingFilter::shared(int input_rate_hz,
                                                                 int output_rate_hz,
                                                                 double band_share) {
  using Key = std::tuple<int, int, double>;
  struct Cache {
    std::mutex mutex;
    std::array<std::pair<Key, std::shared_ptr<const ResamplingFilter>>, 32> recent;
    std::size_t designed = 0;
  };
  // Never destroyed, so that a stream can still be made while its program exits.
  static Cache& cache = *new Cache;
  auto& [mutex, recent, designed] = cache;
  const std::lock_guard lock(mutex);
  const Key wanted{input_rate_hz, output_rate_hz, band_share};
  for (const auto& [key, filter] : recent) {
    if (filter && key == wanted) return filter;
  }
  auto filter = std::make_shared<const ResamplingFilter>(input_rate_hz, output_rate_hz, band_share);
  recent[designed++ % recent.size()] = {wanted, filter};
  return filter;
}

Scratch<float> ResamplingFilter::operator()(std::span<const float> input) const {
  const Room<float> padded = with_zeros(input, taps_ / 2 - 1, taps_ / 2);
  Scratch<float> output((input.size() * up_ + down_ - 1) / down_);
  simd::kernels().polyphase(bank(), padded.get(), 0, output.size(), output.data());
  return output;
}

Resampler::Resampler(int input_rate_hz, int output_rate_hz) {
  check_rate(input_rate_hz);
  if (input_rate_hz == output_rate_hz) return;
  filter_ = ResamplingFilter::shared(input_rate_hz, output_rate_hz);
  pending_.reserve(kMaxInput + 2 * filter_->bank().taps);
  pending_.assign(filter_->bank().taps / 2 - 1, 0.f);
}

void Resampler::push(std::span<const float> input, AlignedVector& output) {
  AlignedVector& next = filter_ ? pending_ : output;
  next.resize(next.size() + input.size());
  std::ranges::copy(input, next.end() - input.size());
  if (filter_) drain(output);
}

void Resampler::finish(AlignedVector& output) {
  if (!filter_) return;
  pending_.resize(pending_.size() + filter_->bank().taps / 2, 0.f);
  drain(output);
}

void Resampler::drain(AlignedVector& output) {
  const simd::Polyphase bank = filter_->bank();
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

}  // namespace voxgauge::dsp
