#include "steps/log_spectra.h"

#include "dsp/audio.h"
#include "dsp/window.h"
#include "simd/dispatch.h"
#include "steps/step.h"

namespace voxgauge::steps {
namespace {

constexpr int kLongMs = 32, kBriefMs = 8, kMostViews = 3, kMostBands = 512;

int samples_in(int ms, int rate_hz) { return rate_hz / 1000 * ms; }

void check_edges(std::span<const int> edges, int window_ms) {
  bool is_valid = !edges.empty() && edges.size() % 4 == 0 && edges.size() <= 2 * kMostBands;
  for (std::size_t i = 0; is_valid && i < edges.size(); i += 2) {
    is_valid = edges[i] >= 1 && edges[i] < edges[i + 1] &&
               edges[i + 1] <= samples_in(window_ms, dsp::kWideRateHz) / 2;
  }
  require(is_valid, "has band edges that are out of range");
}

}  // namespace

LogSpectra::LogSpectra(const ModelFile& file, int frames_per_step)
    : frames_per_step_(frames_per_step), floor_(file.number("front_end.floor")) {
  require(floor_ >= 1e-12f && floor_ <= 1, "has a floor that is out of range");
  const std::vector<int> edges = file.integers("front_end.band_edges");
  check_edges(edges, kLongMs);
  shape_ = {int(edges.size() / 2), 1};
  std::vector<int> brief_edges;
  if (file.has_tensor("front_end.brief_band_edges")) {
    brief_edges = file.integers("front_end.brief_band_edges");
    check_edges(brief_edges, kBriefMs);
    require(edges.size() == 2 * brief_edges.size(), "has band edges that do not pair up");
    shape_ = {int(brief_edges.size() / 2), 4};
  }
  narrow_ = plan_for(dsp::kTelephoneRateHz, edges, brief_edges);
  wide_ = plan_for(dsp::kWideRateHz, edges, brief_edges);
}

LogSpectra::Plan LogSpectra::plan_for(int rate_hz, std::span<const int> edges,
                                      std::span<const int> brief_edges) const {
  Plan plan{{}, std::vector<int>(shape_.columns * shape_.channels)};
  int bands = 0;
  // The view's bands fill `per_column` channels of each column, from `channel` on.
  const auto add = [&](int size, int shift, std::span<const int> own, int channel, int per_column) {
    View& view = plan.views.emplace_back(View{(samples_in(kLongMs, rate_hz) - size) / 2 + shift,
                                              dsp::make_unit_window(dsp::Window::kHann, size),
                                              {},
                                              {}});
    for (std::size_t b = 0; b < own.size() / 2; ++b) {
      const int low = own[2 * b], high = own[2 * b + 1];
      if (high > size / 2) continue;
      if (b == 0 || low != own[2 * b - 2] || high != own[2 * b - 1]) {
        view.edges.insert(view.edges.end(), {low, high});
        // At a lower rate, the same power lies in fewer bins.
        view.gains.push_back(float{dsp::kWideRateHz} / rate_hz / (high - low) / floor_);
        ++bands;
      }
      plan.order[b / per_column * shape_.channels + channel + b % per_column] = bands;
    }
  };
  add(samples_in(kLongMs, rate_hz), 0, edges, 0, brief_edges.empty() ? 1 : 2);
  if (!brief_edges.empty()) {
    const int quarter_hop = samples_in(kStepMs, rate_hz) / frames_per_step_ / 4;
    add(samples_in(kBriefMs, rate_hz), -quarter_hop, brief_edges, 2, 1);
    add(samples_in(kBriefMs, rate_hz), quarter_hop, brief_edges, 3, 1);
  }
  return plan;
}

net::FeatureMap<simd::Fixed> LogSpectra::operator()(const float* signal, int rate_hz, int steps,
                                                    net::Border border) const {
  const Plan& plan = dsp::for_rate(rate_hz, narrow_, wide_);
  simd::SpectrumView views[kMostViews];
  std::ranges::transform(plan.views, views, [](const View& v) {
    return simd::SpectrumView{v.start,         int(v.window.size()), int(v.gains.size()),
                              v.window.data(), v.edges.data(),       v.gains.data()};
  });
  const int frame = samples_in(kLongMs, rate_hz), step = samples_in(kStepMs, rate_hz);
  const int hop = step / frames_per_step_, outputs = plan.order.size();
  net::FeatureMap<simd::Fixed> map(steps * frames_per_step_, shape_, border);
  const auto room = room_for((2 * frame + outputs / 2 + outputs + 1) * simd::kMaxLanes);
  simd::kernels().log_spectra(
      {signal, (steps + 2) * step, step + (hop - frame) / 2, hop, map.rows()},
      {views, plan.order.data(), int(plan.views.size()), frame, outputs}, room.get(), map.row(0),
      map.stride());
  return map;
}

}  // namespace voxgauge::steps
