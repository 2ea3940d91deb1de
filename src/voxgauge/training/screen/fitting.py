"""Trains the screen on a corpus's speech, spliced with and laid over sounds that are not speech."""

from collections.abc import Sequence
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np
import torch
from numpy.typing import NDArray
from torch.nn import functional
from tqdm import trange

from voxgauge import _core
from voxgauge.models.file import encode_model
from voxgauge.training.labels.labellers import uses_bfloat16
from voxgauge.training.networks.delivery import redelivered
from voxgauge.training.networks.descent import Descent
from voxgauge.training.screen.network import OUTPUTS, Screen, features
from voxgauge.training.screen.sounds import Sound, make_sound
from voxgauge.training.simulator.chain import FRAMES_PER_S, NARROW_HZ, amplitude
from voxgauge.training.simulator.corpus import Clip
from voxgauge.training.simulator.signalling import TONES
from voxgauge.training.simulator.sources import Sources
from voxgauge.training.workers import map_in_order

BATCH_SIZE = 32
LEARNING_RATE = 3e-3
FRAMES_PER_STEP = 4
LENGTHS = (100, 200, 260, 400, 400, 600)
FRAME = NARROW_HZ // FRAMES_PER_S
Piece = tuple[NDArray[np.float32], NDArray[Any]]


def _at_telephone_rate(sound: Sound) -> Sound:
    pcm = _core.resample(sound.pcm, sound.rate_hz, NARROW_HZ).clip(-32767, 32767)
    return Sound(sound.kind, pcm.astype(np.int16), NARROW_HZ, sound.targets)


def _sound(sources: Sources, music: Sequence[Path], seed: int, number: int) -> Sound:
    return _at_telephone_rate(make_sound(sources, music, seed, number))


def speech_of(clip: Clip) -> Sound:
    speech, steps = clip.frames()["speech"], clip.entry["steps"]
    targets = np.zeros((len(speech), len(OUTPUTS)), np.float16)
    targets[:, 0] = speech
    if any(step["step"] == "echo" or step.get("kind") == "talker" for step in steps):
        targets[~speech, 0] = np.nan
    if any(step.get("kind") == "tones" for step in steps):
        targets[~speech, 1] = np.nan
    pcm = (clip.signal() * 20000).astype(np.int16)
    return _at_telephone_rate(Sound("speech", pcm, clip.rate_hz, targets))


class Splicer:
    def __init__(self, speech: Sequence[Sound], others: Sequence[Sound], seed: int) -> None:
        self.rng = np.random.default_rng(seed)
        self._speech = speech
        self._backgrounds = [sound for sound in others if sound.kind not in TONES]
        # Some recorded noise is of crowds. Refusing a very noisy call is worse than rating a crowd,
        # so such noise comes more often under speech than alone.
        self._backgrounds += [sound for sound in others if sound.kind == "recorded"] * 2
        self._others = [s for i, s in enumerate(others) if s.kind != "recorded" or i % 2]

    def _cut(self, sounds: Sequence[Sound], frames: int, gain_db: float) -> Piece:
        sound = sounds[int(self.rng.integers(len(sounds)))]
        start = self.rng.integers(len(sound.targets) - frames + 1)
        pcm = sound.pcm[start * FRAME : (start + frames) * FRAME]
        return pcm * np.float32(amplitude(gain_db)), sound.targets[start : start + frames].copy()

    def _piece(self, frames: int) -> Piece:
        rng = self.rng
        if rng.random() < 0.36:
            return self._cut(self._others, frames, rng.normal(0, 7))
        signal, targets = self._cut(self._speech, frames, 0)
        if rng.random() < 0.45:  # Speech over noise or music is still speech.
            background, kinds = self._cut(self._backgrounds, frames, 0)
            # Set in the band that carries words, where a rumble has little of its power.
            heard = (
                np.diff(signal).std() / (np.diff(background).std() + 1)
                if targets[:, 0].any()
                else 1
            )
            background *= np.float32(heard * amplitude(rng.triangular(-22, 1, 8)))
            signal += background
            if not targets[:, 0].any():
                targets[:, 1:] = np.where(kinds[:, 1:] == 0, targets[:, 1:], np.nan)
        return signal, targets

    def _row(self, frames: int) -> Piece:
        cuts = self.rng.integers(frames, size=self.rng.choice([0, 0, 1, 1, 2]) * (frames > 200))
        sizes = np.diff(np.unique([0, *cuts, frames]))
        signals, targets = zip(*map(self._piece, sizes), strict=True)
        steps = np.concatenate(targets).reshape(-1, FRAMES_PER_STEP, len(OUTPUTS))
        heard = redelivered(np.concatenate(signals), NARROW_HZ, self.rng)
        return features(*heard), steps.mean(axis=1, dtype=np.float32)

    def batch(self) -> list[torch.Tensor]:
        frames = int(self.rng.choice(LENGTHS))
        rows = [self._row(frames) for _ in range(BATCH_SIZE)]
        return [torch.from_numpy(np.stack(column)) for column in zip(*rows, strict=True)]


def fit(splicer: Splicer, steps: int, seed: int) -> Screen:
    torch.manual_seed(seed)
    screen = Screen()
    screen.input.standardise_like(splicer.batch()[0])
    descent = Descent(screen, steps, LEARNING_RATE)
    for _ in trange(steps, desc="training", disable=None):
        spectra, targets = splicer.batch()
        with torch.autocast("cpu", torch.bfloat16, uses_bfloat16()):
            odds = screen(spectra)
        known = targets.isfinite()
        descent.step(
            functional.binary_cross_entropy_with_logits(odds, targets.nan_to_num(), known.float())
        )
    return screen


def train_screen(
    clips: Sequence[Clip],
    sources: Sources,
    music: Sequence[Path],
    *,
    sounds: int,
    steps: int,
    model_id: str | None = None,
    seed: int = 0,
) -> bytes:
    """The screen's file, which the core builds in."""
    speech = [speech_of(c) for c in clips if c.has_speech and c.entry["split"] == "train"]
    others = map_in_order(partial(_sound, sources, music, seed), range(sounds), 1, "simulating")
    screen = fit(Splicer(speech, list(others), seed), steps, seed)
    return encode_model("screen", dict(screen.entries()), model_id)
