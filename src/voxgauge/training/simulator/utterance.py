"""Lays out a clean clip as listening tests and calls have it: phrases, with pauses around them."""

from itertools import cycle

import numpy as np
from scipy import ndimage

from voxgauge import _core
from voxgauge.training.simulator import spectra
from voxgauge.training.simulator.chain import FRAMES_PER_S, WIDE_HZ, Mask, Signal, amplitude
from voxgauge.training.simulator.sources import Speaker, load

FRAME = WIDE_HZ // FRAMES_PER_S
SPEECH_DB = -22  # Frames above this, relative to the active level, are speech.
FADE_FRAMES = 2


def _frame_powers(signal: Signal) -> Signal:
    whole = signal[: len(signal) // FRAME * FRAME]
    return np.asarray(np.square(whole).reshape(-1, FRAME).mean(axis=1))


def speech_frames(clean: Signal) -> Mask:
    """The frames of levelled, clean speech that are speech, counting gaps under 100 ms."""
    loud = np.pad(_frame_powers(clean) > 10 ** (SPEECH_DB / 10), 10)
    return np.asarray(ndimage.binary_closing(loud, np.ones(10))[10:-10])


def _background(recording: Signal) -> Signal:
    """The power spectrum of the recording's quietest moments."""
    power = np.abs(spectra.analyse(recording, 512)[2:-2]) ** 2
    quietest = np.argsort(power.sum(axis=1))[: len(power) // 20 + 1]
    return np.asarray(power[quietest].mean(axis=0))


def _hushed(recording: Signal, depth_db: float) -> Signal:
    """With its background lowered by `depth_db`. A smooth gain leaves no musical noise."""
    frames = spectra.analyse(recording, 512)
    excess = ndimage.uniform_filter(np.abs(frames) ** 2 / (_background(recording) + 1e-9), (3, 7))
    gain = np.maximum(excess**2 / (excess**2 + 50), amplitude(-depth_db))
    return spectra.synthesise(frames * gain, len(recording))


def _room_tone(recording: Signal, size: int, rng: np.random.Generator) -> Signal:
    density_db = 10 * np.log10(_background(recording) / 256 + 1e-12)
    hz = np.arange(1, 257) * WIDE_HZ / 512
    return spectra.shape(rng.standard_normal(size, np.float32), WIDE_HZ, hz, density_db[1:])


class _Talker:
    """Reads a speaker's files in a random order, and repeats nothing until all has been said."""

    def __init__(self, speaker: Speaker, hush_db: float, rng: np.random.Generator) -> None:
        self._hush_db = hush_db
        speed = 1.0 if rng.random() < 0.4 else rng.uniform(0.9, 1.12)
        # Rates on a 400 Hz grid keep the resampler's filters small.
        self._rate_hz = round(WIDE_HZ * speed / 400) * 400
        self._files = cycle([speaker.files[i] for i in rng.permutation(len(speaker.files))])
        self._at = self._end = 0  # What is left to say of the open recording, in frames.
        self._open_next()
        if self._end - self._at > 500:
            self._at = self._quietest(int(rng.integers(self._at, self._end - 400)), 100)

    def _open_next(self) -> None:
        signal = _core.resample(load(next(self._files)), self._rate_hz, WIDE_HZ)
        signal = np.pad(signal, (0, max(0, WIDE_HZ // 4 - len(signal))))
        self.recording = _core.normalise(signal, WIDE_HZ)
        if self._hush_db:
            self.recording = _hushed(self.recording, self._hush_db)
        self._power = ndimage.uniform_filter1d(_frame_powers(self.recording), 6)
        loud = np.flatnonzero(self._power >= 0.1 * self._power.mean())
        self._at, self._end = max(0, int(loud[0]) - 8), min(len(self._power), int(loud[-1]) + 15)

    def _quietest(self, start: int, frames: int) -> int:
        return start + int(np.argmin(self._power[start : start + frames]))

    def say(self, frames: int) -> Signal:
        """The next phrase, of at most `frames` frames, cut where the talker is quietest."""
        if self._end - self._at < 60:
            self._open_next()
        start, self._at = self._at, self._end
        if self._end - start > frames:
            self._at = self._quietest(start + frames - frames // 3, frames // 3)
        return self.recording[start * FRAME : self._at * FRAME]


def utterance(speaker: Speaker, frames: int, hush_db: float, rng: np.random.Generator) -> Signal:
    """`frames` frames of the speaker at an active power of one, with speed and timbre varied."""
    talker = _Talker(speaker, hush_db, rng)
    # Laying out a longer clip and cutting into it gives the abrupt edges of a stream's windows.
    margin = int(rng.integers(20, 80)) if rng.random() < 0.25 else 0
    total = frames + 2 * margin
    clip = _room_tone(talker.recording, total * FRAME, rng)
    if np.mean(np.square(clip)) < 1e-4 and rng.random() < 0.25:
        clip[:] = 0

    sparse = frames > 500 and rng.random() < 0.08  # The party who mostly listens.
    pause = min(rng.choice([15, 40, 80]), total // 8)
    at = rng.integers(margin, margin + frames - 250) if sparse else rng.integers(pause)
    end = total - rng.integers(pause)
    fade = np.linspace(0, 1, FADE_FRAMES * FRAME, dtype=np.float32)
    while end - at >= 60:
        wanted = rng.integers(130, 250) if sparse else rng.integers(250, 600)
        phrase = talker.say(int(min(end - at, wanted)))
        weight = np.ones_like(phrase)
        weight[: len(fade)], weight[-len(fade) :] = fade, fade[::-1]
        place = clip[at * FRAME : at * FRAME + len(phrase)]
        place += weight * (phrase - place)
        if sparse:
            break
        at += len(phrase) // FRAME + rng.integers(2 * pause)

    clip = clip[margin * FRAME : (margin + frames) * FRAME]
    if rng.random() < 0.6:  # Another microphone.
        points_hz = [60, 150, 400, 1000, 2200, 4500, 8000]
        clip = spectra.shape(clip, WIDE_HZ, points_hz, rng.normal(0, [5, 3, 2, 1, 2, 3, 4]))
    return _core.normalise(clip, WIDE_HZ)
