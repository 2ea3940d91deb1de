"""Makes the clips without speech that the screen learns from."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from voxgauge import _core
from voxgauge.training.screen.network import OUTPUTS
from voxgauge.training.simulator import spectra
from voxgauge.training.simulator.acoustics import NOISES, Noise, Room
from voxgauge.training.simulator.chain import WIDE_HZ, Chain, Signal, unit_power
from voxgauge.training.simulator.clip import CLIP_FRAMES
from voxgauge.training.simulator.melody import melody
from voxgauge.training.simulator.recipes import Dice, draw_line
from voxgauge.training.simulator.signalling import TONES
from voxgauge.training.simulator.sources import Sources, draw_loop
from voxgauge.training.simulator.utterance import FRAME

WEIGHTS = {
    "call_progress": 11, "test_tone": 6, "dtmf": 5, "fax": 5, "music": 24, "melody": 16,
    "recorded": 22, "coloured": 6, "white": 1, "hoth": 1, "hum": 4, "clicks": 2,
}  # fmt: skip


@dataclass(frozen=True)
class Sound:
    kind: str
    pcm: NDArray[np.int16]
    rate_hz: int
    targets: NDArray[np.float16]
    """Shape (10 ms frames, OUTPUTS). NaN where unknown."""


def _music(paths: Sequence[Path], size: int, rng: np.random.Generator) -> Signal:
    """In another key and tempo, and with another tone."""
    rate_hz = 800 * int(rng.integers(14, 29))
    played = _core.resample(draw_loop(paths, size * rate_hz // WIDE_HZ, rng), rate_hz, WIDE_HZ)
    return spectra.shape(played, WIDE_HZ, [100, 400, 1600, 6400], rng.normal(0, 5, 4))


def make_sound(sources: Sources, music: Sequence[Path], seed: int, number: int) -> Sound:
    rng = np.random.default_rng([seed, number])
    d, size = Dice(rng), CLIP_FRAMES * FRAME
    kind = d.weighted(WEIGHTS)
    chain = Chain(np.zeros(size, np.float32), np.zeros(size, np.float32), rng, sources)
    targets = np.zeros((CLIP_FRAMES, len(OUTPUTS)), np.float16)
    if kind in TONES:
        wave = TONES[kind](size, rng)
        targets[:, OUTPUTS.index("tone")] = chain.frames(wave != 0).mean(axis=1) > 0.5
    elif kind in NOISES:
        wave = NOISES[kind](chain)
        if kind == "hum":
            targets[:, OUTPUTS.index("tone")] = np.nan
    else:
        wave = _music(music, size, rng) if kind == "music" and music else melody(size, rng)
        targets[:, OUTPUTS.index("music")] = 1
    chain.signal = unit_power(wave)
    hiss = [Noise(d.one_of(["coloured", "white"]), d.between(15, 60))] if d.chance(0.6) else []
    room = [Room(d.between(-20, 0))] if kind == "melody" and d.chance(0.5) else []
    for step in [*room, *hiss, *draw_line(d)]:
        step.apply(chain)
    pcm = np.clip(1000 * chain.signal, -32767, 32767).astype(np.int16)
    return Sound(kind, pcm, chain.rate_hz, targets)
