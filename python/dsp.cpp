#include "bindings.h"
#include "dsp/loudness_comparison.h"
#include "dsp/resampler.h"
#include "dsp/speech_level.h"

namespace voxgauge::python {

using namespace py::literals;

void bind_dsp(py::module_& module) {
  module.attr("MIN_RATE_HZ") = dsp::kMinRateHz;
  module.attr("MAX_RATE_HZ") = dsp::kMaxRateHz;

  module.def(
      "resample",
      [](const Array<float>& signal, int input_rate_hz, int output_rate_hz, double band_share) {
        if (!(band_share >= 0.1 && band_share <= 1))
          throw py::value_error("band_share is 0.1 to 1");
        auto output = std::make_unique<AlignedVector>();
        without_gil([&, x = view(signal)] {
          dsp::resample(x, input_rate_hz, output_rate_hz, *output, band_share);
        });
        const std::span samples(*output);
        return adopt(std::move(output), samples.data(), {std::ssize(samples)});
      },
      "signal"_a, "input_rate_hz"_a, "output_rate_hz"_a, "band_share"_a = 1.0);

  py::class_<dsp::SpeechLevel>(module, "SpeechLevel")
      .def_readonly("power", &dsp::SpeechLevel::power)
      .def_readonly("activity", &dsp::SpeechLevel::activity)
      .def_readonly("offset", &dsp::SpeechLevel::offset)
      .def_property_readonly("dbov", &dsp::SpeechLevel::dbov);
  module.def(
      "speech_level",
      [](const Array<float>& signal, int rate_hz) {
        dsp::check_rate(rate_hz);
        return without_gil([&, x = view(signal)] { return dsp::speech_level(x, rate_hz); });
      },
      "signal"_a, "rate_hz"_a);
  module.def(
      "normalise",
      [](const Array<float>& signal, int rate_hz) {
        dsp::check_rate(rate_hz);
        Array<float> output(signal.size());
        without_gil([&, x = view(signal), y = output.mutable_data()] {
          dsp::normalise(x, dsp::speech_level(x, rate_hz), y);
        });
        return output;
      },
      "signal"_a, "rate_hz"_a);

  py::class_<dsp::Disturbance>(module, "Disturbance")
      .def_readonly("pooled", &dsp::Disturbance::pooled)
      .def_property_readonly("frames", [](const py::object& self) {
        const auto& frames = self.cast<const dsp::Disturbance&>().frames;
        return py::array_t<float>(frames.size(), frames.data(), self);
      });
  py::class_<dsp::Comparison>(module, "Comparison")
      .def_readonly("symmetric", &dsp::Comparison::symmetric)
      .def_readonly("asymmetric", &dsp::Comparison::asymmetric);
  module.def(
      "compare_loudness",
      [](const Array<float>& reference, const Array<float>& degraded, int rate_hz,
         const std::optional<Array<std::int32_t>>& lags) {
        const auto shifts = lags ? view(*lags) : std::span<const std::int32_t>();
        return without_gil([&, x = view(reference), y = view(degraded)] {
          return dsp::compare_loudness(x, y, rate_hz, shifts);
        });
      },
      "reference"_a, "degraded"_a, "rate_hz"_a, "lags"_a = py::none());
}

}  // namespace voxgauge::python
