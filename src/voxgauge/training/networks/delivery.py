"""Varies what should not move a network's outputs."""

import numpy as np
from scipy import signal as sp

from voxgauge.training.simulator.chain import WIDE_HZ, Signal


def redelivered(signal: Signal, rate_hz: int, rng: np.random.Generator) -> tuple[Signal, int]:
    """A signal in 16-bit units as another system would deliver it, and its rate: with a slight
    tilt, either polarity, and at times another's resampler and rounding."""
    tilt = np.float32(rng.uniform(-0.25, 0.25))
    signal = (signal + tilt * np.roll(signal, 1)) * np.float32(rng.choice([-1, 1]))
    if rate_hz != WIDE_HZ and rng.random() < 0.35:
        taps, cutoff = 2 * rng.integers(18, 32) + 1, rng.uniform(0.48, 0.5)
        lowpass = sp.firwin(taps, cutoff, window=("kaiser", rng.uniform(4.5, 7))).astype(np.float32)
        signal, rate_hz = sp.resample_poly(signal, WIDE_HZ // rate_hz, 1, window=lowpass), WIDE_HZ
    if rng.random() < 0.5:  # Speech is at about 1600 steps.
        signal = np.rint(signal * np.float32(10 ** rng.uniform(-0.9, 0)))
    return signal, rate_hz
