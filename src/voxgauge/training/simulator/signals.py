"""The simulator's sample rates, array types and units."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

Signal = NDArray[np.float32]
Mask = NDArray[np.bool_]

NARROW_HZ = 8000
WIDE_HZ = 16000
FULL_HZ = 48000
FRAMES_PER_S = 100
# The active speech level of a stored clip, and of the input to a real suppressor.
LEVEL_DBOV = -26
FULL_SCALE = 32768


def amplitude(db: float) -> float:
    return float(10 ** (db / 20))


def power_db(signal: NDArray[Any]) -> float:
    return float(10 * np.log10(np.mean(np.square(signal)) + 1e-20))


def unit_power(signal: NDArray[Any]) -> Signal:
    return np.asarray(signal / np.sqrt(np.mean(np.square(signal)) + 1e-20), np.float32)
