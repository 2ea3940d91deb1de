#include "bindings.h"
#include "hmm/bark_features.h"
#include "hmm/markov_model.h"

namespace voxgauge::python {
namespace {

using namespace py::literals;
using namespace hmm;

Tensor to_tensor(const Array<float>& array) {
  return {{array.shape(), array.shape() + array.ndim()},
          {array.data(), array.data() + array.size()}};
}

// Frames, and whether the model takes them with full covariance.
struct Frames {
  Frames(const MarkovModel& model, const Array<float>& array) : values(array.data(), array.size()) {
    dimensions = array.ndim() == 2 ? array.shape(1) : 0;
    full = model.terms() != term_count(dimensions, false);
    if (model.terms() != term_count(dimensions, full))
      throw py::value_error("the frames do not fit the model");
  }
  Scratch<float> terms() const { return terms_of(values, dimensions, full); }

  std::span<const float> values;
  int dimensions;
  bool full;
};

py::tuple expect(const MarkovModel& model, const std::vector<Array<float>>& arrays) {
  std::vector<Frames> sequences;
  for (const auto& array : arrays) sequences.emplace_back(model, array);
  Statistics s;
  without_gil([&] {
    model.accumulate({}, s);
    for (const Frames& frames : sequences) model.accumulate(frames.terms(), s);
  });
  const py::ssize_t states = model.states(), components = model.components(),
                    rows = model.terms() + 1;
  return py::make_tuple(s.log_likelihood, Array<double>(states, s.starts.data()),
                        Array<double>({states, states}, s.transitions.data()),
                        Array<double>({rows, components, states}, s.moments.data()));
}

}  // namespace

void bind_hmm(py::module_& module) {
  module.def(
      "bark_features",
      [](const Array<float>& signal, bool logarithmic, bool remove_mean, int differences) {
        if (differences < 0 || differences > BarkFeatures::kMaxDifferences)
          throw py::value_error("too many differences");
        const BarkFeatures features{logarithmic, remove_mean, differences};
        auto values =
            without_gil([&, x = view(signal)] { return features(Normalised(x, 8000).samples); });
        const py::ssize_t frames = values.size() / features.dimensions();
        return adopt(std::move(values), {frames, features.dimensions()});
      },
      "signal"_a, "logarithmic"_a, "remove_mean"_a, "differences"_a);

  py::class_<MarkovModel>(module, "MarkovModel")
      .def(py::init([](const Array<float>& starts, const Array<float>& transitions,
                       const Array<float>& emissions) {
             return MarkovModel(to_tensor(starts), to_tensor(transitions), to_tensor(emissions));
           }),
           "starts"_a, "transitions"_a, "emissions"_a)
      .def(
          "log_likelihood",
          [](const MarkovModel& model, const Array<float>& array) {
            return without_gil([&, frames = Frames(model, array)] {
              return model.log_likelihood(frames.terms());
            });
          },
          "frames"_a)
      .def("expect", expect, "sequences"_a);
}

}  // namespace voxgauge::python
