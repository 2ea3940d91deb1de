"""What the `neural` network is shown. The core makes it, from the settings here."""

from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from voxgauge import _core
from voxgauge.models.file import encode_model
from voxgauge.training.simulator.chain import Signal

FRAMES_PER_STEP = 4

# In bins of 31.25 Hz: each bin up to 3 kHz, where harmonics tell most, and then five at a time.
_BANDS = [(b, b + 1) for b in range(2, 98)] + [(b, min(b + 5, 256)) for b in range(98, 256, 5)]
# In bins of 125 Hz: one band for every two of those above.
_BRIEF_BANDS = [(1 + c // 2, 2 + c // 2) for c in range(48)] + [
    (25 + 5 * c // 2, min(25 + 5 * (c + 1) // 2, 64)) for c in range(16)
]
SETTINGS = {
    "front_end.band_edges": np.ravel(_BANDS),
    "front_end.brief_band_edges": np.ravel(_BRIEF_BANDS),
    # 58 dB under the speech: above the rounding noise of a quiet 16-bit recording.
    "front_end.floor": 1.5e-6,
}

_front_end = _core.FrontEnd(encode_model("neural", SETTINGS, None), FRAMES_PER_STEP)


class Features(NamedTuple):
    """Maps of shape (time, frequency, channel), in 16 bits. Each begins with one step of silence,
    which stands for all the time before the stream."""

    spectra: NDArray[Any]
    excitation: NDArray[Any]
    high_band: NDArray[Any]
    has_weight: NDArray[Any]
    """For each step: false before the first sound, and in digital silence that goes on."""


_SILENCE = _front_end.for_trunk(np.zeros(0, np.float32), 8000, 1)


def features(signal: Signal, rate_hz: int, steps: int, gain: float = 1) -> Features:
    """Of `steps` steps of the signal and the silence after it. `gain` upsets their level."""
    parts = zip(_SILENCE, _front_end.for_trunk(signal, rate_hz, steps, gain), strict=True)
    return Features(*map(np.concatenate, parts))


def steps_in(signal: Signal, rate_hz: int) -> int:
    return -(-len(signal) * 1000 // (rate_hz * _core.STEP_MS))
