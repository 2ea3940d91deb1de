// Shared by the binding files, each of which is named after the core folder that it exposes.
#pragma once

#include <pybind11/numpy.h>
#include <pybind11/pybind11.h>
#include <pybind11/stl.h>

#include <span>

namespace voxgauge::python {

namespace py = pybind11;

template <class T>
using Array = py::array_t<T, py::array::c_style | py::array::forcecast>;

template <class T>
std::span<const T> view(const Array<T>& array) {
  if (array.ndim() != 1) throw py::value_error("expected an array of one dimension");
  return {array.data(), std::size_t(array.size())};
}

inline std::span<const std::byte> view(std::string_view bytes) {
  return std::as_bytes(std::span(bytes));
}

// Hands `owner` to NumPy, as the base of an array over memory that it holds.
template <class Owner>
py::array_t<float> adopt(std::unique_ptr<Owner> owner, const float* data,
                         std::vector<py::ssize_t> shape) {
  const py::capsule base(owner.get(), [](void* p) { delete static_cast<Owner*>(p); });
  owner.release();
  return py::array_t<float>(std::move(shape), data, base);
}

template <class Work>
auto without_gil(Work work) {
  const py::gil_scoped_release released;
  return work();
}

void bind_dsp(py::module_& module);
void bind_net(py::module_& module);
void bind_scoring(py::module_& module);

}  // namespace voxgauge::python
