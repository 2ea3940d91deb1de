"""The `neural` network in PyTorch. Its twin for inference is csrc/net/network.cpp."""

from collections.abc import Iterator, Mapping
from typing import Any

import numpy as np
import torch
from numpy.typing import NDArray
from torch import Tensor, nn

from voxgauge import _core
from voxgauge.model import resolve_model
from voxgauge.training.labels.mixing import (
    CLEAN_NARROWBAND_MOS,
    CLEAN_WIDEBAND_MOS,
)
from voxgauge.training.networks.layers import CHANNEL_MULTIPLE, Geometry, InputLayer, Layer, Stacks
from voxgauge.training.simulator.chain import Signal

# A long window resolves harmonics, and a short one the edges of gaps and clicks.
WINDOW_LENGTHS = (512, 160)
# Single bins up to 3.5 kHz, and bands of four from 4.7 to 7 kHz. What lies near 4 and 8 kHz depends
# on who resampled the audio, so the network is not shown it.
_BANDS = [(low, low + 1) for low in range(2, 112)] + [(low, low + 4) for low in range(152, 224, 4)]
BAND_EDGES = tuple(edge for band in _BANDS for edge in band)
FLOOR = 1.5e-6  # 58 dB under the speech: above the rounding noise of a quiet 16-bit recording.

FRAMES_PER_STEP = 4
WEIGHT_FLOOR, VARIANCE_FLOOR = 1e-3, 1e-4

_spectra = _core.Spectra(_core.NETWORK_HOP, WINDOW_LENGTHS, BAND_EDGES, FLOOR)


def features(signal: Signal, rate_hz: int) -> tuple[NDArray[np.float32], NDArray[np.float32]]:
    """The core's spectra and excitation features at 8 or 16 kHz: (time, frequency, channel)."""
    window = _core.normalise(signal, rate_hz)
    return _spectra(window, rate_hz), _core.excitation(window, rate_hz, FLOOR)


class Network(Stacks):
    """Maps features to outputs for each 40 ms step, and for the whole window.

    A step's outputs are FRAME_TARGETS. The window's are the MOS on each scale, the log deviation of
    each, SIDE_TARGETS and CAUSES. csrc/net/neural_model.cpp names the places that it reads.
    """

    stacks = ("spectral", "excitation", "context", "frames", "head")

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
        named = resolve_model("neural", None).entries()
        for name in "analysis_rate_hz rates outputs step_outputs scales".split():
            yield name, named[name]
        yield "clean_mos_wideband", CLEAN_WIDEBAND_MOS
        yield "clean_mos_narrowband", CLEAN_NARROWBAND_MOS
        yield from self.layer_entries()

    @classmethod
    def from_entries(cls, entries: Mapping[str, Any]) -> "Network":
        """The inverse of `entries`. The input's standardisation stays folded into the weights."""
        network = cls(width=len(entries["context.0.bias"]))
        network.load_entries(entries)
        return network
