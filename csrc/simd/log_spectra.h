// Log spectra under several windows, rounded to 16 bits for a network.
#pragma once

#include "simd/fft.h"

namespace voxgauge::simd {
namespace {

using Words = xsimd::batch<std::int32_t>;

// ln(x) for x >= 1, in units of 1 / kFixedOne. A cubic in the mantissa is right to a quarter unit.
[[gnu::always_inline]] inline Words fixed_logarithm(Vector x) {
  constexpr float kOctave = 0.69314718f * kFixedOne;
  const Words bits = xsimd::bitwise_cast<std::int32_t>(x);
  const Vector octaves = xsimd::to_float((bits >> 23) - 127);
  const Vector m = xsimd::bitwise_cast<float>((bits & 0x7fffff) | 0x3f800000) - 1.f;
  const Vector cubic =
      xsimd::fma(xsimd::fma(m, Vector(0.15639f), Vector(-0.57725f)), m, Vector(1.42086f));
  return xsimd::nearbyint_as_int(xsimd::fma(cubic, m, octaves) * kOctave);
}

void log_spectra(const Framing& f, const SpectrumPlan& plan, float* scratch, Fixed* out,
                 std::ptrdiff_t stride) {
  Vector* samples = reinterpret_cast<Vector*>(scratch);
  Vector *spectrum = samples + plan.frame_size, *pairs = spectrum + plan.frame_size;
  Words* values = reinterpret_cast<Words*>(pairs + plan.outputs / 2);
  values[0] = Words(0);
  for (int frame = 0; frame < f.frames; frame += kLanes) {
    load_frames(f, frame, plan.frame_size, samples);
    Words* value = values + 1;
    for (int v = 0; v < plan.view_count; ++v) {
      const SpectrumView& view = plan.views[v];
#pragma GCC unroll 8
      for (int n = 0; n < view.size; ++n) spectrum[n] = samples[view.start + n] * view.window[n];
      RealFft(view.size).forward(spectrum);
      for (int b = 0; b < view.bands; ++b) {
        const int low = view.edges[2 * b], high = view.edges[2 * b + 1];
        Vector power(0.f);
        for (int bin = low; bin < high; ++bin) {
          const Vector re = spectrum[2 * bin - 1], im = spectrum[2 * bin];
          power += re * re + im * im;
        }
        *value++ = fixed_logarithm(xsimd::fma(power, Vector(view.gains[b]), Vector(1.f)));
      }
    }
    // Two 16-bit values travel in each lane, which halves the transposing.
    for (int i = 0; i < plan.outputs / 2; ++i) {
      pairs[i] = xsimd::bitwise_cast<float>(values[plan.order[2 * i]] |
                                            values[plan.order[2 * i + 1]] << 16);
    }
    store_frames(f, frame, pairs, plan.outputs / 2, reinterpret_cast<float*>(out), stride / 2);
  }
}

}  // namespace
}  // namespace voxgauge::simd
