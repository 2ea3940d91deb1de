"""The falling map from a window's divergence to MOS: the method's only use of labels."""

import math
from collections.abc import Iterable, Sequence

import numpy as np
from numpy.typing import NDArray

from voxgauge.errors import UsageError
from voxgauge.evaluation.mapping import fit_monotone_cubic
from voxgauge.gan.divergence import norm
from voxgauge.gan.rater import Encoder
from voxgauge.gan.spectrogram import RATE_HZ, Floats
from voxgauge.gan.windows import map_windows
from voxgauge.models.file import Entries
from voxgauge.training.labels.mixing import LISTENER_DEVIATION
from voxgauge.training.rated_window import RatedWindow
from voxgauge.training.trainer import LEAST_RECORDINGS

MAP_POINTS = 65
TAIL = 0.02  # The map is flat over so much of each end, where few clips would steer a cubic.
CLEAN_MOS, NOISY_MOS = 4.3, 1.5
NOISE_RMS = 10 ** (-10 / 20)  # In louder noise the divergence levels off, or falls again.
UNKNOWN_DEVIATION = 4 / math.sqrt(12)  # Of a rating that could be anywhere on the scale.


def _divergences(encoder: Encoder, samples: NDArray[np.generic], rate_hz: int) -> list[float]:
    norms = map(norm, map_windows(encoder, samples, rate_hz))
    return [value for value in norms if value is not None]


def fitted_map(encoder: Encoder, recordings: Iterable[RatedWindow]) -> Entries:
    """The monotone cubic that fits the recordings' labels."""
    pairs = [(d, r.mos) for r in recordings for d in _divergences(encoder, r.samples, r.rate_hz)]
    if len(pairs) < LEAST_RECORDINGS:
        raise UsageError(
            f"only {len(pairs)} labelled clips have a divergence, and the map to MOS needs "
            f"{LEAST_RECORDINGS}"
        )
    divergences, labels = np.array(pairs).T
    cubic = fit_monotone_cubic(-divergences, labels)
    points = np.linspace(
        np.quantile(divergences, TAIL), np.quantile(divergences, 1 - TAIL), MAP_POINTS
    )
    mos = np.minimum.accumulate(np.clip(cubic(-points), 1, 5).astype(np.float32))
    error = math.sqrt(np.mean((np.interp(divergences, points, mos) - labels) ** 2))
    return {"map": [points, mos], "deviation": math.hypot(error, LISTENER_DEVIATION)}


def anchored_map(encoder: Encoder, windows: Sequence[Floats], seed: int) -> Entries:
    """For want of labels: a line from levelled clean windows to the same in white noise."""
    rng = np.random.default_rng(seed)
    noisy = [w + NOISE_RMS * rng.standard_normal(len(w), np.float32) for w in windows]
    sides = [
        [d for window in side for d in _divergences(encoder, window / 32, RATE_HZ)]
        for side in (windows, noisy)
    ]
    if not all(sides):
        raise UsageError("no recording is long enough to set the map to MOS; that takes about 2 s")
    points = [np.median(side) for side in sides]
    if points[1] <= points[0]:
        raise UsageError(
            "the generator does not tell its speech from noise; train it with more speech or "
            "more --steps"
        )
    return {"map": [points, [CLEAN_MOS, NOISY_MOS]], "deviation": UNKNOWN_DEVIATION}
