// Shared by the binding files, each of which is named after the core folder that it exposes.
#pragma once

#include <pybind11/numpy.h>
#include <pybind11/pybind11.h>
#include <pybind11/stl.h>

#include <span>

#include "dsp/speech_level.h"
#include "dsp/voice_activity.h"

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

// Hands `owner` to NumPy, as the base of an array over memory that it holds. Scratch can go too:
// Python never runs inside a scratch::Scope.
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

// Hands a vector to NumPy as floats of the given shape.
template <class Vector>
py::array_t<float> adopt(Vector vector, std::vector<py::ssize_t> shape) {
  auto owner = std::make_unique<Vector>(std::move(vector));
  const auto* data = reinterpret_cast<const float*>(owner->data());
  return adopt(std::move(owner), data, std::move(shape));
}

// A signal as the methods take it: at an active power of one.
struct Normalised {
  Normalised(std::span<const float> signal, int rate_hz)
      : level(dsp::speech_level(signal, rate_hz)), samples(signal.size()) {
    dsp::normalise(signal, level, samples.data());
  }

  dsp::SpeechLevel level;
  std::vector<float> samples;
};

// A mark for each of `size` samples, true in speech.
inline Array<bool> speech_marks(const dsp::VoiceActivity& activity, std::size_t size) {
  Array<bool> marks(size);
  bool* const first = marks.mutable_data();
  for (std::size_t n = 0; n < size; ++n) first[n] = activity.at_sample(n);
  return marks;
}

void bind_anique(py::module_& module);
void bind_augmented(py::module_& module);
void bind_dsp(py::module_& module);
void bind_hmm(py::module_& module);
void bind_hosted_model(py::module_& module);
void bind_steps(py::module_& module);
void bind_window_network(py::module_& module);
void bind_p563(py::module_& module);
void bind_rtp(py::module_& module);
void bind_scoring(py::module_& module);
void bind_speech_windows(py::module_& module);

}  // namespace voxgauge::python
