// Higher moments of each frame's prediction residual and of its cepstrum.
#pragma once

#include "simd/fft.h"

namespace voxgauge::simd {
namespace {

struct ShapeOfValues {
  Vector deviation, skewness, kurtosis;  // Mean absolute deviation, and excess kurtosis.
};

inline ShapeOfValues shape_of(const Vector* x, int count) {
  Vector mean(0.f), first(0.f), second(0.f), third(0.f), fourth(0.f);
  for (int n = 0; n < count; ++n) mean += x[n];
  const float share = 1.f / count;
  mean *= share;
  for (int n = 0; n < count; ++n) {
    const Vector d = x[n] - mean, square = d * d;
    first += xsimd::abs(d);
    second += square;
    third = xsimd::fma(square, d, third);
    fourth = xsimd::fma(square, square, fourth);
  }
  const Vector variance = second * share + 1e-12f;
  return {first * share, third * share / (variance * xsimd::sqrt(variance)),
          fourth * share / (variance * variance) - 3.f};
}

// Burg's method. Leaves the residual in forward[order] onward.
inline void burg(Vector* forward, Vector* backward, int length, int order) {
  for (int m = 1; m <= order; ++m) {
    // backward[i] is the error that pairs with forward[i + m].
    Vector product(0.f), ahead(1e-6f), behind(0.f);
    for (int i = 0; i < length - m; ++i) {
      product = xsimd::fma(forward[i + m], backward[i], product);
      ahead = xsimd::fma(forward[i + m], forward[i + m], ahead);
      behind = xsimd::fma(backward[i], backward[i], behind);
    }
    const Vector k = -2.f * product / (ahead + behind);
    for (int i = 0; i < length - m; ++i) {
      const Vector f = forward[i + m], b = backward[i];
      forward[i + m] = xsimd::fma(k, b, f);
      backward[i] = xsimd::fma(k, f, b);
    }
  }
}

void frame_statistics(const Framing& f, FrameStatistics* out) {
  constexpr int kFrame = FrameStatistics::kFrame, kOrder = 21;
  constexpr int kFields = sizeof(FrameStatistics) / sizeof(float);
  const RealFft fft(kFrame);
  float hann[kFrame];
  for (int n = 0; n < kFrame; ++n)
    hann[n] = 0.5f - 0.5f * __builtin_cosf(6.2831853f * (n + 0.5f) / kFrame);

  Vector x[kFrame], y[kFrame];
  for (int frame = 0; frame < f.frames; frame += kLanes) {
    load_frames(f, frame, kFrame, x);
    Vector energy(0.f);
    for (int n = 0; n < kFrame; ++n) {
      energy = xsimd::fma(x[n], x[n], energy);
      y[n] = x[n] * hann[n];
    }
    fft.forward(y);
    const auto log_magnitude = [](Vector power) { return 0.5f * xsimd::log(power + 1.f); };
    for (const int real_bin : {0, kFrame - 1})
      y[real_bin] = log_magnitude(y[real_bin] * y[real_bin]);
    for (int n = 1; n < kFrame - 1; n += 2) {
      y[n] = log_magnitude(y[n] * y[n] + y[n + 1] * y[n + 1]);
      y[n + 1] = Vector(0.f);
    }
    fft.backward(y);
    const ShapeOfValues cepstrum = shape_of(y + 1, kFrame / 2 - 1);

    for (int n = 0; n < kFrame; ++n) y[n] = x[n];
    burg(x, y, kFrame, kOrder);
    const ShapeOfValues residual = shape_of(x + kOrder, kFrame - kOrder);
    const Vector fields[kFields] = {
        xsimd::sqrt(energy * (1.f / kFrame)), residual.kurtosis, residual.skewness,
        cepstrum.deviation * (1.f / kFrame),  cepstrum.skewness, cepstrum.kurtosis};
    store_frames(f, frame, fields, kFields, &out->rms, kFields);
  }
}

}  // namespace
}  // namespace voxgauge::simd
