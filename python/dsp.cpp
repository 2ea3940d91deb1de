#include "bindings.h"
#include "dsp/linear_prediction.h"
#include "dsp/loudness_comparison.h"
#include "dsp/resampler.h"
#include "dsp/speech_level.h"
#include "dsp/srmr.h"
#include "dsp/window.h"

namespace voxgauge::python {

using namespace py::literals;

namespace {

// The error filter and the tube areas of each row, under a Hamming window.
auto linear_prediction(const Array<float>& frames, int order) {
  if (frames.ndim() != 2 || order < 1 || order > dsp::kMaxOrder)
    throw py::value_error("expected rows, and an order in range");
  const py::ssize_t count = frames.shape(0), length = frames.shape(1);
  Array<double> filters({count, py::ssize_t(order + 1)}), areas({count, py::ssize_t(order)});
  without_gil([&, x = frames.data(), a = filters.mutable_data(), s = areas.mutable_data()] {
    const std::vector<float> window = dsp::make_window(dsp::Window::kHamming, length);
    std::vector<float> frame(length);
    std::vector<double> reflection(order);
    for (py::ssize_t t = 0; t < count; ++t) {
      std::transform(window.begin(), window.end(), x + t * length, frame.begin(),
                     std::multiplies{});
      dsp::frame_reflection_coefficients(frame, reflection);
      dsp::error_filter(reflection, std::span(a + t * (order + 1), order + 1));
      dsp::tube_areas(reflection, std::span(s + t * order, order));
    }
  });
  return std::pair(filters, areas);
}

}  // namespace

void bind_dsp(py::module_& module) {
  module.attr("MIN_RATE_HZ") = dsp::kMinRateHz;
  module.attr("MAX_RATE_HZ") = dsp::kMaxRateHz;

  module.def(
      "resample",
      [](const Array<float>& signal, int input_rate_hz, int output_rate_hz, double band_share) {
        if (!(band_share >= 0.1 && band_share <= 1))
          throw py::value_error("band_share is 0.1 to 1");
        Scratch<float> output = without_gil([&, x = view(signal)] {
          dsp::check_rate(input_rate_hz);
          if (input_rate_hz == output_rate_hz && band_share == 1)
            return Scratch<float>(x.begin(), x.end());
          return (*dsp::ResamplingFilter::shared(input_rate_hz, output_rate_hz, band_share))(x);
        });
        const py::ssize_t size = output.size();
        return adopt(std::move(output), {size});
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
        return adopt(without_gil([&, x = view(signal)] { return Normalised(x, rate_hz).samples; }),
                     {signal.size()});
      },
      "signal"_a, "rate_hz"_a);

  module.def(
      "srmr",
      [](const Array<float>& signal, int rate_hz, bool normalised) {
        return without_gil([&, x = view(signal)] { return dsp::srmr(x, rate_hz, normalised); });
      },
      "signal"_a, "rate_hz"_a, "normalised"_a);

  module.attr("MAX_ORDER") = dsp::kMaxOrder;
  module.def("linear_prediction", linear_prediction, "frames"_a, "order"_a);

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
