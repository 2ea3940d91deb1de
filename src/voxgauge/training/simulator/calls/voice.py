"""A talker's phrases, cut from recordings at their pauses."""

from functools import lru_cache
from itertools import pairwise
from pathlib import Path

import numpy as np

from voxgauge import _core
from voxgauge.training.simulator import spectra
from voxgauge.training.simulator.chain import FRAMES_PER_S, WIDE_HZ, Mask, Signal
from voxgauge.training.simulator.sources import Speaker, load
from voxgauge.training.simulator.terminal import IRS_DB, IRS_HZ
from voxgauge.training.simulator.utterance import speech_frames

# In frames of 10 ms. A phrase keeps a margin for its weak edges, and fades out within it.
SHORTEST_PAUSE, SHORTEST_PHRASE, MARGIN, FADE = 24, 20, 10, 6
BACK_CHANNEL_S = 0.45


def runs(mask: Mask) -> list[tuple[int, int]]:
    """The start and end of each stretch that is true."""
    edges = np.flatnonzero(np.diff(mask, prepend=False, append=False))
    return [(int(start), int(end)) for start, end in edges.reshape(-1, 2)]


def _faded(signal: Signal, fade_in: int, fade_out: int) -> Signal:
    signal = signal.copy()
    signal[:fade_in] *= np.linspace(0, 1, fade_in) ** 2
    signal[-fade_out:] *= np.linspace(1, 0, fade_out) ** 2
    return signal


@lru_cache(maxsize=512)
def _phrases_in(path: Path, rate_hz: int, irs: bool) -> list[Signal]:
    wide = _core.normalise(np.pad(load(path), (0, WIDE_HZ // FRAMES_PER_S)), WIDE_HZ)
    signal = _core.resample(wide, WIDE_HZ, rate_hz)
    if irs:
        signal = spectra.shape(signal, rate_hz, IRS_HZ, IRS_DB)
    signal, frame = _core.normalise(signal, rate_hz), rate_hz // FRAMES_PER_S
    spoken = speech_frames(wide)
    for (_, end), (start, _) in pairwise(runs(spoken)):
        spoken[end:start] = start - end < SHORTEST_PAUSE
    spans = [span for span in runs(spoken) if span[1] - span[0] >= SHORTEST_PHRASE]
    # Some recordings stop in mid-word, which would pass for a dropout.
    signal = _faded(signal, frame, min(FADE * frame, len(signal)))
    signal = np.pad(signal, (MARGIN * frame, (MARGIN + SHORTEST_PHRASE) * frame))
    return [
        _faded(signal[start * frame : (end + 2 * MARGIN) * frame], FADE * frame, FADE * frame)
        for start, end in spans or [(0, max(len(spoken), SHORTEST_PHRASE))]
    ]


class Voice:
    """Speaks at an active power of about one. It repeats nothing until all has been said."""

    def __init__(self, speaker: Speaker, rate_hz: int, irs: bool, rng: np.random.Generator) -> None:
        self._files, self._rate_hz, self._irs, self._rng = speaker.files, rate_hz, irs, rng
        self._unread: list[Path] = []
        self._unsaid: list[Signal] = []

    def phrase(self) -> Signal:
        if not self._unsaid:
            order = self._rng.permutation(len(self._files))
            self._unread = self._unread or [self._files[i] for i in order]
            self._unsaid = _phrases_in(self._unread.pop(), self._rate_hz, self._irs)[::-1]
        return self._unsaid.pop()

    def back_channel(self) -> Signal:
        """A soft syllable or two, which stands for a listener's "mm-hm"."""
        start = self.phrase()[: int(BACK_CHANNEL_S * self._rate_hz)]
        return _faded(start, 1, len(start) // 3) * np.float32(0.6)
