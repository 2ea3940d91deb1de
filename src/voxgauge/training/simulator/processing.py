"""Speech processing that leaves its mark: noise suppression and resynthesis."""

import ctypes
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray
from scipy import fft, ndimage

from voxgauge.audio.libraries import library
from voxgauge.training.simulator import spectra
from voxgauge.training.simulator.chain import Chain, Step, amplitude

Grid = NDArray[Any]  # (frames, bins)
_HOP_MS = 8  # Of the vocoders.


def _subtraction_gain(power: Grid, noise: Grid) -> Grid:
    return np.asarray(np.sqrt(np.maximum(1 - noise / power, 0)))


def _wiener_gain(power: Grid, noise: Grid) -> Grid:
    """Ephraim and Malah's decision-directed estimate of the speech-to-noise ratio."""
    gain = np.empty_like(power)
    previous = np.zeros(power.shape[1], np.float32)
    for t, observed in enumerate(power / noise):
        prior = 0.96 * previous + 0.04 * np.maximum(observed - 1, 0)
        gain[t] = prior / (1 + prior)
        previous = gain[t] ** 2 * observed
    return gain


@dataclass(frozen=True)
class Suppressor(Step):
    """Noise suppression, attenuating by `depth_db` at most.

    `subtraction` leaves musical noise and `wiener` dulls onsets. `mask` imitates a neural
    suppressor with the ideal ratio mask, blurred and with errors. `strength` is 1 for a fair
    estimate of the noise and higher for an eager one. It needs a call with no skipped frames.
    """

    kind: str
    depth_db: float
    strength: float

    def apply(self, chain: Chain) -> None:
        size = chain.rate_hz * int(chain.rng.choice([20, 32])) // 1000
        noisy = spectra.analyse(chain.signal, size)
        power = np.abs(noisy) ** 2 + 1e-9
        if self.kind == "mask":
            gain = self._mask(chain, noisy, size)
        else:
            quiet = np.argsort(power.sum(axis=1))[2 : len(power) // 4 + 3]
            rule = {"subtraction": _subtraction_gain, "wiener": _wiener_gain}[self.kind]
            gain = rule(power, self.strength * power[quiet].mean(axis=0))
        gain = np.maximum(gain, amplitude(-self.depth_db)).astype(np.float32)
        chain.signal = spectra.synthesise(noisy * gain, len(chain.signal))

    def _mask(self, chain: Chain, noisy: Grid, size: int) -> Grid:
        rng = chain.rng
        clean = spectra.analyse(chain.reference, size)
        blur = (rng.uniform(0.3, 1.2), rng.uniform(0.3, 4))
        speech = ndimage.gaussian_filter(np.abs(clean) ** 2, blur)
        noise = ndimage.gaussian_filter(np.abs(noisy - clean) ** 2, blur) + 1e-9
        error = ndimage.gaussian_filter(rng.standard_normal(noise.shape, np.float32), (2, 5))
        error_db = error / error.std() * rng.uniform(1, 9)
        ratio = speech / (self.strength * noise) * 10 ** (error_db / 10)
        return np.asarray((ratio / (1 + ratio)) ** rng.uniform(0.5, 1.2))


@dataclass(frozen=True)
class Denoiser(Step):
    """SpeexDSP's noise suppressor, as softphones have it: it tracks the noise as it goes."""

    depth_db: int

    def apply(self, chain: Chain) -> None:
        lib, frame, gain = library("speexdsp"), 2 * chain.frame_size, 1000
        # It hears the clip twice, to have learned the noise by the second time. It is a frame late.
        size = len(chain.signal)
        twice = np.resize(chain.signal * gain, (2 * size // frame + 2, frame))
        pcm = np.clip(twice, -32768, 32767).astype(np.int16)
        state = lib.speex_preprocess_state_init(frame, chain.rate_hz)
        set_noise_suppress = 18
        depth = ctypes.c_int32(-self.depth_db)
        lib.speex_preprocess_ctl(state, set_noise_suppress, ctypes.byref(depth))
        for row in pcm:
            lib.speex_preprocess_run(state, row.ctypes.data)
        lib.speex_preprocess_state_destroy(state)
        chain.signal = np.asarray(pcm.ravel()[size + frame : 2 * size + frame] / gain, np.float32)


def _wander(chain: Chain, shape: tuple[int, ...], hops: float, spread_db: float) -> Grid:
    """Random gains for a grid, which change every `hops` hops and about every 150 mels."""
    mel = np.log1p(np.linspace(0, chain.rate_hz / 2, shape[1]) / 700) * 1127
    across, along = (
        np.maximum(0, 1 - np.abs(places[:, None] - np.arange(int(places[-1]) + 2))).astype(
            np.float32
        )
        for places in (mel / 150, np.arange(shape[0]) / hops)
    )
    knots = chain.rng.standard_normal((along.shape[1], across.shape[1]), np.float32)
    return np.asarray(np.exp(along @ knots @ across.T * np.float32(spread_db * np.log(10) / 20)))


@dataclass(frozen=True)
class Vocoder(Step):
    """Resynthesis from `bands` mel bands, with the phase disturbed by `jitter` radians and then
    partly recovered by Griffin-Lim rounds: the roughness and smear of a learned vocoder."""

    bands: int
    jitter: float
    rounds: int

    def apply(self, chain: Chain) -> None:
        size, overlap = chain.rate_hz * 32 // 1000, 4
        estimate = spectra.analyse(chain.signal, size, overlap)
        mel = np.log1p(np.linspace(0, chain.rate_hz / 2, estimate.shape[1]) / 700)
        distance = mel * (self.bands - 1) / mel[-1] - np.arange(self.bands)[:, None]
        triangles = np.maximum(0, 1 - np.abs(distance)).astype(np.float32)
        means = np.abs(estimate) @ triangles.T / (triangles.sum(axis=1) + 1e-6)
        magnitude = means @ triangles
        turn = self.jitter * chain.rng.standard_normal(estimate.shape, np.float32)
        estimate = estimate * (np.cos(turn) + 1j * np.sin(turn))
        for _ in range(self.rounds + 1):
            rebuilt = estimate * (magnitude / (np.abs(estimate) + 1e-9))
            chain.signal = spectra.synthesise(rebuilt, len(chain.signal), overlap)
            estimate = spectra.analyse(chain.signal, size, overlap)


@dataclass(frozen=True)
class PulseVocoder(Step):
    """Source-filter resynthesis, as in very low-rate codecs: pulses up to `voiced_hz` and noise
    above, through an envelope that keeps `detail_ms` of the cepstrum."""

    detail_ms: float
    voiced_hz: float

    def apply(self, chain: Chain) -> None:
        size, overlap, length = chain.rate_hz * 32 // 1000, 4, len(chain.signal)
        power = np.abs(spectra.analyse(chain.signal, size, overlap)) ** 2 + 1e-6
        periods, voiced = self._pitch(chain, size // overlap)
        power, periods = self._received(chain, power, periods)
        hops = np.arange(length) / (size // overlap) + overlap / 2
        cycles = np.cumsum(1 / np.interp(hops, np.arange(len(periods)), periods))
        # Each pulse is shared between two samples, so that its period need not be whole.
        ramp = np.diff(cycles, prepend=0)
        pulses = np.maximum(0, 1 - np.abs(cycles - np.rint(cycles)) / ramp) / np.sqrt(ramp)
        buzz, hiss = (
            spectra.analyse(source.astype(np.float32), size, overlap)
            for source in (pulses, chain.rng.standard_normal(length))
        )
        hz = np.linspace(0, chain.rate_hz / 2, power.shape[1])
        share = voiced[: len(power), None] / (1 + (hz / self.voiced_hz) ** 6)
        source = np.sqrt(share) * buzz + np.sqrt(1 - share) * hiss

        # Keeping only the causal half of the cepstrum gives the envelope minimum phase.
        cepstrum = fft.irfft(np.log(ndimage.uniform_filter1d(power, 5) + 1e-4))
        cepstrum[:, round(self.detail_ms * chain.rate_hz / 1000) :] = 0
        cepstrum[:, 0] /= 2
        made = source * np.exp(fft.rfft(cepstrum))
        made *= np.sqrt(power.sum(axis=1) / (np.square(np.abs(made)).sum(axis=1) + 1e-9))[:, None]
        chain.signal = spectra.synthesise(made, length, overlap)

    def _received(self, chain: Chain, power: Grid, periods: Grid) -> tuple[Grid, Grid]:
        """The parameters as the decoder gets them."""
        return power, periods

    @staticmethod
    def _pitch(chain: Chain, hop: int) -> tuple[Grid, Grid]:
        """Each hop's period in samples, and whether it is voiced."""
        power = np.abs(spectra.analyse(chain.signal, 8 * hop, 8)[2:, :96]) ** 2
        likeness = fft.irfft(np.sqrt(power), 8 * hop)
        shortest = chain.rate_hz // 400
        candidates = likeness[:, shortest : chain.rate_hz // 65] / (likeness[:, :1] + 1e-9)
        periods = ndimage.median_filter(candidates.argmax(axis=1) + shortest, 7)
        return periods, ndimage.median_filter(candidates.max(axis=1), 3) > 0.2


@dataclass(frozen=True)
class ParametricVocoder(PulseVocoder):
    """A pulse vocoder whose parameters went through a low-rate channel. The envelope is sent
    every `frame_ms` with errors of `error_db`, and the pitch in steps of `pitch_step` semitones."""

    frame_ms: float
    error_db: float
    pitch_step: float

    def _received(self, chain: Chain, power: Grid, periods: Grid) -> tuple[Grid, Grid]:
        if self.pitch_step:
            steps_per_octave = 12 / self.pitch_step
            periods = 2 ** (np.rint(np.log2(periods) * steps_per_octave) / steps_per_octave)
        hops = self.frame_ms / _HOP_MS
        slow = ndimage.uniform_filter1d(power, max(1, round(hops)), axis=0)
        return np.maximum(slow, 1e-6) * _wander(
            chain, power.shape, hops, self.error_db
        ) ** 2, periods


@dataclass(frozen=True)
class Smear(Step):
    """The marks of a low-rate learned codec. The waveform is kept up to `from_hz`. Above that the
    harmonics blur into noise, and everywhere the envelope is wrong by `error_db`, differently in
    each frame of `frame_ms`."""

    from_hz: float
    error_db: float
    frame_ms: float

    def apply(self, chain: Chain) -> None:
        size, overlap = chain.rate_hz * 32 // 1000, 4
        speech = spectra.analyse(chain.signal, size, overlap)
        white = chain.rng.standard_normal(len(chain.signal), np.float32)
        # A generator's noise follows the glottal pulses in part, which is heard as roughness.
        pulsed = white * np.abs(chain.signal) ** np.float32(chain.rng.uniform(0, 1))
        blur = (3, 9)
        envelope = np.maximum(ndimage.uniform_filter(np.abs(speech) ** 2, blur), 0)
        noise = spectra.analyse(pulsed.astype(np.float32), size, overlap)
        noise *= np.sqrt(
            envelope / np.maximum(ndimage.uniform_filter(np.abs(noise) ** 2, blur), 1e-9)
        )
        hz = np.linspace(0, chain.rate_hz / 2, speech.shape[1], dtype=np.float32)
        kept = 1 / (1 + (hz / self.from_hz) ** 3)
        made = np.sqrt(kept) * speech + np.sqrt(1 - kept) * noise
        made *= _wander(chain, made.shape, self.frame_ms / _HOP_MS, self.error_db)
        chain.signal = spectra.synthesise(made, len(chain.signal), overlap)
