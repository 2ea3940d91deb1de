"""Decodes MPEG audio through libsndfile, a batch of sound frames at a time.

Given a whole file, libsndfile stops at the length that the first frame states or suggests, fails at
damage or a change of rate, and lets its decoder print. So the frames are walked here, and each
batch is made into a small, regular file.
"""

from collections.abc import Iterator

from voxgauge.audio import sndfile
from voxgauge.audio.decoded import CUT_OFF, DAMAGED, Decoded, Loss, Sound
from voxgauge.audio.frames import Frames, walk
from voxgauge.audio.lookahead import Lookahead
from voxgauge.audio.mp3_frames import (
    FRAMING,
    MAX_RESERVOIR_BYTES,
    Layout,
    Length,
    silence_zeroed,
    silent_frame,
    stated_length,
    without_lost_reservoir,
)
from voxgauge.audio.storage import copy_of

_DECODER_DELAY = 529
# The decoder's filter bank is a ring that comes round every 8 frames. Frames are put before a batch
# in eights, so that its samples are those of a decoder that ran from the start, to the last bit.
_RING_FRAMES = 8
_BATCH_BYTES = 1 << 18
_PIPE_BATCH_S = 0.25


class _Part:
    """The frames of one encoding, whose delay and padding are left out as a player would."""

    def __init__(self, layout: Layout, length: Length | None, is_pipe: bool) -> None:
        self.layout, self._length, self._is_pipe = layout, length, is_pipe
        self._before: list[bytes] = []
        self._waiting: list[bytes] = []
        self._done = 0
        self._is_damaged = False

    @property
    def is_whole(self) -> bool:
        return bool(self._length and 0 < self._length.frames <= self._done + len(self._waiting))

    def add(self, frames: list[bytes]) -> Decoded:
        self._waiting += frames
        seconds = len(self._waiting) * self.layout.frame_samples / self.layout.rate_hz
        is_due = self._is_pipe and seconds > _PIPE_BATCH_S
        if is_due or sum(map(len, self._waiting)) > _BATCH_BYTES:
            yield from self._decode((len(self._waiting) - 1) // _RING_FRAMES * _RING_FRAMES)

    def lose(self, loss: Loss) -> Decoded:
        """Damage begins inside the last frame, so that is lost too."""
        frame_s = self.layout.frame_samples / self.layout.rate_hz
        if loss.text == DAMAGED and self._waiting:
            self._waiting.pop()
            loss = loss._replace(seconds=loss.seconds + frame_s)
        yield from self._decode(len(self._waiting))
        self._before, self._is_damaged = [], True
        self._done += round(loss.seconds / frame_s)
        yield loss

    def finish(self) -> Decoded:
        yield from self._decode(len(self._waiting))
        # Some encoders count the frame that states the length.
        if self._length and self._done < self._length.frames - 1 and not self._is_damaged:
            yield Loss(CUT_OFF)

    def _unwanted(self) -> list[tuple[int, int]]:
        """The stretches of samples that the encoder added."""
        if not self._length or not self._length.frames:
            return []
        end = self._length.frames * self.layout.frame_samples
        stretches = [(0, self._length.delay + _DECODER_DELAY)]
        if not self._is_damaged:
            stretches.append((end - self._length.padding + _DECODER_DELAY, end))
        return stretches

    def _decode(self, count: int) -> Decoded:
        if not count:
            return
        batch, self._waiting = self._waiting[:count], self._waiting[count:]
        frames, size = self._before + batch, self.layout.frame_samples
        zeroed = [n - len(self._before) for n in silence_zeroed(frames, self.layout)]
        lead = [silent_frame(batch[0])] * _RING_FRAMES
        start, end = self._done * size, (self._done + count) * size
        at = start - (len(lead) + len(self._before)) * size
        unwanted = [(at, start), *self._unwanted()]
        data = b"".join(lead + without_lost_reservoir(frames, self.layout))
        with copy_of([data]) as file, sndfile.Decoder(file) as decoder:
            for sound in decoder.sounds(end - at):
                end_of_sound = at + len(sound.samples)
                while zeroed and (place := max(start + zeroed[0] * size, at)) < end_of_sound:
                    yield from _without(sound, at, [*unwanted, (place, end_of_sound)])
                    yield Loss(DAMAGED)
                    unwanted[0], zeroed = (at, max(place, start)), zeroed[1:]
                yield from _without(sound, at, unwanted)
                at = end_of_sound
        if at < end:
            yield Loss(DAMAGED, (end - max(at, start)) / self.layout.rate_hz)
        self._done += count
        # The next batch needs two sound frames before it, and the reservoir of those.
        keep = _RING_FRAMES
        while (
            keep < len(frames)
            and sum(len(frame) - 6 - self.layout.side_bytes for frame in frames[-keep:-3])
            < MAX_RESERVOIR_BYTES
        ):
            keep += _RING_FRAMES
        self._before = frames[-keep:]


def _without(sound: Sound, start: int, stretches: list[tuple[int, int]]) -> Iterator[Sound]:
    """The parts of a sound that lie outside the stretches. It begins at sample `start`."""
    at, end = start, start + len(sound.samples)
    for first, last in [*sorted(stretches), (end, end + 1)]:
        if first < last:
            if at < min(first, end):
                yield Sound(sound.rate_hz, sound.samples[at - start : first - start])
            at = max(at, last)


def _split_at_lengths(item: Frames) -> Iterator[tuple[Length | None, list[bytes]]]:
    """Each file of several that are joined begins with a frame that states its length."""
    assert isinstance(item.layout, Layout)
    start, length, at = 0, None, 4 + item.layout.side_bytes
    for index, frame in enumerate(item.frames):
        is_tagged = frame[at : at + 4] in (b"Xing", b"Info") or frame[36:40] == b"VBRI"
        if is_tagged and (stated := stated_length(frame, item.layout)):
            if index:
                yield length, item.frames[start:index]
            start, length = index + 1, stated
    yield length, item.frames[start:]


def decode(file: Lookahead, is_pipe: bool) -> Decoded:
    part = None
    for item in walk(file, FRAMING):
        if isinstance(item, Frames):
            assert isinstance(item.layout, Layout)
            for length, frames in _split_at_lengths(item):
                if not part or length or item.layout != part.layout:
                    if part:
                        yield from part.finish()
                    part = _Part(item.layout, length, is_pipe)
                yield from part.add(frames)
        elif isinstance(item, Loss):
            yield from part.lose(item) if part else [item]
        elif part and item.looks_damaged and not part.is_whole:
            yield from part.lose(Loss(DAMAGED))
    if part:
        yield from part.finish()
