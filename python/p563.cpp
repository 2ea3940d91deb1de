#include "bindings.h"
#include "p563/analyser.h"

namespace voxgauge::python {

using namespace py::literals;
using namespace p563;

void bind_p563(py::module_& module) {
  module.attr("P563_PARAMETERS") = kParameterNames;
  module.attr("P563_CLASSES") = kClassNames;

  module.def(
      "line_spectra",
      [](const Array<float>& signal) {
        auto spectra = without_gil([x = view(signal)] {
          return line_spectra(error_filters(Signals(Normalised(x, kRateHz).samples).normal));
        });
        const py::ssize_t frames = spectra.size();
        return adopt(std::move(spectra), {frames, kOrder});
      },
      "signal"_a);

  py::class_<Analysis>(module, "P563Analysis")
      .def_readonly("speech_s", &Analysis::speech_s)
      .def_readonly("parameters", &Analysis::parameters)
      .def_readonly("voice_quality_terms", &Analysis::voice_quality_terms)
      .def_property_readonly("distortion_class",
                             [](const Analysis& a) { return int(a.distortion_class); });

  py::class_<Analyser>(module, "P563Analyser")
      .def(py::init([](const py::bytes& data) { return Analyser(ModelFile(view(data))); }),
           "data"_a)
      .def(
          "analyse",
          [](const Analyser& analyser, const Array<float>& signal) {
            return without_gil([&, x = view(signal)] {
              const Normalised window(x, kRateHz);
              return analyser.analyse(window.samples, window.level);
            });
          },
          "signal"_a);
}

}  // namespace voxgauge::python
