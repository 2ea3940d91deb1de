"""The clips that the screen learns from: damaged speech, and sounds that are not speech."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from voxgauge import _core
from voxgauge.training.screen.network import OUTPUTS
from voxgauge.training.simulator import spectra
from voxgauge.training.simulator.acoustics import NOISES, Noise, Room
from voxgauge.training.simulator.chain import NARROW_HZ, WIDE_HZ, Chain, Mask, Signal, unit_power
from voxgauge.training.simulator.clip import CLIP_FRAMES, degrade
from voxgauge.training.simulator.dice import Dice
from voxgauge.training.simulator.interference import Hum
from voxgauge.training.simulator.melody import melody
from voxgauge.training.simulator.mixes import MIXES
from voxgauge.training.simulator.neural_codec import NeuralCodec
from voxgauge.training.simulator.recipes import NON_SPEECH, draw_line
from voxgauge.training.simulator.signalling import TONES
from voxgauge.training.simulator.sources import Sources, draw_loop
from voxgauge.training.simulator.utterance import FRAME

WEIGHTS = {
    "call_progress": 11, "test_tone": 6, "dtmf": 5, "fax": 5, "music": 28, "melody": 14,
    "recorded": 22, "coloured": 4, "white": 1, "hoth": 1, "hum": 6, "clicks": 2, "room": 7,
}  # fmt: skip
SPEECH, TONE, MUSIC, SLOW, FAST = map(OUTPUTS.index, ("speech", "tone", "music", "slow", "fast"))
WRONG_SPEED_SHARE = 0.05  # Of the speech, for each of the two ways.
DROWNED_SNR_DB = -5  # Under this, nobody could say just when the talker speaks.
FAINT_SNR_DB = 15  # A whistle this far under the speech is a noise, and not a tone that was sent.
LOWEST_TONE_HZ = 280  # The network sends nothing lower, so that is a hum.


@dataclass(frozen=True)
class Sound:
    kind: str
    pcm: NDArray[np.int16]
    rate_hz: int
    targets: NDArray[np.float16]
    """Shape (10 ms frames, OUTPUTS). NaN where unknown."""

    def at_telephone_rate(self) -> "Sound":
        pcm = _core.resample(self.pcm, self.rate_hz, NARROW_HZ).clip(-32767, 32767)
        return Sound(self.kind, pcm.astype(np.int16), NARROW_HZ, self.targets)


def _speech_targets(speech: Mask, steps: Sequence[dict[str, Any]]) -> NDArray[np.float16]:
    targets = np.zeros((len(speech), len(OUTPUTS)), np.float16)
    targets[:, SPEECH] = speech
    targets[~speech, SLOW] = targets[~speech, FAST] = np.nan
    for step in steps:
        match step:
            case {"step": "noise", "snr_db": snr_db} if snr_db < DROWNED_SNR_DB:
                targets[:, SPEECH] = np.nan
            case {"step": "echo" | "hall"} | {"kind": "talker"}:
                targets[~speech, SPEECH] = np.nan
            case {"kind": "tones"}:
                targets[~speech, TONE] = np.nan
            case {"step": "whistle", "snr_db": snr_db, "hz": hz}:
                is_noise = snr_db > FAINT_SNR_DB or hz < LOWEST_TONE_HZ
                targets[~speech, TONE] = 0 if is_noise else np.nan
    return targets


def _draw_speech(sources: Sources, rng: np.random.Generator) -> tuple[Chain, list[dict[str, Any]]]:
    """A clip of the `broad` mix, and its steps. The neural codec is left out: it is slow, and what
    it makes is plainly speech."""
    while True:
        family, steps, take = MIXES["broad"].draw(rng, sources.hush_db)
        is_possible = take.rate_hz <= WIDE_HZ or sources.has_full_band_speech
        if (
            family == NON_SPEECH
            or not is_possible
            or any(isinstance(s, NeuralCodec) for s in steps)
        ):
            continue
        if (speaker := sources.draw_speaker(rng, take.rate_hz)).split == "train":
            chain = degrade(speaker, CLIP_FRAMES, steps, sources, rng, take)
            return chain, [step.describe() for step in steps]


def make_speech(sources: Sources, seed: int, number: int) -> Sound:
    """A clip at 8 kHz. A few are played at the wrong speed, as if their rate were mislabelled."""
    rng = np.random.default_rng([seed, number, 1])
    chain, steps = _draw_speech(sources, rng)
    signal, targets = chain.signal * 1000, _speech_targets(chain.marks["speech"], steps)
    rate_hz, draw = chain.rate_hz, rng.random()
    if draw < WRONG_SPEED_SHARE:
        signal, rate_hz = _core.resample(signal, rate_hz, WIDE_HZ), NARROW_HZ
        signal, targets = signal[: len(signal) // 2], targets.repeat(2, axis=0)[: len(targets)]
        targets[:, SLOW] += 1
    elif draw < 2 * WRONG_SPEED_SHARE:
        signal, rate_hz = np.tile(signal, 2), 2 * rate_hz
        targets = np.tile(targets, (2, 1))[::2]
        targets[:, FAST] += 1
    pcm = signal.clip(-32767, 32767).astype(np.int16)
    return Sound("speech", pcm, rate_hz, targets).at_telephone_rate()


def _replayed(paths: Sequence[Path], size: int, rng: np.random.Generator) -> Signal:
    """Part of a file, at another pitch and pace and with another tone."""
    rate_hz = 800 * int(rng.integers(14, 29))
    played = _core.resample(draw_loop(paths, size * rate_hz // WIDE_HZ, rng), rate_hz, WIDE_HZ)
    return spectra.shape(played, WIDE_HZ, [100, 400, 1600, 6400], rng.normal(0, 5, 4))


def _room(chain: Chain) -> Signal:
    """An empty room: a rumble with resonances, which a faint line could pass off as music."""
    rng, size = chain.rng, len(chain.signal)
    noises = chain.sources.noises
    noise = _replayed(noises, size, rng) if noises and rng.random() < 0.5 else NOISES["hoth"](chain)
    points_hz = np.geomspace(60, 4000, 90)
    gains_db = rng.normal(0, rng.uniform(2, 9), 90) - np.linspace(0, rng.uniform(0, 35), 90)
    return spectra.shape(noise, WIDE_HZ, points_hz, gains_db)


def _hum(chain: Chain, d: Dice) -> Signal:
    hz = d.one_of([50, 60, 100, 120]) if d.chance(0.4) else d.log_between(40, LOWEST_TONE_HZ)
    Hum(hz, 0, int(d.log_between(1, 30)), d.between(-15, 0)).apply(chain)
    return chain.signal


def _wave(kind: str, chain: Chain, music: Sequence[Path], d: Dice) -> Signal:
    size = len(chain.signal)
    if kind in TONES:
        return TONES[kind](size, chain.rng)
    if kind == "music" and music:
        return _replayed(music, size, chain.rng)
    if kind in ("music", "melody"):
        return melody(size, chain.rng)
    if kind == "hum":
        return _hum(chain, d)
    return _room(chain) if kind == "room" else NOISES[kind](chain)


def make_sound(sources: Sources, music: Sequence[Path], seed: int, number: int) -> Sound:
    """A clip with no speech, through a telephone line."""
    rng = np.random.default_rng([seed, number])
    d, size = Dice(rng), CLIP_FRAMES * FRAME
    kind = d.weighted(WEIGHTS)
    chain = Chain(np.zeros(size, np.float32), np.zeros(size, np.float32), rng, sources)
    wave = _wave(kind, chain, music, d)
    targets = np.zeros((CLIP_FRAMES, len(OUTPUTS)), np.float16)
    targets[:, [SLOW, FAST]] = np.nan
    targets[:, MUSIC] = kind in ("music", "melody")
    if kind in TONES:
        is_hum = np.abs(np.fft.rfft(wave)).argmax() * WIDE_HZ / size < LOWEST_TONE_HZ
        targets[:, TONE] = (chain.frames(wave != 0).mean(axis=1) > 0.5) & ~is_hum
    chain.signal = unit_power(wave)
    hiss = [Noise(d.one_of(["coloured", "white"]), d.between(15, 60))] if d.chance(0.6) else []
    room = [Room(d.between(-20, 0))] if kind == "melody" and d.chance(0.5) else []
    # A faint background meets a codec's least steps, which turn it into something else.
    is_faint = kind in ("room", "hum", "recorded") and d.chance(0.4)
    gain = np.float32(d.log_between(0.01, 0.2) if is_faint else 1)
    for step in *room, *hiss:
        step.apply(chain)
    chain.signal = chain.signal * gain
    for step in draw_line(d):
        step.apply(chain)
    pcm = np.clip(1000 / gain * chain.signal, -32767, 32767).astype(np.int16)
    return Sound(kind, pcm, chain.rate_hz, targets)
