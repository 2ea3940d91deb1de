"""The inversion in plain PyTorch, which the exported graph is checked and timed against."""

from typing import Any

import onnx
import torch

from voxgauge.gan.spectrogram import Floats
from voxgauge.training.gan.export import BETAS, EPSILON, LEARNING_RATE
from voxgauge.training.gan.networks import Generator


def generator_in(graph: bytes) -> Generator:
    """The generator that `export_inversion` wrote, with its weights as they were rounded."""
    model = onnx.load_from_string(graph)
    stored = {t.name: torch.tensor(onnx.numpy_helper.to_array(t)) for t in model.graph.initializer}
    activations: list[Any] = model.metadata_props[0].value.split()
    widths = [len(stored["weights0"]), *(len(stored[f"bias{i}"]) for i in range(len(activations)))]
    generator = Generator(widths, activations)
    for i, layer in enumerate(generator.layers):
        layer.load_state_dict({"weight": stored[f"weights{i}"].T, "bias": stored[f"bias{i}"]})
    return generator.requires_grad_(False)


def invert(generator: Generator, images: Floats, start: Floats, steps: int) -> Floats:
    targets = torch.from_numpy(images)
    latents = torch.tensor(start).repeat(len(images), 1).requires_grad_()
    optimiser = torch.optim.Adam([latents], LEARNING_RATE, BETAS, EPSILON, fused=True)
    for _ in range(steps):
        optimiser.zero_grad()
        error = torch.nn.functional.mse_loss(generator(latents), targets, reduction="sum")
        torch.autograd.backward(error / 2)
        optimiser.step()
    return latents.detach().numpy()
