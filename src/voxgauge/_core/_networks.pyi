"""python/net.cpp"""

from collections.abc import Sequence

import numpy as np
from numpy.typing import ArrayLike, NDArray

NETWORK_HOP: int
SCREEN_HOP: int

class Spectra:
    def __init__(
        self, hop: int, window_lengths: Sequence[int], band_edges: Sequence[int], floor: float
    ) -> None: ...
    def __call__(self, window: ArrayLike, rate_hz: int) -> NDArray[np.float32]: ...

def excitation(window: ArrayLike, rate_hz: int, floor: float) -> NDArray[np.float32]: ...
def screen_odds(window: ArrayLike, rate_hz: int) -> NDArray[np.float32]: ...
