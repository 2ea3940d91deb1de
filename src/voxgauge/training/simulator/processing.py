"""Speech processing that leaves its mark: noise suppression and resynthesis."""

from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray
from scipy import ndimage

from voxgauge.training.simulator import spectra
from voxgauge.training.simulator.call import Call, Step, amplitude

Grid = NDArray[Any]  # (frames, bins)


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

    def apply(self, call: Call) -> None:
        size = call.rate_hz * int(call.rng.choice([20, 32])) // 1000
        noisy = spectra.analyse(call.signal, size)
        power = np.abs(noisy) ** 2 + 1e-9
        if self.kind == "mask":
            gain = self._mask(call, noisy, size)
        else:
            quiet = np.argsort(power.sum(axis=1))[2 : len(power) // 4 + 3]
            rule = {"subtraction": _subtraction_gain, "wiener": _wiener_gain}[self.kind]
            gain = rule(power, self.strength * power[quiet].mean(axis=0))
        gain = np.maximum(gain, amplitude(-self.depth_db)).astype(np.float32)
        call.signal = spectra.synthesise(noisy * gain, len(call.signal))

    def _mask(self, call: Call, noisy: Grid, size: int) -> Grid:
        rng = call.rng
        clean = spectra.analyse(call.reference, size)
        blur = (rng.uniform(0.3, 1.2), rng.uniform(0.3, 4))
        speech = ndimage.gaussian_filter(np.abs(clean) ** 2, blur)
        noise = ndimage.gaussian_filter(np.abs(noisy - clean) ** 2, blur) + 1e-9
        error = ndimage.gaussian_filter(rng.standard_normal(noise.shape, np.float32), (2, 5))
        error_db = error / error.std() * rng.uniform(1, 9)
        ratio = speech / (self.strength * noise) * 10 ** (error_db / 10)
        return np.asarray((ratio / (1 + ratio)) ** rng.uniform(0.5, 1.2))


@dataclass(frozen=True)
class Vocoder(Step):
    """Resynthesis from `bands` mel bands, with the phase disturbed by `jitter` radians and then
    partly recovered by Griffin-Lim rounds: the roughness and smear of a learned vocoder."""

    bands: int
    jitter: float
    rounds: int

    def apply(self, call: Call) -> None:
        size, overlap = call.rate_hz * 32 // 1000, 4
        estimate = spectra.analyse(call.signal, size, overlap)
        mel = np.log1p(np.linspace(0, call.rate_hz / 2, estimate.shape[1]) / 700)
        distance = mel * (self.bands - 1) / mel[-1] - np.arange(self.bands)[:, None]
        triangles = np.maximum(0, 1 - np.abs(distance)).astype(np.float32)
        means = np.abs(estimate) @ triangles.T / (triangles.sum(axis=1) + 1e-6)
        magnitude = means @ triangles
        turn = self.jitter * call.rng.standard_normal(estimate.shape, np.float32)
        estimate = estimate * (np.cos(turn) + 1j * np.sin(turn))
        for _ in range(self.rounds + 1):
            rebuilt = estimate * (magnitude / (np.abs(estimate) + 1e-9))
            call.signal = spectra.synthesise(rebuilt, len(call.signal), overlap)
            estimate = spectra.analyse(call.signal, size, overlap)
