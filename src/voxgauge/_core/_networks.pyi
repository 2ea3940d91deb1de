"""python/steps.cpp and python/window_network.cpp"""

from collections.abc import Sequence
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

STEP_MS: int
EVIDENCE_SIZE: int
FIXED_ONE: float

_Map = NDArray[np.int16]  # (time, frequency, channel), in units of 1 / FIXED_ONE

class FrontEnd:
    def __init__(self, data: bytes, frames_per_step: int) -> None: ...
    def for_screen(self, signal: ArrayLike, rate_hz: int, steps: int) -> _Map: ...
    def for_trunk(
        self, signal: ArrayLike, rate_hz: int, steps: int, gain: float = 1
    ) -> tuple[_Map, _Map, _Map, NDArray[np.bool_]]: ...

def analyse_steps(
    signal: ArrayLike, rate_hz: int, model: Any = None, batch: int = 32
) -> NDArray[np.float32]: ...

NETWORK_HOP: int

class Spectra:
    def __init__(
        self, hop: int, window_lengths: Sequence[int], band_edges: Sequence[int], floor: float
    ) -> None: ...
    def __call__(self, window: ArrayLike, rate_hz: int) -> NDArray[np.float32]: ...

def excitation(window: ArrayLike, rate_hz: int, floor: float) -> NDArray[np.float32]: ...
