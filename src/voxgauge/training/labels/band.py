"""What a clip's band costs on each scale. The loudness comparison cannot see it, because the
reference goes through the same filters as the signal."""

import math
from collections.abc import Mapping
from typing import Any, NamedTuple

import numpy as np

from voxgauge.training.labels.anchors import Steps

# The share of clean speech's height above MOS 1 that each edge of the band leaves, on the wideband
# scale. At the telephone band this lies between G.107.1's 0.77 and TU Berlin's listeners' 0.6.
_TOP = {500: 0.08, 1000: 0.2, 1750: 0.35, 2500: 0.52, 3400: 0.68, 4000: 0.745, 5000: 0.84, 7000: 1}
_BOTTOM = {80: 1, 160: 0.97, 300: 0.9, 500: 0.74, 1000: 0.46, 2000: 0.22}
# In a test that includes full-band speech, G.107.2 gives wideband speech 4.26 where the best has
# 4.5, and super-wideband speech all but the best.
_FULLBAND_TOP = {7000: 0.93, 14000: 0.99, 20000: 1}
# An uneven response is a matter of taste up to the first figure. Each dB more costs the second.
_FREE_COLOURATION_DB, _COLOURATION_COST = 1.5, 0.025
_TILT_ALLOWANCE_DB = 9


def _along(curve: dict[int, float], hz: float) -> float:
    return float(np.interp(math.log(max(hz, 1)), np.log(list(curve)), list(curve.values())))


def _filter_edges(steps: Steps, rate_hz: int) -> tuple[float, float]:
    """The band that the recipe's steep filters leave."""
    low_hz, high_hz = 0.0, rate_hz / 2
    for step in steps:
        match step:
            case {"step": "bandpass"}:
                low_hz, high_hz = max(low_hz, step["low_hz"]), min(high_hz, step["high_hz"])
            case {"step": "highpass"}:
                low_hz = max(low_hz, step["hz"])
            case {"step": "lowpass"}:
                high_hz = min(high_hz, step["hz"])
            case {"step": "telephone", "irs": True}:
                low_hz = max(low_hz, TELEPHONE.low_hz)
    return low_hz, high_hz


class Band(NamedTuple):
    """The band of the speech as it was delivered."""

    low_hz: float
    high_hz: float
    colouration_db: float = 0
    """How uneven the response is within it."""

    @classmethod
    def of(cls, measured: Mapping[str, Any], steps: Steps, rate_hz: int) -> "Band":
        """From the simulator's measurements of a clip."""
        low_hz, high_hz = measured["band_hz"]
        # The simulator puts an edge where a filter has lost 10 dB. A steep filter passes nothing
        # beyond that, but much is still heard beyond it on a tilt.
        for slope in (step["db_per_octave"] for step in steps if step["step"] == "tilt"):
            widening = 2 ** (_TILT_ALLOWANCE_DB / max(abs(slope), 1))
            if slope > 0:
                low_hz = max(low_hz / widening, min(low_hz, _filter_edges(steps, rate_hz)[0]))
            else:
                top_hz = min(measured["source_band_hz"][1], _filter_edges(steps, rate_hz)[1])
                high_hz = min(high_hz * widening, max(high_hz, top_hz))
        return cls(low_hz, high_hz, measured["colouration_db"])

    def _factors(self) -> tuple[float, float, float]:
        uneven_db = max(0, self.colouration_db - _FREE_COLOURATION_DB)
        colour = math.exp(-_COLOURATION_COST * uneven_db)
        return _along(_BOTTOM, self.low_hz), _along(_TOP, self.high_hz), colour

    def shares(self) -> tuple[float, float, float]:
        """What it leaves of the score on the wideband, narrowband and fullband scales."""
        wide = math.prod(self._factors())
        forgiven = zip(self._factors(), TELEPHONE._factors(), strict=True)
        narrow = math.prod(min(1, factor / usual) for factor, usual in forgiven)
        return wide, narrow, wide * _along(_FULLBAND_TOP, self.high_hz)

    @property
    def is_narrow(self) -> bool:
        """Whether it would fit in a signal at 8 kHz, give or take a filter's skirt."""
        return self.high_hz < 4400


TELEPHONE = Band(350, 3400, 3.5)
"""What the narrowband scale forgives: the telephone band, through an IRS sending filter."""
