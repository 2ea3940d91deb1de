"""Runs a generator and its inversion in ONNX Runtime. training/gan/export.py makes the graph."""

from typing import Any

import numpy as np

from voxgauge.errors import DependencyError, ModelError
from voxgauge.gan.spectrogram import Floats
from voxgauge.models.devices import Device
from voxgauge.models.onnx_runtime import load_onnxruntime

# A provider's name and options, and the blocks in a batch. A core's cache holds a small batch.
# TF32 would round the GPU's products to ten bits.
_PROVIDERS: dict[Device, tuple[str, dict[str, str], int]] = {
    "cpu": ("CPUExecutionProvider", {}, 128),
    "cuda": ("CUDAExecutionProvider", {"use_tf32": "0"}, 4096),
}


def _open(graph: bytes, device: Device) -> Any:
    try:
        onnxruntime = load_onnxruntime()
    except ImportError as error:
        raise DependencyError(f"the gan method needs onnxruntime: {error}") from error

    provider, provider_options, _ = _PROVIDERS[device]
    if provider not in (available := onnxruntime.get_available_providers()):
        raise DependencyError(
            f"the device is {device!r}, but ONNX Runtime has only {', '.join(available)}; "
            "install onnxruntime-gpu in place of onnxruntime"
        )
    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads = options.inter_op_num_threads = 1
    options.log_severity_level = 3  # Errors only.
    try:
        session = onnxruntime.InferenceSession(
            graph, options, [(provider, provider_options)], enable_fallback=False
        )
    except Exception as error:  # ONNX Runtime's exceptions share no other base.
        if device != "cpu":
            _open(graph, "cpu")  # Blames the graph if that is at fault.
            raise DependencyError(f"{provider} did not start: {error}") from error
        raise ModelError(f"the model file holds a graph that cannot be loaded: {error}") from error
    # A provider whose libraries are missing is dropped with no more than a warning.
    if provider not in session.get_providers():
        raise DependencyError(f"{provider} did not start; check the GPU's driver, CUDA and cuDNN")
    return session


class Inverter:
    """Finds the latents from which a generator would make given images. Threads can share it."""

    def __init__(self, graph: bytes, start: Floats, steps: int, device: Device = "cpu") -> None:
        """Every image's search begins at `start`, and takes `steps` steps of Adam."""
        self.start, self.steps = start, steps
        self._session, self._batch = _open(graph, device), _PROVIDERS[device][2]
        shapes = {port.name: port.shape[1:] for port in self._session.get_inputs()}
        if shapes.get("start") != list(start.shape) or len(shapes.get("images", ())) != 1:
            raise ModelError("the model file holds a graph that is not its generator's inversion")
        self.pixels: int = shapes["images"][0]

    def _run(self, output: str, images: Floats, start: Floats, steps: int) -> Floats:
        feed = {"images": images, "start": start, "steps": np.array(steps, np.int64)}
        try:
            return np.asarray(self._session.run([output], feed)[0])
        except Exception as error:
            raise ModelError(f"the model's graph failed: {error}") from error

    def invert(self, images: Floats) -> Floats:
        """From shape (images, pixels) to (images, latents)."""
        latents = np.tile(self.start, (len(images), 1))
        for first in range(0, len(images), self._batch):
            batch = slice(first, first + self._batch)
            latents[batch] = self._run("latents", images[batch], latents[batch], self.steps)
        if not np.isfinite(latents).all():
            raise ModelError("the model's weights overflow")
        return latents

    def generate(self, latents: Floats) -> Floats:
        """From shape (images, latents) to (images, pixels)."""
        return self._run("generated", np.zeros((len(latents), self.pixels), np.float32), latents, 0)
