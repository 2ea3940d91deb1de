// pocketfft's real transform, run on one frame per lane.
#pragma once

// Each instruction set gets the library in a namespace of its own, so that their copies of its
// inline functions stay apart at link time.
#define VOXGAUGE_PASTE(a, b) a##b
#define VOXGAUGE_JOIN(a, b) VOXGAUGE_PASTE(a, b)
#define pocketfft VOXGAUGE_JOIN(pocketfft_, VOXGAUGE_INSTRUCTION_SET)
#define POCKETFFT_NO_MULTITHREADING
#include <cstdlib>

// Older copies call aligned_alloc with sizes that are not multiples of the alignment, which C does
// not allow. Their unqualified call finds this one first.
namespace pocketfft {
inline void* aligned_alloc(std::size_t alignment, std::size_t size) {
  return std::aligned_alloc(alignment, (size + alignment - 1) / alignment * alignment);
}
}  // namespace pocketfft

#include VOXGAUGE_POCKETFFT_HEADER

#include "base/scratch.h"
#include "simd/vector.h"

// Each transform takes its work array from this class, which would otherwise call the heap.
template <>
class pocketfft::detail::arr<xsimd::batch<float>> {
 public:
  explicit arr(std::size_t size) : room_(voxgauge::scratch::take(size * sizeof(*data()))) {}
  ~arr() { voxgauge::scratch::give_back(room_); }
  arr(const arr&) = delete;

  xsimd::batch<float>* data() { return static_cast<xsimd::batch<float>*>(room_); }

 private:
  void* room_;
};

namespace voxgauge::simd {
namespace {

class RealFft {
 public:
  explicit RealFft(int size) : plan_(plan_for(size)) {}

  // In place. The output is in FFTPACK order: r0, r1, i1, r2, i2, ..., r(size/2).
  void forward(Vector* x) const { plan_.exec(x, 1.f, true); }

  // The inverse, multiplied by the size.
  void backward(Vector* x) const { plan_.exec(x, 1.f, false); }

 private:
  using Plan = pocketfft::detail::rfftp<float>;

  static const Plan& plan_for(int size) {
    // Never destroyed, so that a stream can still be finished while its program exits.
    static const Plan* const plans =
        new Plan[]{Plan(64), Plan(128), Plan(256), Plan(512), Plan(1024)};
    static_assert(kMinFftSize == 64 && kMaxFftSize == 1024);
    return plans[__builtin_ctz(size / kMinFftSize)];
  }

  const Plan& plan_;
};

}  // namespace
}  // namespace voxgauge::simd
