// The 16-bit convolutions once more, for AVX-512 with VNNI. The other kernels gain nothing from it.
#include "simd/convolution.h"

namespace voxgauge::simd {

extern constinit const Kernels avx512_vnni = [] {
  Kernels set{};
  set.convolve_fixed = convolve<Fixed, Fixed>;
  set.convolve_from_fixed = convolve<Fixed, float>;
  return set;
}();

}  // namespace voxgauge::simd
