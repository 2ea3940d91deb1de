// Short-time power in frequency bands.
#pragma once

#include "simd/fft.h"

namespace voxgauge::simd {
namespace {

void band_powers(const Framing& f, const BandAnalysis& a, float* out, std::ptrdiff_t stride) {
  const RealFft fft(a.fft_size);
  Vector* samples = reinterpret_cast<Vector*>(a.scratch);
  Vector *spectrum = samples + a.fft_size, *bands = spectrum + a.fft_size;
  for (int frame = 0; frame < f.frames; frame += kLanes) {
    load_frames(f, frame, a.fft_size, samples);
    for (int w = 0; w < a.window_count; ++w) {
      const float* window = a.windows + w * a.fft_size;
#pragma GCC unroll 8
      for (int n = 0; n < a.fft_size; ++n) spectrum[n] = samples[n] * window[n];
      fft.forward(spectrum);
      for (int b = 0; b < a.bands; ++b) {
        Vector power(0.f);
        const int low = a.edges[2 * b], high = a.edges[2 * b + 1];
        for (int bin = low; bin < high; ++bin) {
          const Vector re = spectrum[2 * bin - 1], im = spectrum[2 * bin];
          power += re * re + im * im;
        }
        bands[b * a.window_count + w] = power * (1.f / (high - low));
      }
    }
    const int count = a.bands * a.window_count;
    if (a.log_floor > 0) {  // In a loop of their own, the logarithms overlap.
#pragma GCC unroll 4
      for (int i = 0; i < count; ++i) bands[i] = xsimd::log(bands[i] + a.log_floor);
    }
    store_frames(f, frame, bands, count, out, stride);
  }
}

}  // namespace
}  // namespace voxgauge::simd
