"""Makes a recording of what a file's decoders yield."""

import itertools
from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from voxgauge.audio.conforming import conform
from voxgauge.audio.decoded import (
    PACKETS_MISSING,
    Block,
    Decoded,
    Jump,
    Loss,
    Sound,
    UnknownFormError,
)
from voxgauge.audio.pauses import Pauses
from voxgauge.audio.recording import End, Gap, Missing, Party, Piece, Pieces, Recording, Samples

# Gaps take time to score, so a small file must not be able to claim any length. Together they may
# last this long, and a further multiple of the sound before them.
MAX_GAPS_S, MAX_GAPS_PER_SOUND = 3600, 20
MAX_STRETCHES = 100
_SAME_STRETCH_WITHIN_S = 2.0
_TOO_LONG = (
    "its timestamps skip {seconds:.0f} s, which is too long to keep, so later times are early"
)


@dataclass
class _Stretch:
    """Losses of one kind that lie close together."""

    text: str
    start_s: float
    end_s: float
    count: int = 0
    seconds: float = 0.0

    def missing(self) -> Missing:
        text = self.text.format(count=self.count, seconds=self.seconds)
        return Missing(text, self.start_s, self.end_s)


class _Timeline:
    def __init__(self, rate_hz: int, channels: int) -> None:
        self._rate_hz, self._channels = rate_hz, channels
        self._pauses = Pauses(rate_hz)
        self._samples = self._gap_samples = 0
        self._gaps_s = 0.0
        self.stretches: list[_Stretch] = []

    @property
    def _now_s(self) -> float:
        return (self._samples + self._gap_samples) / self._rate_hz

    def _note(self, text: str, start_s: float, seconds: float) -> None:
        last = next((s for s in reversed(self.stretches) if s.text == text), None)
        is_full = len(self.stretches) >= MAX_STRETCHES
        if not last or (start_s > last.end_s + _SAME_STRETCH_WITHIN_S and not is_full):
            self.stretches.append(last := _Stretch(text, start_s, start_s))
        last.end_s, last.count, last.seconds = self._now_s, last.count + 1, last.seconds + seconds

    def _gap(self, seconds: float, loss: str | None) -> Iterator[Gap]:
        start_s = self._now_s
        if self._gaps_s + seconds > MAX_GAPS_S + MAX_GAPS_PER_SOUND * self._samples / self._rate_hz:
            self._note(_TOO_LONG, start_s, seconds)
            return
        self._gaps_s += seconds
        samples = round(self._gaps_s * self._rate_hz) - self._gap_samples
        self._gap_samples += samples
        if loss:
            self._note(loss, start_s, seconds)
        for party in range(self._channels if samples else 0):
            yield Gap(party, samples / self._rate_hz, lost=bool(loss))

    def _jump(self, jump: Jump, after: Block) -> Iterator[Gap]:
        is_pause = self._pauses.is_pause(jump, after)
        return self._gap(jump.seconds, None if is_pause else PACKETS_MISSING)

    def pieces(self, items: Decoded) -> Iterator[Piece]:
        jump, nothing = None, np.zeros((0, self._channels), np.float32)
        for item in items:
            if isinstance(item, Sound) and not len(item.samples):
                continue
            if jump:  # It waits for the sound after it.
                yield from self._jump(jump, item.samples if isinstance(item, Sound) else nothing)
            jump = item if isinstance(item, Jump) else None
            if isinstance(item, Loss):
                yield from self._gap(item.seconds, item.text)
            elif isinstance(item, Sound):
                self._samples += len(item.samples)
                self._pauses.hear(item.samples)
                yield from itertools.starmap(Samples, enumerate(item.samples.T))
        if jump:
            yield from self._jump(jump, nothing)


def recording_of(items: Decoded, notes: list[str]) -> Pieces:
    items, before = conform(items, notes), list[Loss | Jump]()
    for first in items:
        if isinstance(first, Sound):
            break
        before.append(first)
    else:
        raise UnknownFormError("not readable as audio: it holds none that can be decoded")
    channels = first.samples.shape[1]
    recording = Recording([Party(first.rate_hz) for _ in range(channels)], notes=notes)
    yield recording, Samples(0, first.samples[:0, 0])  # On a pipe, more may be long in coming.
    timeline = _Timeline(first.rate_hz, channels)
    for piece in timeline.pieces(itertools.chain(before, [first], items)):
        yield recording, piece
    recording.missing += [stretch.missing() for stretch in timeline.stretches]
    yield recording, End()
