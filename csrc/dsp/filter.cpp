#include "dsp/filter.h"

#include <algorithm>

#include "dsp/padding.h"
#include "dsp/window.h"
#include "simd/dispatch.h"

namespace voxgauge::dsp {
namespace {

constexpr double kStopDb = -80;

double gain_at(std::span<const Filter::Point> response, double hz) {
  const auto above = std::ranges::find_if(response, [&](auto& point) { return point.hz > hz; });
  double db = above == response.end() ? response.back().db : above->db;
  if (above != response.begin() && above != response.end()) {
    db = std::lerp(above[-1].db, above->db, (hz - above[-1].hz) / (above->hz - above[-1].hz));
  }
  return std::pow(10, db / 20);
}

}  // namespace

Filter::Filter(std::span<const Point> response, int taps) : taps_(taps) {
  constexpr int kGrid = 512;
  for (int i = 0; i < kGrid; ++i) {
    const double share = (i + 0.5) / kGrid;
    const double gain = gain_at(response, share * kTelephoneRateHz / 2) / kGrid;
    for (int k = 0; k < taps; ++k)
      taps_[k] += gain * std::cos(std::numbers::pi * share * (k - taps / 2));
  }
  std::ranges::transform(taps_, make_window(Window::kHamming, taps), taps_.begin(),
                         std::multiplies{});
}

Filter Filter::band_pass(double low_hz, double high_hz, int taps) {
  const Point response[] = {
      {low_hz - 1, kStopDb}, {low_hz, 0}, {high_hz, 0}, {high_hz + 1, kStopDb}};
  return {response, taps};
}

Filter Filter::irs_receive(double top_hz) {
  std::vector<Point> response = {{0, kStopDb}, {100, -13.4}, {125, -7.4},  {160, -2.4},
                                 {200, 3.2},   {250, 6.7},   {300, 9.2},   {400, 11.3},
                                 {500, 11.9},  {800, 12.3},  {1000, 12.6}, {1250, 12.5},
                                 {1600, 13.1}, {2000, 12.9}, {2500, 12.6}, {2850, 12.9},
                                 {3150, 12.9}, {3500, 10.9}, {4000, 2.1}};
  std::erase_if(response, [&](const Point& point) { return point.hz > top_hz; });
  response.push_back({top_hz + 1000, kStopDb});
  return {response, 127};
}

Scratch<float> Filter::operator()(std::span<const float> signal) const {
  const Room<float> padded = with_zeros(signal, taps_.size() / 2, taps_.size() / 2);
  Scratch<float> output(signal.size());
  simd::kernels().slide(padded.get(), taps_.data(), taps_.size(), output.size(), output.data());
  return output;
}

}  // namespace voxgauge::dsp
