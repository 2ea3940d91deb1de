// Parameters 1 and 10 to 17: whether a human vocal tract could have made each glottal cycle, and
// could have moved so from one to the next.
#include <numeric>

#include "base/lasting.h"
#include "dsp/linear_prediction.h"
#include "dsp/spectrogram.h"
#include "dsp/statistics.h"
#include "p563/stages.h"
#include "simd/dispatch.h"

namespace voxgauge::p563 {
namespace {

constexpr int kTubes = 8;
constexpr int kShortestCycle = 20, kLongestCycle = 128;
constexpr int kSlot = 2 * kLongestCycle;
constexpr int kReach = 32;  // Samples either way that the cross-correlation searches.
constexpr double kSteadyCavity = 0.25;

struct Cycle {
  int length;
  bool follows;  // Whether it starts where the one before ends.
  std::array<double, kTubes> areas;

  double rear() const { return areas[0] + areas[1] + areas[2]; }
  double middle() const { return areas[3] + areas[4] + areas[5]; }
  int widest() const { return std::ranges::max_element(areas) - areas.begin(); }
};

// Each cycle's frame runs from half a period before one mark to half a period after the next. It is
// windowed and centred in a slot of its own, with an empty slot before and after them all.
struct Cycles {
  Scratch<Cycle> list;
  Scratch<float> slots;

  const float* centre(std::size_t i) const { return &slots[(i + 1) * kSlot + kSlot / 2]; }

  Cycles(std::span<const float> signal, std::span<const Pitch::Mark> marks) {
    static const auto& kWindows = lasting([] {
      std::array<std::vector<float>, kLongestCycle + 1> windows;
      for (int n = 0; n <= kLongestCycle; ++n)
        windows[n] = dsp::make_window(dsp::Window::kHamming, 2 * n);
      return windows;
    }());
    slots.reserve((marks.size() + 2) * kSlot);
    slots.resize(kSlot);
    for (std::size_t i = 1, last_used = 0; i < marks.size(); ++i) {
      const int length = marks[i].at - marks[i - 1].at, start = marks[i - 1].at - length / 2;
      if (length < kShortestCycle || length > std::min(kLongestCycle, marks[i].period * 3 / 2) ||
          start < 0 || start + 2 * length > std::ssize(signal)) {
        continue;
      }
      slots.resize(slots.size() + kSlot);
      const std::span frame(&slots[slots.size() - kSlot / 2 - length], 2 * length);
      std::ranges::transform(kWindows[length], signal.subspan(start), frame.begin(),
                             std::multiplies{});
      std::array<double, kTubes> reflection, areas;
      dsp::frame_reflection_coefficients(frame, reflection);
      dsp::tube_areas(reflection, areas);
      list.push_back({length, !list.empty() && last_used == i - 1, areas});
      last_used = i;
    }
    slots.resize(slots.size() + kSlot);
  }
};

void measure_tubes(std::span<const Cycle> cycles, Parameters& p) {
  dsp::Mean lips, rear, peak_moves;
  int runs = 0, steady_cycles = 0;
  bool was_steady = false;
  for (std::size_t i = 0; i < cycles.size(); ++i) {
    const Cycle& cycle = cycles[i];
    p[kVTPMaxTubeSection] = std::max<float>(p[kVTPMaxTubeSection], cycle.areas.front());
    lips.add(cycle.areas.back());
    rear.add(cycle.rear());
    bool steady = false;
    if (cycle.follows) {
      const Cycle& last = cycles[i - 1];
      peak_moves.add(std::abs(cycle.widest() - last.widest()));
      steady =
          std::abs(cycle.rear() - cycle.middle() - last.rear() + last.middle()) <= kSteadyCavity;
    }
    runs += steady && !was_steady, steady_cycles += steady, was_steady = steady;
  }
  p[kFinalVtpAverage] = *lips;
  p[kArtAverage] = *rear;
  p[kConsistentArtTracker] =
      runs ? double(steady_cycles) / runs * steady_cycles / cycles.size() : 0;
  p[kVTPPeakTracker] = *peak_moves;
}

void compare_neighbours(const Cycles& cycles, Parameters& p) {
  constexpr int kBins = kSlot / 2 - 1;
  static const auto& kSpectra =
      lasting(dsp::Spectrogram({kSlot,
                                kSlot,
                                {kSlot},
                                dsp::Spectrogram::single_bins(1, 1 + kBins),
                                0,
                                dsp::Window::kRectangular}));
  const simd::Kernels& kernels = simd::kernels();
  const Scratch<float> powers = kSpectra(cycles.slots);

  dsp::Mean peakedness, offset;
  for (std::size_t i = 1; i < cycles.list.size(); ++i) {
    if (!cycles.list[i].follows) continue;
    std::array<float, kBins> cross;
    for (int bin = 0; bin < kBins; ++bin)
      cross[bin] = powers[i * kBins + bin] * powers[(i + 1) * kBins + bin] + 1e-6f;
    kernels.raise(cross.data(), kBins, 0.5f);
    const simd::Moments moments = kernels.moments(cross.data(), kBins);
    peakedness.add(moments.peak * kBins / moments.sum);

    const int half = cycles.list[i].length;
    std::array<float, 2 * kReach> correlation;
    kernels.slide(cycles.centre(i - 1) - half - kReach, cycles.centre(i) - half, 2 * half,
                  correlation.size(), correlation.data());
    offset.add(std::abs(kernels.argmax(correlation.data(), correlation.size()) - kReach));
  }
  p[kPitchCrossPower] = *peakedness;
  p[kPitchCrossCorrelOffset] = *offset;
}

}  // namespace

void measure_vocal_tract(const Signals& signals, const Pitch& pitch, Parameters& p) {
  dsp::Mean period, voiced;
  for (std::size_t t = 0; t < pitch.periods.size(); ++t) {
    if (pitch.periods[t]) period.add(pitch.periods[t]);
    if (signals.voice.at_sample(t * Pitch::kHop + Pitch::kHop / 2))
      voiced.add(pitch.periods[t] > 0);
  }
  p[kPitchAverage] = *period;
  p[kVtpVadOverlap] = *voiced;

  const Cycles cycles(signals.normal, pitch.marks);
  measure_tubes(cycles.list, p);
  compare_neighbours(cycles, p);
}

}  // namespace voxgauge::p563
