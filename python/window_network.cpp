// The front end of `neural` models that rate windows, for fine-tuning them.
#include "neural/window_network.h"

#include "bindings.h"
#include "neural/excitation.h"

namespace voxgauge::python {
namespace {

using namespace py::literals;
using namespace net;
using namespace neural;

// `make` turns normalised audio into a map.
template <class Make>
py::array_t<float> features(const Array<float>& window, int rate_hz, Make make) {
  if (rate_hz != dsp::kTelephoneRateHz && rate_hz != dsp::kWideRateHz)
    throw py::value_error("expected a rate of 8000 or 16000 Hz");
  auto map = without_gil([&, x = view(window)] {
    return std::make_unique<FeatureMap<>>(make(dsp::Audio{x, rate_hz}));
  });
  const FeatureMap<>& m = *map;
  return adopt(std::move(map), m.row(0), {m.rows(), m.shape().columns, m.shape().channels});
}

}  // namespace

void bind_window_network(py::module_& module) {
  module.attr("NETWORK_HOP") = WindowNetwork::kHop;

  py::class_<Spectra>(module, "Spectra")
      .def(py::init<int, std::vector<int>, std::vector<int>, float>(), "hop"_a, "window_lengths"_a,
           "band_edges"_a, "floor"_a)
      .def(
          "__call__",
          [](const Spectra& spectra, const Array<float>& window, int rate_hz) {
            return features(window, rate_hz, [&](dsp::Audio audio) { return spectra(audio, {}); });
          },
          "window"_a, "rate_hz"_a);
  module.def(
      "excitation",
      [](const Array<float>& window, int rate_hz, float floor) {
        return features(window, rate_hz,
                        [&](dsp::Audio audio) { return excitation(audio, floor, {}); });
      },
      "window"_a, "rate_hz"_a, "floor"_a);
}

}  // namespace voxgauge::python
