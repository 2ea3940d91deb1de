"""The `neural` network in PyTorch. Its twin for inference is csrc/net/network.cpp."""

import math
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from typing import Any

import numpy as np
import torch
from numpy.typing import NDArray
from torch import Tensor, nn
from torch.nn import functional

from voxgauge import _core
from voxgauge.training.simulator.call import WIDE_HZ, Signal

# A long window resolves harmonics, and a short one the edges of gaps and clicks.
WINDOW_LENGTHS = (512, 160)
# Single bins up to 3.5 kHz, and bands of four from 4.7 to 7 kHz. What lies near 4 and 8 kHz depends
# on who resampled the audio, so the network is not shown it.
_BANDS = [(low, low + 1) for low in range(2, 112)] + [(low, low + 4) for low in range(152, 224, 4)]
BAND_EDGES = tuple(edge for band in _BANDS for edge in band)
FLOOR = 1.5e-6  # 58 dB under the speech: above the rounding noise of a quiet 16-bit recording.

FRAMES_PER_STEP = 4
CHANNEL_MULTIPLE = 16  # The core's kernels work on whole vectors of channels.
WEIGHT_FLOOR, VARIANCE_FLOOR = 1e-3, 1e-4

_front_end = _core.FrontEnd(WINDOW_LENGTHS, BAND_EDGES, FLOOR)


def features(signal: Signal) -> tuple[NDArray[np.float32], NDArray[np.float32]]:
    """The core's spectra and excitation features of a 16 kHz signal: (time, frequency, channel)."""
    window = _core.normalise(signal, WIDE_HZ)
    return _front_end.spectra(window), _front_end.excitation(window)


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


class Network(nn.Module):
    """Maps features to outputs for each 40 ms step, and for the whole window.

    The first step output is the logit of speech. The window's outputs begin with the MOS on each
    scale, the log deviation of each, and the logit of holding speech. The rest only aid training.
    """

    def __init__(self, width: int = 96) -> None:
        super().__init__()
        halving = Geometry((3, 3), (2, 2), frequency_padding=1)
        self.spectra_input = InputLayer(2, 16, Geometry((3, 4), (1, 2), frequency_padding=1))
        self.excitation_input = InputLayer(16, 48, Geometry((3, 1), (2, 1)))
        self.spectral = nn.Sequential(
            self.spectra_input,
            Layer(16, 16, halving),
            Layer(16, 32, Geometry((3, 3), (1, 2), frequency_padding=1)),
            Layer(32, 32, halving),
            Layer(32, width, Geometry((1, 8))),
        )
        self.excitation = nn.Sequential(
            self.excitation_input, Layer(48, width, Geometry((3, 1), (2, 1)), gain=0.5)
        )
        dilated = (Geometry((3, 1), dilation=d, residual=True) for d in (1, 2, 4, 8))
        self.context = nn.Sequential(*(Layer(width, width, g, gain=0.3) for g in dilated))
        linear = Geometry(relu=False)
        self.frames = nn.Sequential(Layer(width, CHANNEL_MULTIPLE, linear, gain=0.1))
        scores = Layer(width, CHANNEL_MULTIPLE, linear, gain=0.05)
        scores.bias.data[:4] = torch.tensor([3, 3, -1, -1])
        self.head = nn.Sequential(Layer(3 * width, width, Geometry(), gain=0.5), scores)

    def forward(self, spectra: Tensor, excitation: Tensor) -> tuple[Tensor, Tensor]:
        """Shapes (batch, steps, outputs) and (batch, outputs)."""
        return self.judge(self.listen(spectra, excitation))

    def listen(self, spectra: Tensor, excitation: Tensor) -> Tensor:
        heard: Tensor = self.spectral(spectra) + self.excitation(excitation)
        return heard

    def judge(self, heard: Tensor) -> tuple[Tensor, Tensor]:
        steps = self.context(heard)
        frames = self.frames(steps).float()
        with torch.autocast("cpu", enabled=False):
            steps = steps.float()
            weights = frames[:, :1].detach().sigmoid() + WEIGHT_FLOOR
            weights = weights / weights.sum(dim=3, keepdim=True)
            mean = (weights * steps).sum(dim=3, keepdim=True)
            variance = (weights * (steps - mean) ** 2).sum(dim=3, keepdim=True)
            summary = [mean, (variance + VARIANCE_FLOOR).sqrt(), steps.mean(dim=3, keepdim=True)]
            return frames[:, :, 0].mT, self.head(torch.cat(summary, dim=1)).flatten(1)

    def entries(self) -> Iterator[tuple[str, Any]]:
        """The front end's settings and every layer, as entries of a model file."""
        yield "front_end.window_lengths", WINDOW_LENGTHS
        yield "front_end.band_edges", BAND_EDGES
        yield "front_end.floor", FLOOR
        for name, layer in self._layers():
            kernel, bias = layer.parameters_for_core()
            g = layer.geometry
            geometry = (*g.stride, g.dilation, g.frequency_padding, g.relu, g.residual)
            yield f"{name}.weights", kernel.detach().permute(2, 1, 3, 0).numpy()
            yield f"{name}.bias", bias.detach().numpy()
            yield f"{name}.geometry", geometry

    @classmethod
    def from_entries(cls, entries: Mapping[str, Any]) -> "Network":
        """The inverse of `entries`. The input's standardisation stays folded into the weights."""
        network = cls(width=len(entries["context.0.bias"]))
        for name, layer in network._layers():
            kernel = torch.tensor(entries[f"{name}.weights"]).permute(3, 1, 0, 2)
            layer.weight.data, layer.bias.data = (
                kernel.flatten(1),
                torch.tensor(entries[f"{name}.bias"]),
            )
        return network

    def _layers(self) -> Iterator[tuple[str, Layer]]:
        for stack in "spectral", "excitation", "context", "frames", "head":
            for index, layer in enumerate(getattr(self, stack)):
                yield f"{stack}.{index}", layer
