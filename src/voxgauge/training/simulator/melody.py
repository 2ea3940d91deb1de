"""Synthetic hold music: the plain kinds, with few voices, that recorded tracks do not cover."""

import numpy as np

from voxgauge.training.simulator.chain import WIDE_HZ, Signal

SCALE = np.array([0, 2, 4, 5, 7, 9, 11])


def _voice(size: int, beat: int, key_hz: float, rng: np.random.Generator) -> Signal:
    """A random walk on the major scale, with one timbre."""
    notes, since = np.divmod(np.arange(size) + rng.integers(beat), beat)
    degrees = np.cumsum(rng.integers(-3, 4, notes[-1] + 1)) % 10
    hz = key_hz * 2 ** (degrees // 7 + SCALE[degrees % 7] / 12)
    vibrato = 1 + rng.choice([0, 0, 0.008]) * np.sin(2 * np.pi * 5.5 / WIDE_HZ * np.arange(size))
    phase = (2 * np.pi * (np.cumsum(hz[notes] * vibrato / WIDE_HZ) % 1)).astype(np.float32)
    harmonics = np.arange(1, min(rng.choice([3, 8, 40]), int(5000 / hz.max()) + 1) + 1)
    gains = rng.uniform(0.3, 1, len(harmonics)) * harmonics ** -rng.uniform(0.3, 2)
    cycle = np.sin(np.outer(np.linspace(0, 2 * np.pi, 2049), harmonics)) @ gains
    wave = cycle[(phase * (2048 / (2 * np.pi))).astype(int)]
    attack, decay = rng.uniform(20, 1200), rng.uniform(0, 5) / beat
    held = beat * np.minimum(1, rng.uniform(0.3, 1.5)) * (rng.random(len(hz)) < 0.85)
    release = np.clip((held[notes] - since) / rng.uniform(100, 1500), 0, 1)
    envelope = np.minimum(1, since / attack) * np.exp(-decay * since) * release
    return np.asarray(wave * envelope, np.float32)


def melody(size: int, rng: np.random.Generator) -> Signal:
    beat, key_hz = int(WIDE_HZ * rng.uniform(0.12, 0.6)), rng.uniform(55, 220)
    voices = [
        _voice(size, beat * int(rng.choice([1, 1, 2, 4])), key_hz * rng.choice([1, 2, 4]), rng)
        for _ in range(rng.choice([1, 1, 2, 3, 4]))
    ]
    drums = rng.standard_normal(size) * np.exp(-(np.arange(size) % beat) / rng.uniform(100, 900))
    return np.asarray(sum(voices) + rng.choice([0.001, 0.3]) * drums, np.float32)
