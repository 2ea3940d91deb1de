#include "anique/anique_model.h"
#include "anique/articulation.h"
#include "anique/non_speech.h"
#include "bindings.h"

namespace voxgauge::python {
namespace {

using namespace py::literals;
using namespace anique;
using dsp::ModulationSpectrum;

// All that the three modules look at, for a signal at 8 kHz.
struct Analysis {
  explicit Analysis(std::span<const float> signal)
      : heard(as_heard(Normalised(signal, dsp::kTelephoneRateHz).samples)),
        articulation(heard),
        track(heard),
        stops(heard, track, -1),
        starts(heard, track, 1) {}

  Scratch<float> heard;
  Articulation articulation;
  PowerTrack track;
  Transitions stops, starts;
};

py::array_t<float> rows(std::span<const float> values, py::ssize_t width) {
  return py::array_t<float>({std::ssize(values) / width, width}, values.data());
}

py::array_t<float> modulation_spectrum(const Array<float>& signal) {
  auto frames = without_gil([x = view(signal)] { return filterbank()(x); });
  const py::ssize_t count = frames.size();
  return adopt(std::move(frames),
               {count, ModulationSpectrum::kFilters + 1, simd::ModulationBank::kPaddedBands});
}

auto detect_mutes(const Model& model, const Array<float>& signal) {
  const auto* anique = dynamic_cast<const AniqueModel*>(&model);
  if (!anique) throw py::value_error("expected an anique model");
  return without_gil([&, x = view(signal)] {
    const Scratch<float> heard = as_heard(Normalised(x, dsp::kTelephoneRateHz).samples);
    std::vector<std::pair<double, double>> times;
    for (const auto [start_s, end_s] : anique->mute_detector().detect(heard, PowerTrack(heard)))
      times.emplace_back(start_s, end_s);
    return times;
  });
}

}  // namespace

void bind_anique(py::module_& module) {
  module.attr("ANIQUE_BANDS_HZ") = filterbank().bands_hz();
  module.attr("ANIQUE_FILTERS_HZ") = filterbank().filters_hz();
  module.def("modulation_spectrum", modulation_spectrum, "signal"_a);
  module.def("detect_mutes", detect_mutes, "model"_a, "signal"_a);

  py::class_<Transitions>(module, "Transitions")
      .def_property_readonly("times_s",
                             [](const Transitions& t) {
                               std::vector<double> times;
                               for (const int step : t.steps)
                                 times.push_back(step * PowerTrack::kHopS);
                               return times;
                             })
      .def_property_readonly(
          "features", [](const Transitions& t) { return rows(t.features, kTransitionFeatures); });

  py::class_<Analysis>(module, "AniqueAnalysis")
      .def(py::init([](const Array<float>& signal) {
             return without_gil([x = view(signal)] { return Analysis(x); });
           }),
           "signal"_a)
      .def_property_readonly(
          "features",
          [](const Analysis& a) { return rows(a.articulation.features, kFrameFeatures); })
      .def_property_readonly(
          "weights",
          [](const Analysis& a) { return rows(a.articulation.weights, 1).attr("ravel")(); })
      .def_property_readonly("burst_power", [](const Analysis& a) { return burst_power(a.track); })
      .def_readonly("stops", &Analysis::stops)
      .def_readonly("starts", &Analysis::starts);
}

}  // namespace voxgauge::python
