"""Cuts a window of speech into 64 by 64 spectrograms of half a second."""

from dataclasses import dataclass

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view
from numpy.typing import NDArray

Floats = NDArray[np.float32]

RATE_HZ = 8000
FRAME, HOP = 128, 64  # In samples.
SIDE = 64  # Frames in a block, and bins in a frame. The Nyquist bin is dropped.
BLOCK_SAMPLES = FRAME + (SIDE - 1) * HOP
BLOCK_HOP = 8  # In frames.

_TAPER = (np.hamming(FRAME) / np.linalg.norm(np.hamming(FRAME))).astype(np.float32)
# Wide enough to follow the channel, and not the harmonics of the voice.
_SMOOTHING = np.hanning(9) / np.hanning(9).sum()


@dataclass(frozen=True)
class Blocks:
    """Square images that overlap, kept as the rows that they share."""

    rows: Floats
    starts: NDArray[np.intp]

    def images(self, chosen: NDArray[np.intp] | slice = slice(None)) -> Floats:
        """Shape (blocks, pixels), with time as the slower axis."""
        side = self.rows.shape[1]
        squares: Floats = self.rows[self.starts[chosen, None] + np.arange(side)]
        return squares.reshape(-1, side * side)


@dataclass(frozen=True)
class FrontEnd:
    """Levels are relative to the long-term spectrum of the speech, so that a handset's or a
    microphone's response does not count as a fault."""

    floor_db: float = -60
    ceiling_db: float = -12
    """Low, so that the range is spent between the peaks, where faults show."""
    most_boost_db: float = 40
    """Keeps a band that the channel left empty from being raised to the level of speech."""

    def blocks(self, window: Floats, speech: NDArray[np.bool_]) -> Blocks:
        """The blocks within half a second of speech, since noise hides the edges of words from the
        detector. `window` is levelled, and `speech` marks its samples."""
        none = Blocks(np.zeros((0, SIDE), np.float32), np.zeros(0, np.intp))
        if len(window) < BLOCK_SAMPLES:
            return none
        spectra = np.fft.rfft(sliding_window_view(window, FRAME)[::HOP] * _TAPER)[:, :SIDE]
        power = spectra.real**2 + spectra.imag**2
        active = speech[FRAME // 2 :: HOP][: len(power)]
        if not active.any():
            return none
        padded = np.pad(power[active].mean(axis=0), len(_SMOOTHING) // 2, "edge")
        long_term = np.convolve(padded, _SMOOTHING, "valid") + 10 ** (-self.most_boost_db / 10)
        level_db = 10 * np.log10(power / long_term.astype(np.float32) + 1e-12)
        rows = np.clip((level_db - self.floor_db) / (self.ceiling_db - self.floor_db), 0, 1)
        spoken = sliding_window_view(np.pad(active, SIDE), 3 * SIDE)[::BLOCK_HOP].any(axis=1)
        return Blocks(rows, np.flatnonzero(spoken) * BLOCK_HOP)
