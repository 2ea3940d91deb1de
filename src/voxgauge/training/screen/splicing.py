"""Makes the screen's batches: speech spliced with, and laid over, sounds that are not speech."""

from collections.abc import Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray

from voxgauge.training.networks.delivery import recoloured
from voxgauge.training.screen.network import DELAY_STEPS, OUTPUTS, features
from voxgauge.training.screen.sounds import MUSIC, SPEECH, TONE, Sound
from voxgauge.training.simulator.chain import FRAMES_PER_S, NARROW_HZ, Signal, amplitude
from voxgauge.training.simulator.signalling import TONES

FRAMES_PER_STEP = 4
LENGTHS = (100, 200, 400, 400, 600, 760)  # In frames.
FRAME = NARROW_HZ // FRAMES_PER_S
Piece = tuple[Signal, NDArray[Any]]


def _cut(sounds: Sequence[Sound], frames: int, rng: np.random.Generator) -> tuple[Piece, str]:
    sound = sounds[int(rng.integers(len(sounds)))]
    start = rng.integers(len(sound.targets) - frames + 1)
    signal = sound.pcm[start * FRAME : (start + frames) * FRAME].astype(np.float32)
    return (signal, sound.targets[start : start + frames].astype(np.float32)), sound.kind


class Splicer:
    """Batch number n depends on nothing but n and the seed."""

    def __init__(
        self, speech: Sequence[Sound], others: Sequence[Sound], size: int, seed: int
    ) -> None:
        self._speech, self._size, self._seed = speech, size, seed
        self._backgrounds = [sound for sound in others if sound.kind not in TONES]
        # Some recorded noise is of crowds. Refusing a very noisy call is worse than rating a crowd,
        # so such noise comes more often under speech than alone.
        self._backgrounds += [sound for sound in others if sound.kind == "recorded"] * 2
        self._others = [s for i, s in enumerate(others) if s.kind != "recorded" or i % 2]

    def _other(self, frames: int, rng: np.random.Generator) -> Piece:
        (signal, targets), kind = _cut(self._others, frames, rng)
        is_faint = kind not in (*TONES, "music", "melody") and rng.random() < 0.4
        gain_db = rng.uniform(-50, -10) if is_faint else rng.normal(0, 7)
        return signal * np.float32(amplitude(gain_db)), targets

    def _talk(self, frames: int, rng: np.random.Generator) -> Piece:
        (signal, targets), _ = _cut(self._speech, frames, rng)
        if rng.random() < 0.4:  # Speech over noise or music is still speech.
            (background, kinds), _ = _cut(self._backgrounds, frames, rng)
            has_speech = targets[:, SPEECH].any()
            # The ratio is set in the band that carries words, where a rumble has little power.
            heard = np.diff(signal).std() / (np.diff(background).std() + 1) if has_speech else 1
            gain_db = rng.triangular(-22, 1, 8) if rng.random() < 0.75 else rng.uniform(-40, -20)
            signal += background * np.float32(heard * amplitude(gain_db))
            if not has_speech:
                targets[kinds[:, MUSIC] != 0, MUSIC] = np.nan
                targets[kinds[:, TONE] != 0, TONE] = np.nan
        return signal * np.float32(amplitude(rng.normal(0, 3))), targets

    def _row(self, frames: int, rng: np.random.Generator) -> tuple[NDArray[Any], NDArray[Any]]:
        cuts = rng.integers(frames, size=rng.choice([0, 0, 1, 1, 2]) * (frames > 200))
        pieces = [
            (self._other if rng.random() < 0.38 else self._talk)(size, rng)
            for size in np.diff(np.unique([0, *cuts, frames]))
        ]
        signal, targets = (np.concatenate(parts) for parts in zip(*pieces, strict=True))
        steps = targets.reshape(-1, FRAMES_PER_STEP, len(OUTPUTS)).mean(axis=1)
        signal = np.rint(recoloured(signal, rng))
        return features(signal, NARROW_HZ, len(steps) + DELAY_STEPS), steps

    def __call__(self, number: int) -> tuple[NDArray[Any], ...]:
        rng = np.random.default_rng([self._seed, number])
        frames = int(rng.choice(LENGTHS))
        rows = [self._row(frames, rng) for _ in range(self._size)]
        return tuple(np.stack(column) for column in zip(*rows, strict=True))
