"""Filtering and short-time spectra, for the steps that work in frequency."""

from collections.abc import Sequence
from functools import lru_cache
from typing import Any

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view
from numpy.typing import NDArray
from scipy import fft
from scipy import signal as sp

from voxgauge.training.simulator.signals import Signal

Curve = Sequence[float] | NDArray[Any]


@lru_cache(maxsize=8)
def _log_hz(size: int, rate_hz: int) -> NDArray[np.float64]:
    return np.asarray(np.log(np.maximum(fft.rfftfreq(size, 1 / rate_hz), 1)))


def shape(signal: Signal, rate_hz: int, points_hz: Curve, gains_db: Curve) -> Signal:
    """Filters with zero phase. The gain is interpolated in decibels over log frequency."""
    size = fft.next_fast_len(len(signal) + rate_hz // 10, real=True)
    curve_db = np.interp(_log_hz(size, rate_hz), np.log(points_hz), gains_db)
    gain = 10 ** (curve_db.astype(np.float32) / 20)
    return np.asarray(fft.irfft(fft.rfft(signal, size) * gain, size)[: len(signal)], np.float32)


def recurse(sections: NDArray[Any], signal: Signal) -> Signal:
    """Filters by second-order sections."""
    # In digital silence the filter's state would decay into subnormal numbers, which are slow.
    return np.asarray(sp.sosfilt(sections, signal.astype(np.float64) + 1e-30), np.float32)


def _sine_window(size: int) -> Signal:
    return np.sin(np.pi * (np.arange(size) + 0.5) / size).astype(np.float32)


def analyse(signal: Signal, size: int, overlap: int = 2) -> NDArray[np.complex64]:
    """Spectra of shape (frames, bins), with each sample under `overlap` frames."""
    frames = sliding_window_view(np.pad(signal, size), size)[:: size // overlap]
    return np.asarray(fft.rfft(frames * _sine_window(size)))


def synthesise(spectra: NDArray[Any], length: int, overlap: int = 2) -> Signal:
    """The inverse of `analyse`."""
    size = 2 * (spectra.shape[1] - 1)
    parts = (fft.irfft(spectra) * _sine_window(size)).reshape(len(spectra), overlap, -1)
    hops = np.zeros((len(spectra) + overlap, size // overlap), np.float32)
    for part in range(overlap):
        hops[part : part + len(spectra)] += parts[:, part]
    return hops.ravel()[size : size + length] * np.float32(2 / overlap)
