"""What reaches the microphone besides the talker: rooms, echo, noise, tones and other voices."""

from dataclasses import dataclass

import numpy as np
from scipy import signal as sp

from voxgauge import _core
from voxgauge.training.simulator import spectra
from voxgauge.training.simulator.call import WIDE_HZ, Call, Signal, Step, amplitude, unit_power
from voxgauge.training.simulator.sources import draw_file, draw_loop

# Spectral density of Hoth's room noise (IEEE 269).
HOTH_HZ = (100, 200, 400, 800, 1600, 2500, 4000, 5000, 6300, 8000)
HOTH_DB = (32.4, 27.6, 22.7, 17.8, 12.9, 9.6, 5.4, 2.6, -1.3, -6.6)


@dataclass(frozen=True)
class Room(Step):
    """A measured response (a synthetic one if there are none), its tail scaled by `tail_db`."""

    tail_db: float

    def apply(self, call: Call) -> None:
        rng = call.rng
        if call.sources.rooms:
            response = draw_file(call.sources.rooms, rng)
        else:
            decay = np.exp(-6.9 * np.arange(WIDE_HZ) / (WIDE_HZ * rng.uniform(0.15, 0.9)))
            response = (0.05 * decay * rng.standard_normal(WIDE_HZ)).astype(np.float32)
            response[0] = 1
        response = call.from_wide(response)
        direct = int(np.argmax(np.abs(response) > 0.5 * np.abs(response).max()))
        response[direct + call.rate_hz // 400 :] *= amplitude(self.tail_db)
        heard = sp.fftconvolve(call.signal, response)[direct : direct + len(call.signal)]
        call.signal = unit_power(heard) * np.sqrt(np.mean(np.square(call.signal)))


@dataclass(frozen=True)
class Echo(Step):
    """A delayed copy at `gain`, which comes round again scaled by `feedback`."""

    delay_ms: float
    gain: float
    feedback: float = 0

    def apply(self, call: Call) -> None:
        delay = round(self.delay_ms * call.rate_hz / 1000)
        echo = np.zeros_like(call.signal)
        for start in range(delay, len(echo), delay):
            earlier = slice(start - delay, min(start, len(echo) - delay))
            echo[start : start + delay] = call.signal[earlier] + self.feedback * echo[earlier]
        call.signal = call.signal + np.float32(self.gain) * echo


def _voices(call: Call, count: int) -> Signal:
    speakers = (call.sources.draw_bystander(call.rng, call.speaker) for _ in range(count))
    loops = (draw_loop(speaker.files, call.wide_size, call.rng) for speaker in speakers)
    return np.asarray(sum(_core.normalise(loop, WIDE_HZ) for loop in loops))


def _white(call: Call) -> Signal:
    return call.rng.standard_normal(call.wide_size, np.float32)


def _coloured(call: Call) -> Signal:
    points_hz = 62.5 * 2.0 ** np.arange(8)
    slope_db = call.rng.uniform(-9, 2) * np.arange(8) + call.rng.normal(0, 3, 8)
    return spectra.shape(_white(call), WIDE_HZ, points_hz, slope_db)


def _recorded(call: Call) -> Signal:
    if not call.sources.noises:
        return _coloured(call)
    noise = draw_loop(call.sources.noises, call.wide_size, call.rng)
    return spectra.shape(noise, WIDE_HZ, [100, 400, 1600, 6400], call.rng.normal(0, 4, 4))


def _sines(call: Call, frequencies_hz: spectra.Curve, gains: spectra.Curve) -> Signal:
    phase = 2 * np.pi * np.arange(call.wide_size) / WIDE_HZ
    waves = (g * np.sin(hz * phase + g * 100) for hz, g in zip(frequencies_hz, gains, strict=True))
    return np.asarray(sum(waves), np.float32)


def _hum(call: Call) -> Signal:
    harmonics = np.arange(1, call.rng.integers(2, 20))
    gains = call.rng.random(len(harmonics)) * harmonics ** -call.rng.uniform(0, 2)
    return _sines(call, call.rng.choice([50, 60]) * harmonics, gains)


def _tones(call: Call) -> Signal:
    """One or two sines: steady, in a cadence, or changing at every beat like dialled digits."""
    rng = call.rng
    beat = int(WIDE_HZ * np.exp(rng.uniform(np.log(0.05), np.log(2))))
    beats = np.arange(call.wide_size) // beat
    changes = rng.random() < 0.3
    pitches = np.exp(rng.uniform(np.log(200), np.log(3400), (rng.integers(1, 3), beats[-1] + 1)))
    hz = pitches[:, beats if changes else 0 * beats]
    tones = np.sin(2 * np.pi * np.cumsum(hz, axis=1) / WIDE_HZ).sum(axis=0)
    return np.asarray(tones * (beats % rng.integers(1, 4) == 0), np.float32)


def _clicks(call: Call) -> Signal:
    hits = call.rng.random(call.wide_size) < call.rng.uniform(1, 20) / WIDE_HZ
    ring = np.exp(-np.arange(400) / call.rng.uniform(2, 80)) * call.rng.standard_normal(400)
    return np.asarray(sp.oaconvolve(hits * _white(call), ring, "same"), np.float32)


NOISES = {
    "recorded": _recorded,
    "coloured": _coloured,
    "white": _white,
    "hoth": lambda call: spectra.shape(_white(call), WIDE_HZ, HOTH_HZ, HOTH_DB),
    "babble": lambda call: _voices(call, int(call.rng.integers(4, 12))),
    "talker": lambda call: _voices(call, 1),
    "hum": _hum,
    "tones": _tones,
    "clicks": _clicks,
}


@dataclass(frozen=True)
class Noise(Step):
    """Adds one of NOISES. The ratio is of the active speech level to the noise's mean power."""

    kind: str
    snr_db: float

    def apply(self, call: Call) -> None:
        noise = unit_power(call.from_wide(NOISES[self.kind](call)))
        call.signal = call.signal + noise * np.float32(amplitude(-self.snr_db))
