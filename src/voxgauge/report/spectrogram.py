"""A spectrogram of a fixed size, for a stretch of any length."""

import math

import numpy as np
from numpy.typing import NDArray

FRAME_S = 0.032
TOP_HZ = 8000  # No method listens higher.
MAX_COLUMNS = 1400
MIN_COLUMN_S = 0.004
MAX_FRAMES_PER_COLUMN = 16  # Beyond this a column is sampled, so the work has a bound too.
RANGE_DB = 70
FAINTEST_PEAK_DB = -25  # Keeps an idle line dark.


class Spectrogram:
    """Push a channel's samples from its very start. Those outside the stretch are passed over."""

    def __init__(self, rate_hz: int, start_s: float, end_s: float) -> None:
        self.start_s, self.end_s = start_s, end_s
        self.top_hz = min(rate_hz / 2, TOP_HZ)
        window = np.hanning(round(FRAME_S * rate_hz))
        self._window = (window / window.sum()).astype(np.float32)
        columns = min(max(int((end_s - start_s) / MIN_COLUMN_S), 1), MAX_COLUMNS)
        overlapping = math.ceil((end_s - start_s) / columns / (FRAME_S / 2))
        self._per_column = min(max(overlapping, 1), MAX_FRAMES_PER_COLUMN)
        frames = columns * self._per_column
        middles_s = start_s + (np.arange(frames) + 0.5) / frames * (end_s - start_s)
        self._ends = (middles_s * rate_hz).astype(np.int64) + len(window) // 2
        self._power = np.zeros((columns, int(self.top_hz * FRAME_S)), np.float32)
        self._tail = np.zeros(len(window), np.float32)
        self._position = 0

    def push(self, samples: NDArray[np.float32]) -> None:
        size, start = len(self._window), self._position
        self._position += len(samples)
        signal = np.concatenate([self._tail, samples])
        self._tail = signal[-size:].copy()
        first, last = np.searchsorted(self._ends, [start, self._position], side="right")
        if first < last:
            views = np.lib.stride_tricks.sliding_window_view(signal, size)
            spectra = np.fft.rfft(views[self._ends[first:last] - start] * self._window)
            power = np.abs(spectra[:, 1 : self._power.shape[1] + 1]) ** 2
            columns = np.arange(first, last) // self._per_column
            distinct, starts = np.unique(columns, return_index=True)
            self._power[distinct] += np.add.reduceat(power, starts)

    def finish(self) -> NDArray[np.uint8]:
        """Shape (frequencies, times), highest first: 255 at the peak, and 0 RANGE_DB below it."""
        self.push(np.zeros_like(self._tail))
        level_db = 10 * np.log10(self._power.T[::-1] / self._per_column + 1e-20)
        floor_db = max(level_db.max(), FAINTEST_PEAK_DB) - RANGE_DB
        return np.asarray(np.clip((level_db - floor_db) / RANGE_DB, 0, 1) * 255, np.uint8)
