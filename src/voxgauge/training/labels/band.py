"""What a clip's band costs on each scale. The loudness comparison cannot see it, because the
reference goes through the same filters as the signal."""

import math
from typing import NamedTuple

import numpy as np

# The share of clean speech's height above MOS 1 that each edge of the band leaves, on the wideband
# scale. At the telephone band this lies between G.107.1's 0.77 and TU Berlin's listeners' 0.6.
_TOP = {500: 0.08, 1000: 0.2, 1750: 0.4, 2500: 0.56, 3400: 0.72, 5000: 0.87, 7000: 1}
_BOTTOM = {80: 1, 160: 0.97, 300: 0.9, 500: 0.76, 1000: 0.5, 2000: 0.25}
# In a test that includes full-band speech, G.107.2 gives wideband speech 4.26 where the best has
# 4.5, and super-wideband speech all but the best.
_FULLBAND_TOP = {7000: 0.93, 14000: 0.99, 20000: 1}
# An uneven response is a matter of taste up to the first figure. Each dB more costs the second.
_FREE_COLOURATION_DB, _COLOURATION_COST = 1.5, 0.025


def _along(curve: dict[int, float], hz: float) -> float:
    return float(np.interp(math.log(max(hz, 1)), np.log(list(curve)), list(curve.values())))


class Band(NamedTuple):
    """The band of the speech as it was delivered."""

    low_hz: float
    high_hz: float
    colouration_db: float = 0
    """How uneven the response is within it."""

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


TELEPHONE = Band(300, 3400, 4.5)
"""What the narrowband scale forgives: the telephone band, through an IRS sending filter."""
