// What training needs of the networks: their inputs, and the core's own outputs to check against.
#include "bindings.h"
#include "dsp/resampler.h"
#include "model/model.h"
#include "neural/excitation.h"
#include "steps/step_analyser.h"

namespace voxgauge::python {
namespace {

using namespace py::literals;

constexpr int kBatch = StepAnalyser::kMaxSteps;

int analysis_rate_for(int rate_hz) {
  dsp::check_rate(rate_hz);
  return rate_hz == dsp::kTelephoneRateHz ? rate_hz : dsp::kWideRateHz;
}

// The signal itself, or a resampled copy in `room`.
std::span<const float> at_analysis_rate(std::span<const float> signal, int rate_hz,
                                        Scratch<float>& room) {
  if (rate_hz == analysis_rate_for(rate_hz)) return signal;
  return room = (*dsp::ResamplingFilter::shared(rate_hz, dsp::kWideRateHz))(signal);
}

// Gives `hear` a signal in pieces, as far as a batch of steps will need it.
class Feeder {
 public:
  Feeder(std::span<const float> signal, int rate_hz) : signal_(signal), rate_hz_(rate_hz) {}

  std::span<const float> up_to_step(std::int64_t step) {
    const std::size_t start = fed_;
    fed_ = std::min<std::size_t>(signal_.size(), (step + kBatch) * kStepMs * rate_hz_ / 1000);
    return signal_.subspan(start, fed_ - start);
  }
  bool is_spent() const { return fed_ == signal_.size(); }

 private:
  std::span<const float> signal_;
  std::int64_t rate_hz_;
  std::size_t fed_ = 0;
};

// Calls `work(first step, levelled audio, leveller)` for each batch of `count` steps.
template <class Work>
void level_all(std::span<const float> signal, int rate_hz, int count, Work work, float gain = 1) {
  const py::gil_scoped_release released;
  Scratch<float> resampled;
  const auto audio = at_analysis_rate(signal, rate_hz, resampled);
  const scratch::Scope scope;
  steps::Leveller leveller(analysis_rate_for(rate_hz), gain);
  for (int first = 0; first < count; first += kBatch) {
    work(first, leveller(audio, 0, first, std::min(kBatch, count - first)), leveller);
  }
}

Array<simd::Fixed> rows_for(int rows, net::Shape shape) {
  return Array<simd::Fixed>({rows, shape.columns, shape.channels});
}

simd::Fixed* append(const net::FeatureMap<simd::Fixed>& map, simd::Fixed* out) {
  return std::copy(map.row(0), map.row(map.rows()), out);
}

// The front end of a model file, which need hold nothing else.
struct FrontEnd {
  explicit FrontEnd(const py::bytes& data, int frames_per_step)
      : spectra(ModelFile(view(data)), frames_per_step), frames_per_step(frames_per_step) {}

  Array<simd::Fixed> for_screen(const Array<float>& signal, int rate_hz, int count) const {
    auto result = rows_for(count * frames_per_step, spectra.shape());
    level_all(view(signal), rate_hz, count,
              [&, out = result.mutable_data()](int, const steps::Levelled& audio, auto&) mutable {
                out = append(spectra(audio.low_band.get(), dsp::kTelephoneRateHz, audio.steps, {}),
                             out);
              });
    return result;
  }

  py::tuple for_trunk(const Array<float>& signal, int rate_hz, int count, float gain) const {
    using neural::Features;
    if (frames_per_step != Features::kFramesPerStep)
      throw py::value_error("expected four frames a step");
    std::array maps{rows_for(count * frames_per_step, spectra.shape()),
                    rows_for(count * frames_per_step, neural::kExcitationShape),
                    rows_for(count, Features::kHighBandShape)};
    Array<bool> has_weight(count);
    bool* const marks = has_weight.mutable_data();
    std::array out{maps[0].mutable_data(), maps[1].mutable_data(), maps[2].mutable_data()};
    dsp::check_rate(rate_hz);
    steps::HighBandMeter meter(rate_hz);
    Feeder feeder(view(signal), rate_hz);
    level_all(
        view(signal), rate_hz, count,
        [&](int first, const steps::Levelled& audio, const steps::Leveller& leveller) {
          meter.push(feeder.up_to_step(first + kBatch));
          if (feeder.is_spent()) meter.finish();
          std::array<HighBand, kBatch> high_band;
          for (int t = 0; t < audio.steps; ++t) {
            high_band[t] = leveller.level(meter.at(first + t), first + t);
            marks[first + t] = !leveller.is_outside_sound(first + t);
          }
          const Features features(spectra, audio, std::span(high_band).first(audio.steps));
          out = {append(features.spectra, out[0]), append(features.excitation, out[1]),
                 append(features.high, out[2])};
        },
        gain);
    return py::make_tuple(maps[0], maps[1], maps[2], has_weight);
  }

  steps::LogSpectra spectra;
  int frames_per_step;
};

// A row for each step, with the fields of Step in order.
py::array_t<float> analyse_steps(const Array<float>& signal, int rate_hz, const Model* model,
                                 int batch) {
  if (batch < 1) throw py::value_error("expected a batch of one step or more");
  std::vector<Step> all = without_gil([&, x = view(signal)] {
    Scratch<float> resampled;
    const auto audio = at_analysis_rate(x, rate_hz, resampled);
    StepAnalyser analyser(rate_hz, analysis_rate_for(rate_hz), model ? model->trunk() : nullptr);
    Feeder feeder(x, rate_hz);
    std::vector<Step> steps;
    const scratch::Scope scope;
    do {
      analyser.hear_input(feeder.up_to_step(steps.size() + StepAnalyser::kLookaheadSteps + kBatch));
      if (feeder.is_spent()) analyser.finish(audio.size());
      std::ranges::copy(analyser.take(audio, 0, batch), std::back_inserter(steps));
    } while (!feeder.is_spent() || analyser.due(audio.size()) > 0);
    return steps;
  });
  const py::ssize_t count = all.size();
  return adopt(std::move(all), {count, sizeof(Step) / sizeof(float)});
}

}  // namespace

void bind_steps(py::module_& module) {
  module.attr("STEP_MS") = kStepMs;
  module.attr("EVIDENCE_SIZE") = Evidence().size();
  module.attr("FIXED_ONE") = simd::kFixedOne;
  py::class_<FrontEnd>(module, "FrontEnd")
      .def(py::init<const py::bytes&, int>(), "data"_a, "frames_per_step"_a)
      .def("for_screen", &FrontEnd::for_screen, "signal"_a, "rate_hz"_a, "steps"_a)
      .def("for_trunk", &FrontEnd::for_trunk, "signal"_a, "rate_hz"_a, "steps"_a, "gain"_a = 1.f);
  module.def("analyse_steps", analyse_steps, "signal"_a, "rate_hz"_a, "model"_a = nullptr,
             "batch"_a = kBatch);
}

}  // namespace voxgauge::python
