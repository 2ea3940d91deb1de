"""What reaches the microphone besides the talker: rooms, echo, noise, tones and other voices."""

from dataclasses import dataclass

import numpy as np
from scipy import signal as sp

from voxgauge import _core
from voxgauge.training.simulator import spectra
from voxgauge.training.simulator.chain import WIDE_HZ, Chain, Signal, Step, amplitude, unit_power
from voxgauge.training.simulator.sources import draw_file, draw_loop

# Spectral density of Hoth's room noise (IEEE 269).
HOTH_HZ = (100, 200, 400, 800, 1600, 2500, 4000, 5000, 6300, 8000)
HOTH_DB = (32.4, 27.6, 22.7, 17.8, 12.9, 9.6, 5.4, 2.6, -1.3, -6.6)


@dataclass(frozen=True)
class Room(Step):
    """A measured response (a synthetic one if there are none), its tail scaled by `tail_db`."""

    tail_db: float

    def apply(self, chain: Chain) -> None:
        rng = chain.rng
        if chain.sources.rooms:
            response = draw_file(chain.sources.rooms, rng)
        else:
            decay = np.exp(-6.9 * np.arange(WIDE_HZ) / (WIDE_HZ * rng.uniform(0.15, 0.9)))
            response = (0.05 * decay * rng.standard_normal(WIDE_HZ)).astype(np.float32)
            response[0] = 1
        response = chain.from_wide(response)
        direct = int(np.argmax(np.abs(response) > 0.5 * np.abs(response).max()))
        response[direct + chain.rate_hz // 400 :] *= amplitude(self.tail_db)
        heard = sp.fftconvolve(chain.signal, response)[direct : direct + len(chain.signal)]
        chain.signal = unit_power(heard) * np.sqrt(np.mean(np.square(chain.signal)))


@dataclass(frozen=True)
class Echo(Step):
    """A delayed copy at `gain`, which comes round again scaled by `feedback`."""

    delay_ms: float
    gain: float
    feedback: float = 0

    def apply(self, chain: Chain) -> None:
        delay = round(self.delay_ms * chain.rate_hz / 1000)
        echo = np.zeros_like(chain.signal)
        for start in range(delay, len(echo), delay):
            earlier = slice(start - delay, min(start, len(echo) - delay))
            echo[start : start + delay] = chain.signal[earlier] + self.feedback * echo[earlier]
        chain.signal = chain.signal + np.float32(self.gain) * echo


def _voices(chain: Chain, count: int) -> Signal:
    speakers = (chain.sources.draw_bystander(chain.rng, chain.speaker) for _ in range(count))
    loops = (draw_loop(speaker.files, chain.wide_size, chain.rng) for speaker in speakers)
    return np.asarray(sum(_core.normalise(loop, WIDE_HZ) for loop in loops))


def _white(chain: Chain) -> Signal:
    return chain.rng.standard_normal(chain.wide_size, np.float32)


def _coloured(chain: Chain) -> Signal:
    points_hz = 62.5 * 2.0 ** np.arange(8)
    slope_db = chain.rng.uniform(-9, 2) * np.arange(8) + chain.rng.normal(0, 3, 8)
    return spectra.shape(_white(chain), WIDE_HZ, points_hz, slope_db)


def _recorded(chain: Chain) -> Signal:
    if not chain.sources.noises:
        return _coloured(chain)
    noise = draw_loop(chain.sources.noises, chain.wide_size, chain.rng)
    return spectra.shape(noise, WIDE_HZ, [100, 400, 1600, 6400], chain.rng.normal(0, 4, 4))


def _sines(chain: Chain, frequencies_hz: spectra.Curve, gains: spectra.Curve) -> Signal:
    phase = 2 * np.pi * np.arange(chain.wide_size) / WIDE_HZ
    waves = (g * np.sin(hz * phase + g * 100) for hz, g in zip(frequencies_hz, gains, strict=True))
    return np.asarray(sum(waves), np.float32)


def _hum(chain: Chain) -> Signal:
    harmonics = np.arange(1, chain.rng.integers(2, 20))
    gains = chain.rng.random(len(harmonics)) * harmonics ** -chain.rng.uniform(0, 2)
    return _sines(chain, chain.rng.choice([50, 60]) * harmonics, gains)


def _tones(chain: Chain) -> Signal:
    """One or two sines: steady, in a cadence, or changing at every beat like dialled digits."""
    rng = chain.rng
    beat = int(WIDE_HZ * np.exp(rng.uniform(np.log(0.05), np.log(2))))
    beats = np.arange(chain.wide_size) // beat
    changes = rng.random() < 0.3
    pitches = np.exp(rng.uniform(np.log(200), np.log(3400), (rng.integers(1, 3), beats[-1] + 1)))
    hz = pitches[:, beats if changes else 0 * beats]
    tones = np.sin(2 * np.pi * np.cumsum(hz, axis=1) / WIDE_HZ).sum(axis=0)
    return np.asarray(tones * (beats % rng.integers(1, 4) == 0), np.float32)


def _clicks(chain: Chain) -> Signal:
    hits = chain.rng.random(chain.wide_size) < chain.rng.uniform(1, 20) / WIDE_HZ
    ring = np.exp(-np.arange(400) / chain.rng.uniform(2, 80)) * chain.rng.standard_normal(400)
    return np.asarray(sp.oaconvolve(hits * _white(chain), ring, "same"), np.float32)


NOISES = {
    "recorded": _recorded,
    "coloured": _coloured,
    "white": _white,
    "hoth": lambda chain: spectra.shape(_white(chain), WIDE_HZ, HOTH_HZ, HOTH_DB),
    "babble": lambda chain: _voices(chain, int(chain.rng.integers(4, 12))),
    "talker": lambda chain: _voices(chain, 1),
    "hum": _hum,
    "tones": _tones,
    "clicks": _clicks,
}


@dataclass(frozen=True)
class Noise(Step):
    """Adds one of NOISES. The ratio is of the active speech level to the noise's mean power."""

    kind: str
    snr_db: float

    def apply(self, chain: Chain) -> None:
        noise = unit_power(chain.from_wide(NOISES[self.kind](chain)))
        chain.signal = chain.signal + noise * np.float32(amplitude(-self.snr_db))
