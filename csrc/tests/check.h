// What the core's tests share. The numerical tests are in Python; these are for the sanitizers.
#pragma once

#include <algorithm>
#include <cstdint>
#include <cstdio>
#include <fstream>
#include <iterator>
#include <string>
#include <string_view>
#include <vector>

inline int passed = 0, failed = 0;

inline void check(bool condition, const std::string& promise) {
  ++(condition ? passed : failed);
  if (!condition) std::printf("FAILED: %s\n", promise.c_str());
}

inline int summary() {
  std::printf("%d passed, %d failed\n", passed, failed);
  return failed > 0 || passed == 0;
}

inline std::string read_file(const std::string& path) {
  std::ifstream file(path, std::ios::binary);
  return {std::istreambuf_iterator<char>(file), {}};
}

// One party of the example call, in a loop: mu-law at 8 kHz.
inline std::vector<std::uint8_t> example_call(int channel, double seconds) {
  const std::string wav = read_file(VOXGAUGE_EXAMPLES "/synthetic_call.wav");
  const std::string_view data = std::string_view(wav).substr(wav.find("data") + 8);
  std::vector<std::uint8_t> samples(8000 * seconds);
  for (std::size_t n = 0; n < samples.size(); ++n)
    samples[n] = data[(2 * n + channel) % data.size()];
  return samples;
}
