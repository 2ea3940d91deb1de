"""Convolutional layers in PyTorch. Their twin for inference is csrc/net/layer.cpp."""

import math
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from typing import Any

import torch
from torch import Tensor, nn
from torch.nn import functional

CHANNEL_MULTIPLE = 16  # The core's kernels work on whole vectors of channels.


@dataclass(frozen=True)
class Geometry:
    """Pairs are (time, frequency). Time is always padded so that only the stride shortens it."""

    taps: tuple[int, int] = (1, 1)
    stride: tuple[int, int] = (1, 1)
    dilation: int = 1
    frequency_padding: int = 0
    relu: bool = True
    residual: bool = False

    @property
    def padding(self) -> tuple[int, int]:
        return self.taps[0] // 2 * self.dilation, self.frequency_padding


class Layer(nn.Module):
    """A convolution over (batch, channel, frequency, time). PyTorch is faster with time last."""

    def __init__(self, inputs: int, outputs: int, geometry: Geometry, gain: float = 1) -> None:
        super().__init__()
        self.geometry = geometry
        fan_in = inputs * math.prod(geometry.taps)
        # A matrix, as Muon wants it, in the order of a channels-last kernel.
        self.weight = nn.Parameter(torch.randn(outputs, fan_in) * gain * math.sqrt(2 / fan_in))
        self.bias = nn.Parameter(torch.zeros(outputs))

    def kernel(self) -> Tensor:
        """Shape (outputs, frequency, time, inputs)."""
        return self.weight.view(len(self.weight), *self.geometry.taps[::-1], -1)

    def convolve(self, x: Tensor, padding: tuple[int, int]) -> Tensor:
        g = self.geometry
        kernel = self.kernel().permute(0, 3, 1, 2)
        y = functional.conv2d(x, kernel, self.bias, g.stride[::-1], padding[::-1], (1, g.dilation))
        return y.relu_() if g.relu else y

    def forward(self, x: Tensor) -> Tensor:
        y = self.convolve(x, self.geometry.padding)
        return x + y if self.geometry.residual else y

    def parameters_for_core(self) -> tuple[Tensor, Tensor]:
        return self.kernel(), self.bias

    def load_from_core(self, kernel: Tensor, bias: Tensor) -> None:
        self.weight.data, self.bias.data = kernel.flatten(1), bias


class InputLayer(Layer):
    """Takes (batch, time, frequency, channel) and standardises it. Padding comes first, so that the
    standardisation can be folded into the weights that the core gets."""

    mean: Tensor
    deviation: Tensor

    def __init__(self, inputs: int, outputs: int, geometry: Geometry) -> None:
        super().__init__(inputs, outputs, geometry)
        self.register_buffer("mean", torch.zeros(inputs))
        self.register_buffer("deviation", torch.ones(inputs))

    def standardise_like(self, x: Tensor) -> None:
        self.deviation, self.mean = torch.std_mean(x.flatten(0, -2), dim=0)
        self.deviation += 1e-3

    def forward(self, x: Tensor) -> Tensor:
        time, frequency = self.geometry.padding
        x = functional.pad(x, (0, 0, frequency, frequency, time, time))
        # Spelling the statistics out along frequency gives the arithmetic long rows to work on.
        mean, deviation = (s.expand(x.shape[2:]).contiguous() for s in (self.mean, self.deviation))
        x = x.sub_(mean).div_(deviation).permute(0, 3, 2, 1)
        return self.convolve(x.contiguous(memory_format=torch.channels_last), (0, 0))

    def parameters_for_core(self) -> tuple[Tensor, Tensor]:
        kernel = self.kernel() / self.deviation
        return kernel, self.bias - (kernel * self.mean).sum(dim=(1, 2, 3))

    def load_from_core(self, kernel: Tensor, bias: Tensor) -> None:
        bias = bias + (kernel * self.mean).sum(dim=(1, 2, 3))
        super().load_from_core(kernel * self.deviation, bias)


class Stacks(nn.Module):
    """A network made of named sequences of layers, as a model file holds them."""

    stacks: tuple[str, ...]

    def layer_entries(self) -> Iterator[tuple[str, Any]]:
        for name, layer in self._layers():
            kernel, bias = layer.parameters_for_core()
            g = layer.geometry
            geometry = (*g.stride, g.dilation, g.frequency_padding, g.relu, g.residual)
            yield f"{name}.weights", kernel.detach().permute(2, 1, 3, 0).numpy()
            yield f"{name}.bias", bias.detach().numpy()
            yield f"{name}.geometry", geometry

    def load_entries(self, entries: Mapping[str, Any]) -> None:
        """The inverse of `layer_entries`."""
        for name, layer in self._layers():
            kernel = torch.tensor(entries[f"{name}.weights"]).permute(3, 1, 0, 2)
            layer.load_from_core(kernel, torch.tensor(entries[f"{name}.bias"]))

    def hidden_matrices(self) -> list[Tensor]:
        return [
            layer.weight
            for name, layer in self._layers()
            if layer.geometry.relu and name != "spectral.0"
        ]

    def _layers(self) -> Iterator[tuple[str, Layer]]:
        for stack in self.stacks:
            for index, layer in enumerate(getattr(self, stack)):
                yield f"{stack}.{index}", layer
