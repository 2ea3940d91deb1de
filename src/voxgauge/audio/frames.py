"""Walks a stream of frames that each state their own size, and finds the next after any damage.

Decoders are given only unbroken runs of frames. Left to themselves, they stop at damage, close it
up, or print complaints.
"""

import itertools
import re
from collections.abc import Callable, Hashable, Iterable, Iterator
from dataclasses import dataclass
from typing import NamedTuple

from voxgauge.audio import markers
from voxgauge.audio.decoded import CUT_OFF, DAMAGED, Decoded, Loss
from voxgauge.audio.lookahead import Lookahead

_WALK_BYTES = 1 << 16


class Frame(NamedTuple):
    size: int
    seconds: float
    layout: Hashable = None
    """What a decoder is set up for, such as the rate and the number of channels."""


@dataclass(frozen=True)
class Framing:
    header_bytes: int
    parse: Callable[[bytes], Frame | None]
    """Is given `header_bytes` bytes, and should be cached."""
    sync: bytes
    """A pattern that every header matches."""
    proof_frames: int = 3
    """So many in a row are not chance."""
    unflushed_bytes: int = 0
    """An encoder may leave its last frame short by so many."""

    def frame_at(self, file: Lookahead, offset: int = 0) -> Frame | None:
        head = file.peek(self.header_bytes, offset)
        return self.parse(head) if len(head) == self.header_bytes else None

    def begins(self, file: Lookahead, offset: int = 0) -> bool:
        """Whether a run of frames begins there."""
        if not (first := self.frame_at(file, offset)):
            return False
        for count in range(self.proof_frames):
            frame = self.frame_at(file, offset)
            if not frame or frame.layout != first.layout:
                is_end = not file.peek(1, offset + self.header_bytes - 1)
                return count > 1 and bool(is_end or markers.peek_tag_bytes(file, offset))
            offset += frame.size
        return True

    def begins_within(self, file: Lookahead, size: int) -> bool:
        candidates = re.finditer(b"(?=%b)" % self.sync, file.peek(size), re.DOTALL)
        return any(self.begins(file, found.start()) for found in candidates)


class Frames(NamedTuple):
    frames: list[bytes]
    layout: Hashable


class Padding(NamedTuple):
    """Bytes after the last frame, which may or may not stand where audio was."""

    looks_damaged: bool


def _unbroken(file: Lookahead, framing: Framing, first: Frame) -> tuple[list[bytes], float]:
    """Consumes the whole frames that have arrived, as far as they are laid out like the first."""
    data = file.ready(first.size, _WALK_BYTES)
    parse, header_bytes, layout = framing.parse, framing.header_bytes, first.layout
    frames, at, seconds, last = [], 0, 0.0, len(data) - header_bytes
    while at <= last and (frame := parse(data[at : at + header_bytes])):
        size, frame_s, own = frame
        if own != layout or at + size > len(data):
            break
        frames.append(data[at : at + size])
        at += size
        seconds += frame_s
    file.skip(at)
    return frames, seconds


def walk(file: Lookahead, framing: Framing) -> Iterator[Frames | Loss | Padding]:
    """Consumes up to the end, or to the header of a file of another form."""
    total_bytes, total_s, last = 0, 0.0, b""
    layout: Hashable = object()
    while True:
        frame = framing.frame_at(file)
        if frame and (frame.layout == layout or framing.begins(file)):
            layout = frame.layout
            frames, seconds = _unbroken(file, framing, frame)
            if not frames:
                if frame.size - file.skip(frame.size) > framing.unflushed_bytes:
                    yield Loss(CUT_OFF)
                return
            total_bytes, total_s = total_bytes + sum(map(len, frames)), total_s + seconds
            last = frames[-1]
            yield Frames(frames, layout)
            continue
        if markers.at_end_of_part(file):
            return
        if markers.skip_tags(file):
            last = b""
            continue
        junk = markers.skip_junk(
            file,
            framing.sync + b"|" + markers.ID3.pattern,
            lambda: framing.begins(file) or markers.ID3.match(file.peek(5)),
        )
        if not (frame := framing.frame_at(file)):
            yield Padding(junk.may_be_audio or (junk.is_blank and last.endswith(bytes(4))))
        elif last or junk.may_be_audio or (junk.size == file.position and junk.is_blank):
            # Zeros after a tag are its padding. Otherwise the bit rate tells how much is lost.
            byte_s = total_s / total_bytes if total_bytes else frame.seconds / frame.size
            if last or junk.size >= frame.size:  # A recording of a stream begins inside a frame.
                yield Loss(DAMAGED, round(junk.size * byte_s / frame.seconds) * frame.seconds)


def decode_runs(
    file: Lookahead, framing: Framing, decode: Callable[[Iterable[bytes]], Decoded]
) -> Decoded:
    """Gives the bytes of each run of frames to `decode`."""

    def run_of(item: Frames | Loss | Padding) -> Hashable:
        return (item.layout,) if isinstance(item, Frames) else None

    for run, items in itertools.groupby(walk(file, framing), run_of):
        if run:
            yield from decode(b"".join(item.frames) for item in items if isinstance(item, Frames))
            continue
        for item in items:
            if isinstance(item, Loss):
                yield item
            elif isinstance(item, Padding) and item.looks_damaged:
                yield Loss(DAMAGED)
