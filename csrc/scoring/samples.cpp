#include "scoring/samples.h"

#include <algorithm>
#include <cmath>
#include <cstdio>

#include "base/error.h"
#include "simd/dispatch.h"

namespace voxgauge {
namespace {

// ITU-T G.711: a sign, a segment of three bits and a step of four, with some bits inverted.
constexpr auto kG711 = [] {
  std::array<std::array<float, 256>, 2> laws{};
  for (int byte = 0; byte < 256; ++byte) {
    const int a = byte ^ 0x55, a_segment = a >> 4 & 7, a_step = (a & 15) * 16 + 8;
    const int a_size = a_segment ? (a_step + 256) << (a_segment - 1) : a_step;
    const int mu = ~byte, mu_size = (((mu & 15) * 8 + 132) << (mu >> 4 & 7)) - 132;
    laws[0][byte] = (byte & 0x80 ? a_size : -a_size) / 32768.f;
    laws[1][byte] = (byte & 0x80 ? mu_size : -mu_size) / 32768.f;
  }
  return laws;
}();

template <class Sample, class Convert>
void convert(const Samples& samples, std::size_t start, std::span<float> out, Convert to_float) {
  const Sample* first =
      static_cast<const Sample*>(samples.data) + std::ptrdiff_t(start) * samples.stride;
  if (samples.stride == 1) {  // Apart, so that the compiler vectorises it.
    std::transform(first, first + out.size(), out.begin(), to_float);
    return;
  }
  for (std::ptrdiff_t i = 0; i < std::ssize(out); ++i) out[i] = to_float(first[i * samples.stride]);
}

}  // namespace

std::span<const float> Samples::read(std::size_t start, std::span<float> buffer) const {
  buffer = buffer.first(std::min(buffer.size(), count - start));
  switch (encoding) {
    case Encoding::kInt16:
      convert<std::int16_t>(*this, start, buffer, [](float x) { return x * 0x1p-15f; });
      break;
    case Encoding::kInt32:
      convert<std::int32_t>(*this, start, buffer, [](float x) { return x * 0x1p-31f; });
      break;
    case Encoding::kFloat:
      if (stride == 1) return {static_cast<const float*>(data) + start, buffer.size()};
      convert<float>(*this, start, buffer, [](float x) { return x; });
      break;
    case Encoding::kDouble:
      convert<double>(*this, start, buffer, [](double x) { return float(x); });
      break;
    case Encoding::kALaw:
    case Encoding::kMuLaw:
      convert<std::uint8_t>(
          *this, start, buffer,
          [&law = kG711[encoding == Encoding::kMuLaw]](std::uint8_t x) { return law[x]; });
  }
  return buffer;
}

void Samples::check(double start_s, int rate_hz) const {
  if (encoding != Encoding::kFloat && encoding != Encoding::kDouble) return;
  alignas(64) float buffer[2048];
  for (std::size_t start = 0; start < count; start += std::size(buffer)) {
    const std::span<const float> block = read(start, buffer);
    const simd::Moments moments = simd::kernels().moments(block.data(), block.size());
    if (std::isfinite(moments.sum) && moments.peak <= kMaxMagnitude) continue;
    const auto bad =
        std::ranges::find_if(block, [](float x) { return !(std::abs(x) <= kMaxMagnitude); });
    const double time_s = start_s + double(start + (bad - block.begin())) / rate_hz;
    char message[200];
    if (std::isfinite(*bad)) {
      std::snprintf(message, sizeof message,
                    "the sample at %.3f s is %g, far outside -1 to 1; divide floats by their full "
                    "scale (32768 for 16-bit audio), or pass integers",
                    time_s, *bad);
    } else {
      std::snprintf(message, sizeof message, "the sample at %.3f s is %s", time_s,
                    std::isnan(*bad) ? "NaN" : "infinite");
    }
    throw Error(Error::Kind::kAudio, message);
  }
}

}  // namespace voxgauge
