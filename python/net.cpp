#include "bindings.h"
#include "net/front_end.h"

namespace voxgauge::python {
namespace {

using namespace py::literals;
using net::FeatureMap;
using net::FrontEnd;

template <auto kFeatures>
py::array_t<float> features(const FrontEnd& front_end, const Array<float>& window) {
  auto map = std::make_unique<FeatureMap>();
  without_gil([&, x = view(window)] { (front_end.*kFeatures)(x, *map, {}); });
  const FeatureMap& m = *map;
  return adopt(std::move(map), m.row(0), {m.rows(), m.shape().columns, m.shape().channels});
}

}  // namespace

void bind_net(py::module_& module) {
  py::class_<FrontEnd>(module, "FrontEnd")
      .def(py::init<std::vector<int>, std::vector<int>, float>(), "window_lengths"_a,
           "band_edges"_a, "floor"_a)
      .def("spectra", features<&FrontEnd::spectra>, "window"_a)
      .def("excitation", features<&FrontEnd::excitation>, "window"_a);
}

}  // namespace voxgauge::python
