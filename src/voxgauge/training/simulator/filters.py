"""Linear filters and changes of rate. Each is applied to the reference too."""

from dataclasses import dataclass

import numpy as np
from scipy import signal as sp

from voxgauge.training.simulator import spectra
from voxgauge.training.simulator.chain import Chain, Step

BRICK_WALL = 0  # As an order.


def _cut(chain: Chain, kind: str, hz: float, order: int) -> None:
    hz = min(hz, 0.49 * chain.rate_hz)
    if order == BRICK_WALL:
        gains_db = [0, -100] if kind == "lowpass" else [-100, 0]
        edge_hz = [hz, hz + 150] if kind == "lowpass" else [0.7 * hz, hz]
        chain.filter_at_same_level(lambda x: spectra.shape(x, chain.rate_hz, edge_hz, gains_db))
    else:
        sections = sp.butter(order, hz, kind, fs=chain.rate_hz, output="sos")
        chain.filter_at_same_level(lambda x: spectra.recurse(sections, x))


@dataclass(frozen=True)
class Resample(Step):
    """Delivers the call at another rate, as a recorder or a sound card does."""

    rate_hz: int

    def apply(self, chain: Chain) -> None:
        chain.set_rate(self.rate_hz)


@dataclass(frozen=True)
class Lowpass(Step):
    """A Butterworth filter, or a brick wall if the order is 0."""

    hz: float
    order: int

    def apply(self, chain: Chain) -> None:
        _cut(chain, "lowpass", self.hz, self.order)


@dataclass(frozen=True)
class Highpass(Step):
    """A Butterworth filter, or a brick wall if the order is 0."""

    hz: float
    order: int

    def apply(self, chain: Chain) -> None:
        _cut(chain, "highpass", self.hz, self.order)


@dataclass(frozen=True)
class Notch(Step):
    """A dip of `gain_db`, or a resonance if that is positive, `octaves` wide at half its depth."""

    hz: float
    octaves: float
    gain_db: float

    def apply(self, chain: Chain) -> None:
        points_hz = self.hz * 2 ** (self.octaves * np.array([-0.8, -0.2, 0.2, 0.8]))
        gains_db = [0, self.gain_db, self.gain_db, 0]
        chain.filter_at_same_level(lambda x: spectra.shape(x, chain.rate_hz, points_hz, gains_db))


@dataclass(frozen=True)
class Tilt(Step):
    """A slope from 125 Hz to 8 kHz: muffled if it falls, and thin if it rises."""

    db_per_octave: float

    def apply(self, chain: Chain) -> None:
        gains_db = [-3 * self.db_per_octave, 3 * self.db_per_octave]
        chain.filter_at_same_level(lambda x: spectra.shape(x, chain.rate_hz, [125, 8000], gains_db))


@dataclass(frozen=True)
class Comb(Step):
    """A copy too early to be heard as an echo, as from a desk or from two open microphones."""

    delay_ms: float
    gain: float

    def apply(self, chain: Chain) -> None:
        delay = max(1, round(self.delay_ms * chain.rate_hz / 1000))
        chain.filter_at_same_level(lambda x: x + self.gain * np.pad(x, (delay, 0))[: len(x)])
