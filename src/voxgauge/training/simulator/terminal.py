"""What handsets and analogue lines do: filtering, overload, gain control and modulated noise."""

from dataclasses import dataclass
from typing import Any

import numpy as np
from scipy import signal as sp

from voxgauge.training.simulator import spectra
from voxgauge.training.simulator.chain import (
    FULL_HZ,
    NARROW_HZ,
    WIDE_HZ,
    Chain,
    Signal,
    Step,
    amplitude,
    unit_power,
)

# The modified IRS sending response of ITU-T P.830, annex D.
IRS_HZ = (50, 100, 125, 160, 200, 250, 300, 400, 500, 800, 1000, 1600, 2000, 3150, 3500, 4000)
IRS_DB = (
    -55,
    -31.7,
    -24.7,
    -17.2,
    -13.3,
    -10.3,
    -8.5,
    -7,
    -6.3,
    -4.9,
    -3.7,
    -0.5,
    0.1,
    2.1,
    -0.3,
    -3.5,
)
# Where the output filter of the MNRU starts to cut, at each rate.
MNRU_TOP_HZ = {NARROW_HZ: 3400, WIDE_HZ: 7000, FULL_HZ: 20000}


@dataclass(frozen=True)
class Telephone(Step):
    """Takes the call to 8 kHz, through the modified IRS sending filter or flat."""

    irs: bool

    def apply(self, chain: Chain) -> None:
        chain.set_rate(NARROW_HZ)
        if self.irs:
            chain.filter_at_same_level(lambda x: spectra.shape(x, NARROW_HZ, IRS_HZ, IRS_DB))


@dataclass(frozen=True)
class Bandpass(Step):
    """A Butterworth band-pass, with its phase distortion."""

    low_hz: float
    high_hz: float
    order: int

    def apply(self, chain: Chain) -> None:
        edges = [self.low_hz, min(self.high_hz, 0.49 * chain.rate_hz)]
        sections = sp.butter(self.order, edges, "bandpass", fs=chain.rate_hz, output="sos")
        chain.filter_at_same_level(lambda x: sp.sosfilt(sections, x))


@dataclass(frozen=True)
class Overload(Step):
    """Limits the signal `headroom_db` above the speech level, hard or as a soft curve."""

    headroom_db: float
    soft: bool = False

    def apply(self, chain: Chain) -> None:
        limit = np.float32(amplitude(self.headroom_db))
        chain.mark("clipped", np.abs(chain.signal) > limit)
        scaled = chain.signal / limit
        chain.signal = limit * (np.tanh(scaled) if self.soft else np.clip(scaled, -1, 1))


@dataclass(frozen=True)
class Pumping(Step):
    """A wandering gain, as from a poor level control or an echo suppressor."""

    depth_db: float
    changes_per_s: float

    def apply(self, chain: Chain) -> None:
        beats = np.arange(len(chain.signal)) * self.changes_per_s / chain.rate_hz
        knots = chain.rng.uniform(-self.depth_db / 2, self.depth_db / 2, int(beats[-1]) + 2)
        gain_db = np.interp(beats, np.arange(len(knots)), knots).astype(np.float32)
        chain.signal = chain.signal * 10 ** (gain_db / 20)


@dataclass(frozen=True)
class Mnru(Step):
    """The modulated noise reference unit of ITU-T P.810."""

    q_db: float

    def _noise(self, chain: Chain) -> Signal:
        return chain.rng.standard_normal(len(chain.signal), np.float32)

    def apply(self, chain: Chain) -> None:
        noise = self._noise(chain)
        chain.signal = chain.signal * (1 + np.float32(amplitude(-self.q_db)) * noise)
        top_hz = MNRU_TOP_HZ[chain.rate_hz]
        chain.filter(lambda x: spectra.shape(x, chain.rate_hz, [top_hz, top_hz * 1.1], [0, -50]))


@dataclass(frozen=True)
class ShapedMnru(Mnru):
    """Modulated by noise with about the spectrum of speech, as in full-band listening tests."""

    def _noise(self, chain: Chain) -> Signal:
        points_hz, gains_db = [50, 150, 500, 16000], [-20, 0, 0, -45]
        return unit_power(spectra.shape(super()._noise(chain), chain.rate_hz, points_hz, gains_db))

    def describe(self) -> dict[str, Any]:
        return {"step": "mnru", "q_db": self.q_db, "shaped": True}
