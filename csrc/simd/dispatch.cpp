#include "simd/dispatch.h"

#include <cstdlib>

#include "base/error.h"

namespace voxgauge::simd {

extern const Kernels baseline, avx2, avx512;

namespace {

std::vector<const Kernels*> supported() {
  std::vector<const Kernels*> sets{&baseline};
#ifdef VOXGAUGE_X86
  if (__builtin_cpu_supports("avx2") && __builtin_cpu_supports("fma")) sets.push_back(&avx2);
  if (__builtin_cpu_supports("avx512f") && __builtin_cpu_supports("avx512cd") &&
      __builtin_cpu_supports("avx512dq") && __builtin_cpu_supports("avx512bw") &&
      __builtin_cpu_supports("avx512vl")) {
    sets.push_back(&avx512);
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
