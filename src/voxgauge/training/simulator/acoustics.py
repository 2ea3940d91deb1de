"""What reaches the microphone besides the talker: rooms, echo, noise, tones and other voices."""

from dataclasses import dataclass

import numpy as np
from scipy import signal as sp

from voxgauge import _core
from voxgauge.training.simulator import spectra
from voxgauge.training.simulator.chain import (
    FRAMES_PER_S,
    WIDE_HZ,
    Chain,
    Signal,
    Step,
    amplitude,
    unit_power,
)
from voxgauge.training.simulator.sources import draw_file, draw_loop

# Spectral density of Hoth's room noise (IEEE 269).
HOTH_HZ = (100, 200, 400, 800, 1600, 2500, 4000, 5000, 6300, 8000)
HOTH_DB = (32.4, 27.6, 22.7, 17.8, 12.9, 9.6, 5.4, 2.6, -1.3, -6.6)
_LOG_60_DB = 6.9


def _reverberate(chain: Chain, response: Signal, direct: int) -> None:
    """Keeps the level, and the direct sound in its place."""
    heard = sp.fftconvolve(chain.signal, response)[direct : direct + len(chain.signal)]
    chain.signal = unit_power(heard) * np.sqrt(np.mean(np.square(chain.signal)))


@dataclass(frozen=True)
class Room(Step):
    """A measured response (a synthetic one if there are none), its tail scaled by `tail_db`."""

    tail_db: float

    def apply(self, chain: Chain) -> None:
        rng, size = chain.rng, chain.source_hz
        if chain.sources.rooms:
            response = draw_file(chain.sources.rooms, rng, chain.source_hz)
        else:
            decay = np.exp(-_LOG_60_DB * np.arange(size) / (size * rng.uniform(0.15, 0.9)))
            response = (0.05 * decay * rng.standard_normal(size)).astype(np.float32)
            response[0] = 1
        response = chain.from_source(response)
        direct = int(np.argmax(np.abs(response) > 0.5 * np.abs(response).max()))
        response[direct + chain.rate_hz // 400 :] *= amplitude(self.tail_db)
        _reverberate(chain, response, direct)


@dataclass(frozen=True)
class Hall(Step):
    """Long synthetic reverberation, `drr_db` under the direct sound. Its treble dies first."""

    rt60_s: float
    drr_db: float

    def apply(self, chain: Chain) -> None:
        rng, rate_hz = chain.rng, chain.rate_hz
        seconds = np.arange(int(0.8 * self.rt60_s * rate_hz), dtype=np.float32) / rate_hz
        noise = rng.standard_normal(len(seconds), np.float32)
        bass = spectra.shape(noise, rate_hz, [1000, 8000], [0, -24])
        decay = -_LOG_60_DB * seconds / self.rt60_s
        tail = bass * np.exp(decay) + (noise - bass) * np.exp(decay * rng.uniform(1.3, 3))
        # The ratio is set for the frequencies at which speech has its power.
        power = np.abs(np.fft.rfft(tail, 4 * rate_hz)[4 * 200 : 4 * 1000]) ** 2
        tail *= amplitude(-self.drr_db) / np.sqrt(power.mean())
        first_reflection = np.zeros(int(rng.uniform(0.004, 0.03) * rate_hz))
        _reverberate(chain, np.concatenate([[1], first_reflection, tail], dtype=np.float32), 0)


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
    rate_hz = chain.source_hz if count == 1 else WIDE_HZ  # A crowd is far off, and has no treble.
    size = chain.frame_count * rate_hz // FRAMES_PER_S
    loops = (draw_loop(speaker.files, size, chain.rng, rate_hz) for speaker in speakers)
    voices = np.asarray(sum(_core.normalise(loop, rate_hz) for loop in loops))
    return _core.resample(voices, rate_hz, chain.source_hz)


def _white(chain: Chain) -> Signal:
    return chain.rng.standard_normal(chain.source_size, np.float32)


def _coloured(chain: Chain) -> Signal:
    octaves = np.arange(8 if chain.source_hz == WIDE_HZ else 10)
    slope_db = chain.rng.uniform(-9, 2) * octaves + chain.rng.normal(0, 3, len(octaves))
    return spectra.shape(_white(chain), chain.source_hz, 62.5 * 2.0**octaves, slope_db)


def _hoth(chain: Chain) -> Signal:
    """The standard ends at 8 kHz. Above that, its last slope is carried on."""
    return spectra.shape(_white(chain), chain.source_hz, (*HOTH_HZ, 24000), (*HOTH_DB, -31))


def _recorded(chain: Chain) -> Signal:
    if not chain.sources.noises:
        return _coloured(chain)
    noise = draw_loop(chain.sources.noises, chain.source_size, chain.rng, chain.source_hz)
    return spectra.shape(noise, chain.source_hz, [100, 400, 1600, 6400], chain.rng.normal(0, 4, 4))


def _sines(chain: Chain, frequencies_hz: spectra.Curve, gains: spectra.Curve) -> Signal:
    phase = 2 * np.pi * np.arange(chain.source_size) / chain.source_hz
    waves = (g * np.sin(hz * phase + g * 100) for hz, g in zip(frequencies_hz, gains, strict=True))
    return np.asarray(sum(waves), np.float32)


def _hum(chain: Chain) -> Signal:
    harmonics = np.arange(1, chain.rng.integers(2, 20))
    gains = chain.rng.random(len(harmonics)) * harmonics ** -chain.rng.uniform(0, 2)
    return _sines(chain, chain.rng.choice([50, 60]) * harmonics, gains)


def _tones(chain: Chain) -> Signal:
    """One or two sines: steady, in a cadence, or changing at every beat like dialled digits."""
    rng = chain.rng
    beat = int(chain.source_hz * np.exp(rng.uniform(np.log(0.05), np.log(2))))
    beats = np.arange(chain.source_size) // beat
    changes = rng.random() < 0.3
    pitches = np.exp(rng.uniform(np.log(200), np.log(3400), (rng.integers(1, 3), beats[-1] + 1)))
    hz = pitches[:, beats if changes else 0 * beats]
    tones = np.sin(2 * np.pi * np.cumsum(hz, axis=1) / chain.source_hz).sum(axis=0)
    return np.asarray(tones * (beats % rng.integers(1, 4) == 0), np.float32)


def _clicks(chain: Chain) -> Signal:
    hits = chain.rng.random(chain.source_size) < chain.rng.uniform(1, 20) / chain.source_hz
    ring = np.exp(-np.arange(400) / chain.rng.uniform(2, 80)) * chain.rng.standard_normal(400)
    return np.asarray(sp.oaconvolve(hits * _white(chain), ring, "same"), np.float32)


NOISES = {
    "recorded": _recorded,
    "coloured": _coloured,
    "white": _white,
    "hoth": _hoth,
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
        chain.add(chain.from_source(NOISES[self.kind](chain)), self.snr_db)
