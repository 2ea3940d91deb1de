"""Varies what should not move a network's outputs. Signals have their speech at about -26 dBov."""

import numpy as np
from scipy import signal as sp

from voxgauge.training.simulator.chain import FULL_HZ, NARROW_HZ, WIDE_HZ, Signal

# For each rate, the chance that another system delivers it at each higher one.
_UPSAMPLING = {NARROW_HZ: {WIDE_HZ: 0.35, FULL_HZ: 0.04}, WIDE_HZ: {FULL_HZ: 0.07}}


def recoloured(signal: Signal, rng: np.random.Generator) -> Signal:
    """With a slight tilt, and either polarity."""
    tilt = np.float32(rng.uniform(-0.25, 0.25))
    tilted = signal.copy()
    tilted[1:] += tilt * signal[:-1]
    return tilted if rng.random() < 0.5 else -tilted


def _upsampled(signal: Signal, factor: int, rng: np.random.Generator) -> Signal:
    """Resamplers differ in where they cut, and in how much of the image they leave above that."""
    reach = rng.integers(9, 20) if rng.random() < 0.7 else rng.integers(20, 50)
    window = ("kaiser", rng.uniform(4.5, 9))
    lowpass = sp.firwin(
        2 * reach * factor + 1, min(rng.uniform(0.92, 1.03), 1) / factor, window=window
    )
    return np.asarray(sp.resample_poly(signal, factor, 1, window=lowpass.astype(np.float32)))


def redelivered(signal: Signal, rate_hz: int, rng: np.random.Generator) -> tuple[Signal, int]:
    """The signal as another system would store it, and its rate: at times through another's
    resampler, and rounded to 16 bits at a lower level."""
    draw = rng.random()
    for higher_hz, chance in _UPSAMPLING.get(rate_hz, {}).items():
        if 0 <= draw < chance:
            signal, rate_hz = _upsampled(signal, higher_hz // rate_hz, rng), higher_hz
        draw -= chance
    if rng.random() < 0.4:
        steps = np.float32(32768 * 10 ** rng.uniform(-0.9, 0))
        signal = np.rint(signal * steps) / steps
    return signal, rate_hz
