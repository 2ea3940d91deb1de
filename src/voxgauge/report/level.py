"""A trace of the level, of a fixed size, for a recording of any length."""

import numpy as np
from numpy.typing import NDArray

MAX_COLUMNS = 1000
MIN_COLUMN_S = 0.02
FLOOR_DBOV = -80


class LevelTrace:
    """Push a channel's samples from its very start."""

    def __init__(self, rate_hz: int, end_s: float) -> None:
        columns = min(max(int(end_s / MIN_COLUMN_S), 1), MAX_COLUMNS)
        self._edges = np.linspace(0, max(end_s * rate_hz, 1), columns + 1).round().astype(np.int64)
        self._energy = np.zeros(columns)
        self._position = 0

    def push(self, samples: NDArray[np.float32]) -> None:
        start, self._position = self._position, self._position + len(samples)
        first = int(np.searchsorted(self._edges, start, side="right")) - 1
        last = min(int(np.searchsorted(self._edges, self._position)), len(self._energy))
        if len(samples) and first < last:
            starts = np.maximum(self._edges[first:last] - start, 0)
            self._energy[first:last] += np.add.reduceat(np.square(samples, dtype=float), starts)

    def finish(self) -> NDArray[np.float64]:
        """The mean power of each column in dBov, from FLOOR_DBOV to 0."""
        level_dbov = 10 * np.log10(self._energy / np.diff(self._edges) + 1e-20)
        return np.asarray(np.clip(level_dbov, FLOOR_DBOV, 0))
