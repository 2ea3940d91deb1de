"""Confines another step to some of a clip's time, or to the top of its band.

The step must keep the clip's rate and length. In the manifest it has its own entry, with one more
field.
"""

from dataclasses import dataclass
from typing import Any

import numpy as np
from scipy import ndimage

from voxgauge.training.simulator import spectra
from voxgauge.training.simulator.chain import FRAMES_PER_S, Chain, Step


def _on_a_copy(step: Step, chain: Chain) -> Chain:
    damaged = chain.copy()
    step.apply(damaged)
    if damaged.rate_hz != chain.rate_hz or not np.array_equal(damaged.origins, chain.origins):
        raise ValueError(f"{step} changes the rate or the timing, so it cannot be confined")
    return damaged


@dataclass(frozen=True)
class During(Step):
    """A fault that comes and goes. Each span is a start and an end."""

    step: Step
    spans_s: tuple[tuple[float, float], ...]

    def apply(self, chain: Chain) -> None:
        damaged = _on_a_copy(self.step, chain)
        inside = np.zeros(chain.frame_count, np.bool_)
        for start_s, end_s in self.spans_s:
            inside[round(start_s * FRAMES_PER_S) : round(end_s * FRAMES_PER_S)] = True
        # Fading over a frame keeps the switch itself from clicking.
        weight = inside.repeat(chain.frame_size).astype(np.float32)
        weight = ndimage.uniform_filter1d(weight, chain.frame_size)
        chain.signal = chain.signal + weight * (damaged.signal - chain.signal)
        for name, frames in damaged.marks.items():
            chain.marks[name] |= frames & inside

    def describe(self) -> dict[str, Any]:
        return {**self.step.describe(), "spans_s": [list(span) for span in self.spans_s]}


@dataclass(frozen=True)
class Above(Step):
    """Damage that lies only above `hz`. The rest of the speech is whole, so nothing is marked."""

    step: Step
    hz: float

    def apply(self, chain: Chain) -> None:
        change = _on_a_copy(self.step, chain).signal - chain.signal
        edge_hz = [self.hz, 1.03 * self.hz]
        chain.signal = chain.signal + spectra.shape(change, chain.rate_hz, edge_hz, [-100, 0])

    def describe(self) -> dict[str, Any]:
        return {**self.step.describe(), "above_hz": self.hz}
