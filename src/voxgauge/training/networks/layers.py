"""Causal convolutional layers in PyTorch. Their twin is csrc/net/running_stack.cpp."""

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
    """Pairs are (time, frequency)."""

    taps: tuple[int, int] = (1, 1)
    stride: tuple[int, int] = (1, 1)
    dilation: int = 1
    frequency_padding: int = 0
    relu: bool = True
    smooths: bool = False
    """Whether the input is first smoothed over time by 1, 2, 1, so that a stride does not alias."""
    skip_lag: int | None = None
    """If set, the input of so many rows ago is added to the output."""

    @property
    def history(self) -> int:
        """How many earlier rows of input the layer needs."""
        return (self.taps[0] - 1) * self.dilation - (self.stride[0] - 1) + 2 * self.smooths


def residual(dilation: int, looks_ahead: bool = True) -> Geometry:
    """Three taps over time. Looking ahead delays the output by `dilation` rows."""
    return Geometry((3, 1), dilation=dilation, skip_lag=dilation * looks_ahead)


class Layer(nn.Module):
    """A convolution over (batch, channel, time, frequency), which uses up its history."""

    def __init__(self, inputs: int, outputs: int, geometry: Geometry, gain: float = 1) -> None:
        super().__init__()
        self.geometry = geometry
        fan_in = inputs * math.prod(geometry.taps)
        # A matrix, as Muon wants it, in the order of a channels-last kernel.
        self.weight = nn.Parameter(torch.randn(outputs, fan_in) * gain * math.sqrt(2 / fan_in))
        self.bias = nn.Parameter(torch.zeros(outputs))

    def kernel(self) -> Tensor:
        """Shape (outputs, time, frequency, inputs)."""
        return self.weight.view(len(self.weight), *self.geometry.taps, -1)

    def parameters_for_core(self) -> tuple[Tensor, Tensor]:
        return self.kernel(), self.bias

    def load_from_core(self, kernel: Tensor, bias: Tensor) -> None:
        self.weight.data, self.bias.data = kernel.flatten(1), bias

    def convolve(self, x: Tensor, frequency_padding: int) -> Tensor:
        g, kernel = self.geometry, self.kernel()
        if g.smooths:  # Smoothing the kernel does the same, with no pass over the input.
            for _ in range(2):
                kernel = functional.pad(kernel, (0, 0, 0, 0, 1, 1))
                kernel = (kernel[:, 1:] + kernel[:, :-1]) / 2
        padding, dilation = (0, frequency_padding), (g.dilation, 1)
        y = functional.conv2d(x, kernel.permute(0, 3, 1, 2), self.bias, g.stride, padding, dilation)
        return y.relu_() if g.relu else y

    def forward(self, x: Tensor) -> Tensor:
        y = self.convolve(x, self.geometry.frequency_padding)
        if (lag := self.geometry.skip_lag) is None:
            return y
        return y + x[:, :, self.geometry.history - lag : x.shape[2] - lag]


class InputLayer(Layer):
    """Standardises its input. Padding comes first, so that the standardisation can be folded into
    the weights that the core gets."""

    mean: Tensor
    deviation: Tensor

    def __init__(self, inputs: int, outputs: int, geometry: Geometry, gain: float = 1) -> None:
        super().__init__(inputs, outputs, geometry, gain)
        self.register_buffer("mean", torch.zeros(inputs))
        self.register_buffer("deviation", torch.ones(inputs))

    def standardise_like(self, x: Tensor) -> None:
        """`x` has its channels last."""
        deviation, self.mean = torch.std_mean(x.flatten(0, -2), dim=0)
        self.deviation = deviation.clamp(min=0.05)

    def forward(self, x: Tensor) -> Tensor:
        padding = self.geometry.frequency_padding
        x = functional.pad(x.permute(0, 2, 3, 1), (0, 0, padding, padding))
        x = torch.addcmul(-self.mean / self.deviation, x, 1 / self.deviation)
        return self.convolve(x.permute(0, 3, 1, 2), 0)

    def parameters_for_core(self) -> tuple[Tensor, Tensor]:
        kernel = self.kernel() / self.deviation
        return kernel, self.bias - (kernel * self.mean).sum(dim=(1, 2, 3))

    def load_from_core(self, kernel: Tensor, bias: Tensor) -> None:
        bias = bias + (kernel * self.mean).sum(dim=(1, 2, 3))
        super().load_from_core(kernel * self.deviation, bias)


class Stack(nn.Module):
    """Layers one after another, over (batch, time, frequency, channel). As in the core, the first
    row of the input is taken to have been coming for ever."""

    def __init__(self, *layers: Layer) -> None:
        super().__init__()
        self.layers = layers
        self._registered = nn.Sequential(*layers)
        self._history = 0
        for layer in reversed(layers):
            self._history = self._history * layer.geometry.stride[0] + layer.geometry.history

    def standardise_like(self, x: Tensor) -> None:
        assert isinstance(self.layers[0], InputLayer)
        self.layers[0].standardise_like(x)

    def forward(self, x: Tensor) -> Tensor:
        if self._history:
            x = torch.cat([x[:, :1].expand(-1, self._history, -1, -1), x], dim=1)
        y: Tensor = self._registered(x.permute(0, 3, 1, 2))
        return y.permute(0, 2, 3, 1)


class Stacks(nn.Module):
    """A network made of named stacks, as a model file holds them."""

    def layer_entries(self) -> Iterator[tuple[str, Any]]:
        for name, layer in self._layers():
            kernel, bias = (p.detach().cpu() for p in layer.parameters_for_core())
            g = layer.geometry
            shape = (*g.stride, g.dilation, g.frequency_padding, g.relu, g.skip_lag is not None)
            # The head sees one row, and has nothing to say about time.
            timing = () if name.startswith("head.") else (g.smooths, g.skip_lag or 0)
            yield f"{name}.weights", kernel.permute(1, 2, 3, 0).numpy()
            yield f"{name}.bias", bias.numpy()
            yield f"{name}.geometry", shape + timing

    def load_entries(self, entries: Mapping[str, Any]) -> None:
        """The inverse of `layer_entries`, for a network that is on the CPU."""
        for name, layer in self._layers():
            kernel = torch.tensor(entries[f"{name}.weights"]).permute(3, 0, 1, 2).contiguous()
            layer.load_from_core(kernel, torch.tensor(entries[f"{name}.bias"]))

    def hidden_matrices(self) -> list[Tensor]:
        return [
            layer.weight
            for _, layer in self._layers()
            if layer.geometry.relu and not isinstance(layer, InputLayer)
        ]

    def _layers(self) -> Iterator[tuple[str, Layer]]:
        for name, stack in self.named_children():
            if isinstance(stack, Stack):
                yield from ((f"{name}.{i}", layer) for i, layer in enumerate(stack.layers))
