#include "base/error.h"
#include "bindings.h"
#include "simd/dispatch.h"

namespace voxgauge::python {
namespace {

void translate(std::exception_ptr thrown) {
  try {
    if (thrown) std::rethrow_exception(thrown);
  } catch (const Error& error) {
    const char* name = error.kind() == Error::Kind::kAudio   ? "AudioError"
                       : error.kind() == Error::Kind::kModel ? "ModelError"
                                                             : "UsageError";
    py::set_error(py::module_::import("voxgauge.errors").attr(name), error.what());
  }
}

}  // namespace

PYBIND11_MODULE(_core, module) {
  py::register_local_exception_translator(translate);
  module.def("instruction_sets", simd::instruction_sets);
  module.def("instruction_set", [] { return simd::kernels().name; });
  bind_dsp(module);
  bind_window_network(module);
  bind_scoring(module);
  bind_steps(module);
  bind_p563(module);
  bind_anique(module);
  bind_augmented(module);
  bind_hmm(module);
  bind_hosted_model(module);
  bind_rtp(module);
  bind_speech_windows(module);
}

}  // namespace voxgauge::python
