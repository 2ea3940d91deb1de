"""Measures the band that speech has, and the band that a filter or a codec lets through."""

from functools import cache
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray
from scipy import fft, ndimage

from voxgauge.training.simulator.signals import FULL_HZ, Signal

FRAME_MS = 32
BIN_HZ = 1000 / FRAME_MS
# Added to the sum of a spectrum, this undoes its window and counts its negative frequencies.
TO_POWER_DB = 8.17
# Full-band speech is about 60 dB under its spectral peak at 16 kHz, and 16-bit rounding about 90.
SPEECH_RANGE_DB = 75
# The middle of the band, which every chain passes some of, in steps of a sixth of an octave.
_MIDDLE_BINS = np.rint(np.geomspace(250, 3400, 24) / BIN_HZ).astype(int)
_THIRD_OCTAVES_HZ = 200 * 2 ** (np.arange(18) / 3)

Spectrum = NDArray[Any]
"""Decibels in steps of BIN_HZ, up to half the signal's rate."""


class Band(NamedTuple):
    low_hz: float = 0
    high_hz: float = FULL_HZ / 2

    def within(self, other: "Band") -> "Band":
        """What is left of this band after passing through the other."""
        high_hz = min(self.high_hz, other.high_hz)
        return Band(min(max(self.low_hz, other.low_hz), high_hz), high_hz)


@cache
def _window(size: int) -> Signal:
    return np.asarray(np.blackman(size) / size, np.float32)


def long_term_spectrum(signal: Signal, rate_hz: int) -> Spectrum:
    size = rate_hz * FRAME_MS // 1000
    whole = np.pad(signal, (0, -len(signal) % size)) if len(signal) % size else signal
    # Every other frame is enough for a mean, and halves the work.
    frames = whole.reshape(-1, size)[::2] * _window(size)
    power = np.square(np.abs(fft.rfft(frames))).mean(axis=0)
    return np.asarray(10 * np.log10(power + 1e-20))


def speech_band(spectrum: Spectrum) -> Band:
    """The band of clean speech. Its lower edge is left at 0, as it would only show the pitch."""
    smooth = ndimage.uniform_filter1d(spectrum, 5)
    return Band(0, float(np.flatnonzero(smooth >= smooth.max() - SPEECH_RANGE_DB)[-1] * BIN_HZ))


def response_db(before: Spectrum, after: Spectrum) -> Spectrum:
    """The gain from one spectrum to the other, relative to that in the passband."""
    size = min(len(before), len(after))
    gain = ndimage.median_filter(after[:size] - before[:size], 3, mode="nearest")
    return np.asarray(gain - np.percentile(gain[_MIDDLE_BINS], 80))


def passband(response: Spectrum, source: Band, depth_db: float) -> Band:
    """Where the response is within `depth_db` of its passband. It is only known inside `source`."""
    known = max(round(source.high_hz / BIN_HZ), _MIDDLE_BINS[-1]) + 1
    passed = np.flatnonzero(response[:known] >= -depth_db)
    # What leaks into the lowest two bins says nothing of the response there.
    low_bin = next((index for index in passed if index >= 2), 2)
    return Band(float(low_bin * BIN_HZ) if low_bin > 2 else 0, float(passed[-1] * BIN_HZ))


def colouration_db(response: Spectrum, band: Band) -> float:
    """The standard deviation of the response over the third octaves that lie inside the band."""
    edges_hz = _THIRD_OCTAVES_HZ[
        (band.low_hz <= _THIRD_OCTAVES_HZ) & (0.85 * band.high_hz >= _THIRD_OCTAVES_HZ)
    ]
    bins = np.rint(edges_hz / BIN_HZ).astype(int)
    if len(bins) < 2:
        return 0
    # Each third octave counts equally, and ripple inside one counts too.
    inside = np.arange(bins[0], bins[-1])
    weights = np.repeat(1 / np.diff(bins), np.diff(bins))
    deviation = response[inside] - np.average(response[inside], weights=weights)
    return float(np.sqrt(np.average(deviation**2, weights=weights)))
