"""Lays out a clean clip as listening tests and calls have it: phrases, with pauses around them."""

from dataclasses import dataclass
from functools import lru_cache
from itertools import cycle
from pathlib import Path

import numpy as np
from scipy import ndimage

from voxgauge import _core
from voxgauge.training.simulator import spectra
from voxgauge.training.simulator.signals import FRAMES_PER_S, WIDE_HZ, Mask, Signal, amplitude
from voxgauge.training.simulator.sources import Speaker, load

FRAME = WIDE_HZ // FRAMES_PER_S
SPEECH_DB = -22  # Frames above this, relative to the active level, are speech.
FADE_FRAMES = 2
ROOM_TONE_FRAMES = 190


@dataclass(frozen=True)
class Take:
    """How a clip's clean speech is recorded and spoken."""

    rate_hz: int = WIDE_HZ
    hush_db: float = 0
    """Lowers the recording's own background."""
    quick: bool = False
    """Hushes each file once and not at each speed, and fills the pauses from a loop of room tone.
    The mixes whose labels are stored must keep their audio, so they go without."""
    terse: bool = False
    """Whether the talker says only a few words, far apart."""


def _frame_powers(signal: Signal, rate_hz: int) -> Signal:
    frame = rate_hz // FRAMES_PER_S
    whole = signal[: len(signal) // frame * frame]
    return np.asarray(np.square(whole).reshape(-1, frame).mean(axis=1))


def speech_frames(clean: Signal, rate_hz: int = WIDE_HZ) -> Mask:
    """The frames of levelled, clean speech that are speech, counting gaps under 100 ms."""
    loud = np.pad(_frame_powers(clean, rate_hz) > 10 ** (SPEECH_DB / 10), 10)
    return np.asarray(ndimage.binary_closing(loud, np.ones(10))[10:-10])


def _analysis_size(rate_hz: int) -> int:
    return rate_hz * 32 // 1000


def _background(power: Signal) -> Signal:
    """The mean of a recording's quietest power spectra."""
    power = power[2:-2]
    quietest = np.argsort(power.sum(axis=1))[: len(power) // 20 + 1]
    return np.asarray(power[quietest].mean(axis=0))


def _hushed(recording: Signal, rate_hz: int, depth_db: float) -> Signal:
    """With its background lowered by `depth_db`. A smooth gain leaves no musical noise."""
    frames = spectra.analyse(recording, _analysis_size(rate_hz))
    power = np.abs(frames) ** 2
    excess = ndimage.uniform_filter(power / (_background(power) + 1e-9), (3, 7))
    gain = np.maximum(excess**2 / (excess**2 + 50), amplitude(-depth_db))
    return spectra.synthesise(frames * gain, len(recording))


def _room_tone(recording: Signal, rate_hz: int, size: int, rng: np.random.Generator) -> Signal:
    bins = _analysis_size(rate_hz) // 2
    power = np.abs(spectra.analyse(recording, 2 * bins)) ** 2
    density_db = 10 * np.log10(_background(power) / bins + 1e-12)
    hz = np.arange(1, bins + 1) * rate_hz / (2 * bins)
    return spectra.shape(rng.standard_normal(size, np.float32), rate_hz, hz, density_db[1:])


def _levelled(signal: Signal, rate_hz: int) -> Signal:
    return _core.normalise(np.pad(signal, (0, max(0, rate_hz // 4 - len(signal)))), rate_hz)


@lru_cache(maxsize=2048)
def _studio(path: Path, rate_hz: int, depth_db: float) -> Signal:
    return _hushed(_levelled(load(path, rate_hz), rate_hz), rate_hz, depth_db)


class _Talker:
    """Reads a speaker's files in a random order, and repeats nothing until all has been said."""

    def __init__(self, speaker: Speaker, take: Take, rng: np.random.Generator) -> None:
        self._take = take
        speed = 1.0 if rng.random() < 0.4 else rng.uniform(0.9, 1.12)
        # Speeds in steps of a fortieth keep the resampler's filters small.
        self._played_hz = round(40 * speed) * take.rate_hz // 40
        self._files = cycle([speaker.files[i] for i in rng.permutation(len(speaker.files))])
        self._at = self._end = 0  # What is left to say of the open recording, in frames.
        self._open_next()
        if self._end - self._at > 500:
            self._at = self._quietest(int(rng.integers(self._at, self._end - 400)), 100)

    def _open_next(self) -> None:
        path, take, rate_hz = next(self._files), self._take, self._take.rate_hz
        hushed = take.quick and take.hush_db
        stored = _studio(path, rate_hz, take.hush_db) if hushed else load(path, rate_hz)
        self.recording = _levelled(_core.resample(stored, self._played_hz, rate_hz), rate_hz)
        if take.hush_db and not hushed:
            self.recording = _hushed(self.recording, rate_hz, take.hush_db)
        self._power = ndimage.uniform_filter1d(_frame_powers(self.recording, rate_hz), 6)
        loud = np.flatnonzero(self._power >= 0.1 * self._power.mean())
        self._at, self._end = max(0, int(loud[0]) - 8), min(len(self._power), int(loud[-1]) + 15)

    def _quietest(self, start: int, frames: int) -> int:
        return start + int(np.argmin(self._power[start : start + frames]))

    def quietest_second(self) -> Signal:
        middle = self._quietest(3, len(self._power) - 6) * self._take.rate_hz // FRAMES_PER_S
        start = max(0, middle - self._take.rate_hz // 2)
        return self.recording[start : start + self._take.rate_hz]

    def say(self, frames: int) -> Signal:
        """The next phrase, of at most `frames` frames, cut where the talker is quietest."""
        if self._end - self._at < 60:
            self._open_next()
        start, self._at = self._at, self._end
        if self._end - start > frames:
            self._at = self._quietest(start + frames - frames // 3, frames // 3)
        frame = self._take.rate_hz // FRAMES_PER_S
        return self.recording[start * frame : self._at * frame]


def utterance(speaker: Speaker, frames: int, hush_db: float, rng: np.random.Generator) -> Signal:
    """`speak` at 16 kHz."""
    return speak(speaker, frames, Take(hush_db=hush_db), rng)


def speak(speaker: Speaker, frames: int, take: Take, rng: np.random.Generator) -> Signal:
    """`frames` frames of the speaker at an active power of one, with speed and timbre varied."""
    talker, rate_hz = _Talker(speaker, take, rng), take.rate_hz
    frame = rate_hz // FRAMES_PER_S
    # Laying out a longer clip and cutting into it gives the abrupt edges of a stream's windows.
    margin = int(rng.integers(20, 80)) if rng.random() < 0.25 else 0
    total = frames + 2 * margin
    if take.quick:
        loop = _room_tone(talker.quietest_second(), rate_hz, ROOM_TONE_FRAMES * frame, rng)
        clip = np.resize(loop, total * frame)
    else:
        clip = _room_tone(talker.recording, rate_hz, total * frame, rng)
    if np.mean(np.square(clip)) < 1e-4 and rng.random() < 0.25:
        clip[:] = 0

    sparse = frames > 500 and rng.random() < 0.08  # The party who mostly listens.
    pause = min(rng.choice([15, 40, 80]), total // 8)
    at = rng.integers(margin, margin + frames - 250) if sparse else rng.integers(pause)
    end = total - rng.integers(pause)
    fade = np.linspace(0, 1, FADE_FRAMES * frame, dtype=np.float32)
    while end - at >= 60:
        wanted = rng.integers(130, 250) if sparse else rng.integers(250, 600)
        if take.terse:
            wanted = rng.integers(60, 130)
        phrase = talker.say(int(min(end - at, wanted)))
        weight = np.ones_like(phrase)
        weight[: len(fade)], weight[-len(fade) :] = fade, fade[::-1]
        place = clip[at * frame : at * frame + len(phrase)]
        place += weight * (phrase - place)
        if sparse:
            break
        at += len(phrase) // frame + rng.integers(2 * pause)
        if take.terse:
            at += rng.integers(120, 350)

    clip = clip[margin * frame : (margin + frames) * frame]
    if rng.random() < 0.6:  # Another microphone.
        points_hz = [60, 150, 400, 1000, 2200, 4500, 8000]
        clip = spectra.shape(clip, rate_hz, points_hz, rng.normal(0, [5, 3, 2, 1, 2, 3, 4]))
    return _core.normalise(clip, rate_hz)
