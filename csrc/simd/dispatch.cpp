#include "simd/dispatch.h"

#include <cstdlib>

#include "base/error.h"

namespace voxgauge::simd {

extern const Kernels baseline, avx2, avx512, avx512_vnni;

namespace {

#ifdef VOXGAUGE_X86
// VNNI gives the very same sums, so it is not an instruction set of its own.
Kernels avx512_for_this_processor() {
  Kernels set = avx512;
  if (__builtin_cpu_supports("avx512vnni")) {
    set.convolve_fixed = avx512_vnni.convolve_fixed;
    set.convolve_from_fixed = avx512_vnni.convolve_from_fixed;
  }
  return set;
}
#endif

std::vector<const Kernels*> supported() {
  std::vector<const Kernels*> sets{&baseline};
#ifdef VOXGAUGE_X86
  if (__builtin_cpu_supports("avx2") && __builtin_cpu_supports("fma")) sets.push_back(&avx2);
  if (__builtin_cpu_supports("avx512f") && __builtin_cpu_supports("avx512cd") &&
      __builtin_cpu_supports("avx512dq") && __builtin_cpu_supports("avx512bw") &&
      __builtin_cpu_supports("avx512vl")) {
    static const Kernels best = avx512_for_this_processor();
    sets.push_back(&best);
  }
#endif
  return sets;
}

const Kernels& choose() {
  const auto sets = supported();
  const char* variable = std::getenv("VOXGAUGE_SIMD");
  const std::string wanted = variable ? variable : "";
  if (wanted.empty()) return *sets.back();
  std::string offered;
  for (const Kernels* set : sets) {
    if (wanted == set->name) return *set;
    offered += (offered.empty() ? "" : ", ") + std::string(set->name);
  }
  throw Error(Error::Kind::kArgument,
              "VOXGAUGE_SIMD is '" + wanted + "', but this processor offers: " + offered);
}

}  // namespace

std::vector<std::string> instruction_sets() {
  std::vector<std::string> names;
  for (const Kernels* set : supported()) names.emplace_back(set->name);
  return names;
}

const Kernels& kernels() {
  static const Kernels& chosen = choose();
  return chosen;
}

}  // namespace voxgauge::simd
