"""The screen in PyTorch. Its twin for inference is csrc/steps/screen.cpp."""

from collections.abc import Iterator
from typing import Any

import numpy as np
from numpy.typing import NDArray
from torch import Tensor

from voxgauge import _core
from voxgauge.models.file import encode_model
from voxgauge.training.networks.layers import (
    CHANNEL_MULTIPLE,
    Geometry,
    InputLayer,
    Layer,
    Stack,
    Stacks,
    residual,
)
from voxgauge.training.simulator.chain import Signal

# The telephone band alone, so that a call is screened alike at every sample rate.
SETTINGS = {
    "front_end.band_edges": [edge for low in range(3, 111) for edge in (low, low + 1)],
    "front_end.floor": 1e-5,
}
FRAMES_PER_STEP = 2
# `slow` and `fast` are speech that plays at half and at twice its true speed.
OUTPUTS = ("speech", "tone", "music", "slow", "fast")
DELAY_STEPS = 1 + 1 + 2 + 4 + 8

_front_end = _core.FrontEnd(encode_model("screen", SETTINGS, None), FRAMES_PER_STEP)


def features(signal: Signal, rate_hz: int, steps: int) -> NDArray[np.int16]:
    """Of one step of silence, then the first `steps` steps of the signal and the silence after."""
    spectra = _front_end.for_screen(signal, rate_hz, steps)
    return np.concatenate([np.zeros_like(spectra[:FRAMES_PER_STEP]), spectra])


class Screen(Stacks):
    """Maps spectra to the log odds of each of OUTPUTS, for each 40 ms step."""

    def __init__(self, width: int = 48) -> None:
        super().__init__()
        context = *map(residual, (1, 2, 4, 8)), residual(16, looks_ahead=False)
        self.layers = Stack(
            InputLayer(1, 16, Geometry((3, 6), (2, 3), frequency_padding=2)),
            Layer(16, 16, Geometry((3, 3), (1, 3))),
            Layer(16, width, Geometry((1, 12))),
            *(Layer(width, width, geometry, gain=0.3) for geometry in context),
            Layer(width, CHANNEL_MULTIPLE, Geometry(relu=False), gain=0.1),
        )

    def standardise_like(self, spectra: Tensor) -> None:
        self.layers.standardise_like(spectra / _core.FIXED_ONE)

    def forward(self, spectra: Tensor) -> Tensor:
        """Shape (batch, steps, OUTPUTS), with DELAY_STEPS fewer steps than the features had."""
        odds: Tensor = self.layers(spectra / _core.FIXED_ONE)
        return odds[:, 1 + DELAY_STEPS :, 0, : len(OUTPUTS)].float()

    def entries(self) -> Iterator[tuple[str, Any]]:
        yield from SETTINGS.items()
        yield "delay_steps", DELAY_STEPS
        yield "step_outputs", " ".join(OUTPUTS)
        yield from self.layer_entries()
