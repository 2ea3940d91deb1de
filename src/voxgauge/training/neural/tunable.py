"""The two kinds of `neural` network, as fine-tuning sees them: layers that look at the audio and
stay fixed, and later ones that learn."""

from abc import ABC, abstractmethod

import torch
from torch import Tensor, nn
from torch.nn import functional

from voxgauge import _core
from voxgauge.models.file import Entries
from voxgauge.training.neural.front_end import features, steps_in
from voxgauge.training.neural.network import DELAY_STEPS, Network
from voxgauge.training.rated_window import RatedWindow
from voxgauge.training.simulator.chain import WIDE_HZ

Heard = tuple[Tensor, ...]  # What the fixed layers made of a window.


class Tunable(ABC):
    @abstractmethod
    def hear(self, window: RatedWindow) -> Heard: ...

    @abstractmethod
    def outputs(self, heard: Heard) -> tuple[Tensor, Tensor]:
        """Those of each step, and those of the whole in the order of the model's `outputs`."""

    @abstractmethod
    def learning(self) -> list[Tensor]:
        """The parameters that learn. The last is the bias of the outputs of the whole."""

    @abstractmethod
    def entries(self) -> Entries: ...


class StepTunable(Tunable):
    def __init__(self, entries: Entries) -> None:
        self._network = Network.from_entries(entries)

    def hear(self, window: RatedWindow) -> Heard:
        signal = window.signal(window.rate_hz)
        shown = features(signal, window.rate_hz, steps_in(signal, window.rate_hz) + DELAY_STEPS)
        *maps, has_weight = (torch.from_numpy(part)[None] for part in shown)
        return self._network.listen(*maps), has_weight

    def outputs(self, heard: Heard) -> tuple[Tensor, Tensor]:
        steps = self._network.steps(*heard)
        return steps.outputs, self._network.rate(steps.mean())[0]

    def learning(self) -> list[Tensor]:
        return [*self._network.context.parameters(), *self._network.head.parameters()]

    def entries(self) -> Entries:
        return dict(self._network.entries())


class WindowTunable(Tunable):
    """The twin of csrc/neural/window_network.cpp, built from a model file's own entries."""

    WEIGHT_FLOOR, VARIANCE_FLOOR = 1e-3, 1e-4

    def __init__(self, entries: Entries) -> None:
        self._entries = entries
        stacks = "spectral", "excitation", "frames", "context", "head"
        self._layers = {
            stack: [f"{stack}.{i}" for i in range(len(entries)) if f"{stack}.{i}.bias" in entries]
            for stack in stacks
        }
        self._tensors = {
            name: nn.Parameter(torch.tensor(entries[name]), stack in ("context", "head"))
            for stack, layers in self._layers.items()
            for name in (f"{layer}.{part}" for layer in layers for part in ("weights", "bias"))
        }

    def _run(self, stack: str, x: Tensor) -> Tensor:
        """Over (1, channel, time, frequency)."""
        for layer in self._layers[stack]:
            geometry = map(int, self._entries[f"{layer}.geometry"])
            time_stride, column_stride, dilation, column_padding, relu, is_residual = geometry
            kernel = self._tensors[f"{layer}.weights"].permute(3, 2, 0, 1)
            padding = kernel.shape[2] // 2 * dilation, column_padding
            bias, stride = self._tensors[f"{layer}.bias"], (time_stride, column_stride)
            y = functional.conv2d(x, kernel, bias, stride, padding, (dilation, 1))
            y = y.relu() if relu else y
            x = x + y if is_residual else y
        return x

    def hear(self, window: RatedWindow) -> Heard:
        signal = _core.normalise(window.signal(WIDE_HZ), WIDE_HZ)
        lengths, edges, floor = (
            self._entries[f"front_end.{name}"] for name in ("window_lengths", "band_edges", "floor")
        )
        front_end = _core.Spectra(_core.NETWORK_HOP, lengths.astype(int), edges.astype(int), floor)
        spectra, excitation = (
            torch.from_numpy(x).permute(2, 0, 1)[None]
            for x in (front_end(signal, WIDE_HZ), _core.excitation(signal, WIDE_HZ, floor))
        )
        return (self._run("spectral", spectra) + self._run("excitation", excitation),)

    def outputs(self, heard: Heard) -> tuple[Tensor, Tensor]:
        steps = self._run("context", *heard)
        frames = self._run("frames", steps)
        weights = frames[:, :1].detach().sigmoid() + self.WEIGHT_FLOOR
        weights = weights / weights.sum()
        mean = (weights * steps).sum(dim=2, keepdim=True)
        variance = (weights * (steps - mean) ** 2).sum(dim=2, keepdim=True)
        summary = [mean, (variance + self.VARIANCE_FLOOR).sqrt(), steps.mean(dim=2, keepdim=True)]
        whole = self._run("head", torch.cat(summary, dim=1)).flatten()
        return frames, whole[: len(self._entries["outputs"].split())]

    def learning(self) -> list[Tensor]:
        return [tensor for tensor in self._tensors.values() if tensor.requires_grad]

    def entries(self) -> Entries:
        return self._entries | {name: t.detach().numpy() for name, t in self._tensors.items()}


def tunable(entries: Entries) -> Tunable:
    return (WindowTunable if entries["rates"] == "windows" else StepTunable)(entries)
