"""The tones of a telephone network. Each maker returns `size` samples at 16 kHz, zero when off."""

from collections.abc import Callable, Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray
from scipy import signal as sp

from voxgauge.training.simulator.chain import WIDE_HZ

Wave = NDArray[Any]
Rng = np.random.Generator

# (frequencies in hertz, seconds on and off in turn), after the national tones of ITU-T E.180.
CALL_PROGRESS: dict[str, tuple[Sequence[float], Sequence[float]]] = {
    "ringback, North America": ((440, 480), (2, 4)),
    "ringback, Europe": ((425,), (1, 4)),
    "ringback, United Kingdom": ((400, 450), (0.4, 0.2, 0.4, 2)),
    "ringback, France": ((440,), (1.5, 3.5)),
    "ringback, Japan": ((384, 400, 416), (1, 2)),
    "ringback, Australia and India": ((375, 400, 425), (0.4, 0.2, 0.4, 2)),
    "ringback, China": ((450,), (1, 4)),
    "busy, North America": ((480, 620), (0.5, 0.5)),
    "busy, Europe": ((425,), (0.5, 0.5)),
    "busy, United Kingdom": ((400,), (0.375, 0.375)),
    "congestion, Europe": ((425,), (0.2, 0.2)),
    "congestion, North America": ((480, 620), (0.25, 0.25)),
    "dial, North America": ((350, 440), (1, 0)),
    "dial, Europe": ((425,), (1, 0)),
    "fax calling": ((1100,), (0.5, 3)),
    "fax answering": ((2100,), (3.3, 0.075)),
}
DTMF_HZ = (697, 770, 852, 941), (1209, 1336, 1477, 1633)


def _oscillate(hz: Wave, rng: Rng) -> Wave:
    cycles = np.cumsum(hz / WIDE_HZ) + rng.random()
    return np.asarray(np.sin((2 * np.pi * (cycles % 1)).astype(np.float32)))


def _turns(seconds: Sequence[float], size: int, rng: Rng) -> Wave:
    """For each sample, how many of the repeating spans have passed, from a random start."""
    ends = np.cumsum(seconds)
    laps, rest = np.divmod(np.arange(size) / WIDE_HZ + rng.uniform(0, ends[-1]), ends[-1])
    return np.asarray(laps.astype(int) * len(ends) + np.searchsorted(ends, rest, "right"))


def _cadenced(hz: Sequence[float], seconds: Sequence[float], size: int, rng: Rng) -> Wave:
    chord = sum(rng.uniform(0.5, 1) * _oscillate(np.full(size, f), rng) for f in hz)
    return np.asarray(chord * (_turns(seconds, size, rng) % 2 == 0))


def call_progress(size: int, rng: Rng) -> Wave:
    hz, seconds = list(CALL_PROGRESS.values())[rng.integers(len(CALL_PROGRESS))]
    pitch, pace = (rng.uniform(0.8, 1.3), rng.uniform(0.5, 1.3)) if rng.random() < 0.4 else (1, 1)
    return _cadenced([f * pitch for f in hz], [s * pace for s in seconds], size, rng)


def test_tone(size: int, rng: Rng) -> Wave:
    """Steady, in beeps, or swept."""
    hz = np.exp(rng.uniform(np.log(180), np.log(3300), 2))
    if rng.random() < 0.25:
        sweep = (np.arange(size) / (WIDE_HZ * rng.uniform(1, 12))) % 1
        return _oscillate(hz[0] * (hz[1] / hz[0]) ** sweep, rng)
    beat = (rng.uniform(0.1, 2), rng.uniform(0.1, 2) * rng.integers(2))
    return _cadenced(hz[: rng.integers(1, 3)].tolist(), beat, size, rng)


def dtmf(size: int, rng: Rng) -> Wave:
    """Dialled digits, or at times the three rising tones that announce a failed call."""
    turns = _turns(np.exp(rng.uniform(np.log(0.05), np.log((0.5, 0.8)))).tolist(), size, rng)
    if rng.random() < 0.1:
        return np.asarray(
            _oscillate(np.array([950, 1400, 1800, 0])[turns % 4], rng) * (turns % 4 < 3)
        )
    pair = sum(_oscillate(rng.choice(group, turns[-1] + 1)[turns], rng) for group in DTMF_HZ)
    return np.asarray(pair * (turns % 2 == 0))


def _keyed(size: int, rng: Rng) -> Wave:
    """V.21, which carries a fax's handshake."""
    bits = rng.integers(2, size=size * 300 // WIDE_HZ + 1)
    if rng.random() < 0.3:
        bits = np.resize([0, 1, 1, 1, 1, 1, 1, 0], len(bits))
    centre = rng.choice([1750, 1750, 1080])
    return _oscillate(centre + 100 - 200 * bits[np.arange(size) * 300 // WIDE_HZ], rng)


def _modulated(size: int, rng: Rng) -> Wave:
    """V.27ter, V.29 or V.17, which carry its pages."""
    carrier, baud = [(1800, 1600), (1800, 1200), (1700, 2400), (1800, 2400)][rng.integers(4)]
    symbols = 2 * rng.integers(4, size=(2, size * baud // WIDE_HZ + 1)) - 3.0
    i, q = sp.resample_poly(symbols, WIDE_HZ, baud, axis=1)[:, :size]
    phase = 2 * np.pi * carrier / WIDE_HZ * np.arange(size)
    return np.asarray(0.3 * (i * np.cos(phase) + q * np.sin(phase)))


def fax(size: int, rng: Rng) -> Wave:
    phases = [_oscillate(np.full(size, 2100), rng), _keyed(size, rng), _modulated(size, rng)]
    turns = _turns([s for _ in phases for s in (rng.uniform(0.7, 5), 0.075)], size, rng)
    return np.asarray(np.choose(turns // 2 % 3, phases) * (turns % 2 == 0))


TONES: dict[str, Callable[[int, Rng], Wave]] = {
    "call_progress": call_progress,
    "test_tone": test_tone,
    "dtmf": dtmf,
    "fax": fax,
}
