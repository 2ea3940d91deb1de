"""What electronics add to a line: whistles, hum and hiss. Each is made at the call's own rate."""

from dataclasses import dataclass

import numpy as np

from voxgauge.training.simulator import spectra
from voxgauge.training.simulator.chain import Chain, Step

_CYCLE_SIZE = 4096


@dataclass(frozen=True)
class Whistle(Step):
    """A sine whose pitch wanders by the share `wobble`."""

    hz: float
    snr_db: float
    wobble: float = 0

    def apply(self, chain: Chain) -> None:
        seconds = np.arange(len(chain.signal)) / chain.rate_hz
        if self.wobble:
            turn = 2 * np.pi * chain.rng.uniform(0.2, 3)
            seconds += self.wobble / turn * np.sin((turn * seconds).astype(np.float32))
        cycles = self.hz * seconds + chain.rng.random()
        phase = (2 * np.pi * (cycles - np.floor(cycles))).astype(np.float32)
        chain.add(np.sin(phase), self.snr_db)


@dataclass(frozen=True)
class Hum(Step):
    """A fundamental and its harmonics, which fall by `slope_db` an octave. Near 0 it is a buzz."""

    hz: float
    snr_db: float
    harmonics: int
    slope_db: float

    def apply(self, chain: Chain) -> None:
        rng = chain.rng
        numbers = np.arange(1, min(self.harmonics, int(0.45 * chain.rate_hz / self.hz)) + 1)
        gains_db = self.slope_db * np.log2(numbers) + rng.normal(0, 4, len(numbers))
        if rng.random() < 0.4:  # Mains hum is often weak in its even harmonics.
            gains_db -= 20 * (numbers % 2 == 0)
        lines = np.r_[0, 10 ** (gains_db / 20) * np.exp(2j * np.pi * rng.random(len(numbers)))]
        cycle = np.fft.irfft(lines, _CYCLE_SIZE)
        places = np.arange(len(chain.signal)) * (self.hz * _CYCLE_SIZE / chain.rate_hz)
        whole = places.astype(int)
        left, right = cycle[whole % _CYCLE_SIZE], cycle[(whole + 1) % _CYCLE_SIZE]
        chain.add(left + (places - whole) * (right - left), self.snr_db)


@dataclass(frozen=True)
class Hiss(Step):
    """White noise between two frequencies."""

    low_hz: float
    high_hz: float
    snr_db: float

    def apply(self, chain: Chain) -> None:
        edges_hz = [0.98 * self.low_hz, self.low_hz, self.high_hz, 1.02 * self.high_hz]
        white = chain.rng.standard_normal(len(chain.signal), np.float32)
        chain.add(spectra.shape(white, chain.rate_hz, edges_hz, [-100, 0, 0, -100]), self.snr_db)
