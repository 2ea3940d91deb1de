#include "augmented/features.h"
#include "augmented/predistortion.h"
#include "bindings.h"

namespace voxgauge::python {

using namespace py::literals;
using namespace augmented;

void bind_augmented(py::module_& module) {
  module.def("feature_names", feature_names);

  module.def(
      "extract_features",
      [](const p563::Analyser& analyser, const Array<float>& signal) {
        const Features features = without_gil([&, x = view(signal)] {
          const Normalised window(x, p563::kRateHz);
          return extract_features(analyser, window.samples, window.level);
        });
        return features.speech_s > 0
                   ? std::optional(Array<float>(kFeatureCount, features.values.data()))
                   : std::nullopt;
      },
      "analyser"_a, "signal"_a);

  module.def(
      "predistort",
      [](const py::bytes& model, const Array<float>& rows) {
        if (rows.ndim() != 2) throw py::value_error("expected rows of features");
        const py::ssize_t count = rows.shape(0), width = rows.shape(1);
        const Predistortion predistortion(ModelFile(view(model)), width);
        Array<float> outputs({count, py::ssize_t(predistortion.outputs())});
        without_gil([&, x = rows.data(), y = outputs.mutable_data()] {
          for (py::ssize_t i = 0; i < count; ++i)
            predistortion.apply(x + i * width, y + i * predistortion.outputs());
        });
        return outputs;
      },
      "model"_a, "rows"_a);
}

}  // namespace voxgauge::python
