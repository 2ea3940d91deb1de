"""The screen in PyTorch. Its twin for inference is csrc/inspection/screen.cpp."""

from collections.abc import Iterator
from typing import Any

import numpy as np
from numpy.typing import NDArray
from torch import Tensor, nn

from voxgauge import _core
from voxgauge.training.networks.layers import CHANNEL_MULTIPLE, Geometry, InputLayer, Layer, Stacks
from voxgauge.training.simulator.chain import Signal

# The telephone band alone, so that a call is screened alike at every sample rate.
WINDOW_LENGTHS = (512,)
BAND_EDGES = tuple(edge for low in range(3, 111) for edge in (low, low + 1))
FLOOR = 1e-5
OUTPUTS = ("speech", "tone", "music")

_spectra = _core.Spectra(_core.SCREEN_HOP, WINDOW_LENGTHS, BAND_EDGES, FLOOR)


def features(signal: Signal, rate_hz: int) -> NDArray[np.float32]:
    return _spectra(_core.normalise(signal, rate_hz), rate_hz)


class Screen(Stacks):
    """Maps spectra to the log odds of each of OUTPUTS, for each 40 ms step."""

    stacks = ("spectral", "context")

    def __init__(self, width: int = 48) -> None:
        super().__init__()
        self.input = InputLayer(1, 16, Geometry((3, 6), (2, 3), frequency_padding=2))
        self.spectral = nn.Sequential(
            self.input, Layer(16, 16, Geometry((3, 3), (1, 3))), Layer(16, width, Geometry((1, 12)))
        )
        dilated = (Geometry((3, 1), dilation=d, residual=True) for d in (1, 2, 4, 8, 16))
        self.context = nn.Sequential(
            *(Layer(width, width, geometry, gain=0.3) for geometry in dilated),
            Layer(width, CHANNEL_MULTIPLE, Geometry(relu=False), gain=0.1),
        )

    def forward(self, spectra: Tensor) -> Tensor:
        """Shape (batch, steps, OUTPUTS)."""
        odds: Tensor = self.context(self.spectral(spectra))[:, : len(OUTPUTS), 0].mT.float()
        return odds

    def entries(self) -> Iterator[tuple[str, Any]]:
        yield "front_end.window_lengths", WINDOW_LENGTHS
        yield "front_end.band_edges", BAND_EDGES
        yield "front_end.floor", FLOOR
        yield from self.layer_entries()
