"""Decodes FLAC through libsndfile: whole if it looks intact, and else a batch of frames at a time.

Given a whole file, libsndfile stops at the first damage, or at the length that the header states.
Every frame says which sample it begins at, so here the audio after damage keeps its true time.
"""

import itertools
import re
from collections.abc import Generator, Iterator
from contextlib import suppress
from typing import BinaryIO, NamedTuple

import numpy as np
import soundfile

from voxgauge.audio import markers, sndfile
from voxgauge.audio.decoded import CUT_OFF, DAMAGED, Decoded, Loss, Sound, check_layout
from voxgauge.audio.lookahead import Lookahead, pieces_of
from voxgauge.audio.storage import Input, copy_of
from voxgauge.errors import AudioError

_STREAM_INFO_BYTES = 42
_MAX_FRAME_HEADER_BYTES = 16
_MAX_FRAME_BYTES = 4 << 20
_BATCH_BYTES = 1 << 19
_PIPE_BATCH_S = 0.25
_SEARCH_BYTES = 1 << 11
_RETRY_FRAMES = 16
_SYNC = re.compile(rb"\xff[\xf8\xf9]")
_OTHER_FILE = re.compile(markers.HEADER.pattern + b"|" + markers.ID3.pattern, re.DOTALL)
_BLOCK_SAMPLES = (0, 192, 576, 1152, 2304, 4608, 0, 0, *(256 << shift for shift in range(8)))
# By a header's codes, the bytes that it then gives to its block's size, and to its rate.
_SIZE_BYTES, _RATE_BYTES = {6: 1, 7: 2}, {12: 1, 13: 2, 14: 2}


def _crc_table() -> bytes:
    table = list(range(256))
    for _ in range(8):
        table = [(value << 1 ^ (7 if value & 0x80 else 0)) & 0xFF for value in table]
    return bytes(table)


_CRC_8 = _crc_table()


class FrameHeader(NamedTuple):
    number: int
    """Of the frame, or of its first sample if the stream's blocks vary in size."""
    samples: int
    counts_samples: bool


def frame_header(head: bytes) -> FrameHeader | None:
    """As in RFC 9639, section 9.1."""
    if len(head) < 6 or not _SYNC.match(head) or head[3] & 1 or head[3] >> 4 > 10:
        return None
    size_code, rate_code = divmod(head[2], 16)
    ones = 8 - (head[4] ^ 0xFF).bit_length()  # The number is coded as UTF-8 is.
    number, at = head[4] & 0x7F >> ones, 4 + max(ones, 1)
    for byte in head[5:at]:
        if byte >> 6 != 2:
            return None
        number = number << 6 | byte & 0x3F
    size_bytes = _SIZE_BYTES.get(size_code, 0)
    samples = _BLOCK_SAMPLES[size_code] or int.from_bytes(head[at : at + size_bytes]) + 1
    end = at + size_bytes + _RATE_BYTES.get(rate_code, 0) + 1
    crc = 0
    for byte in head[:end]:
        crc = _CRC_8[crc ^ byte]
    if crc or ones == 1 or not size_code or rate_code == 15 or len(head) < end:
        return None
    return FrameHeader(number, samples, bool(head[1] & 1))


class _Frame(NamedTuple):
    start: int
    end: int
    """These count samples."""
    data: bytes = b""


class _Stream:
    def __init__(self, file: Lookahead) -> None:
        self._file = file
        head = file.peek(_STREAM_INFO_BYTES)
        if len(head) < _STREAM_INFO_BYTES:
            raise AudioError("not readable as audio: it is cut off before its first sample")
        fields = int.from_bytes(head[18:26])
        self.rate_hz, self.samples = fields >> 44, fields % (1 << 36)
        self.channels = (fields >> 41 & 7) + 1
        check_layout(self.rate_hz, self.channels)
        self._block_samples = int.from_bytes(head[10:12])
        # The same header as the only block of metadata, with no length and no checksum.
        self.header = b"fLaC\x80" + head[5:18] + (fields - self.samples).to_bytes(8) + bytes(16)

    def _skip_metadata(self) -> None:
        self._file.skip(4)
        while len(head := self._file.peek(4)) == 4 and any(head) and head[0] != 0xFF:
            for _ in markers.take_part(self._file, "flac", 4 + int.from_bytes(head[1:])):
                pass
            if head[0] & 0x80 or markers.at_end_of_part(self._file):
                return

    def _headers(self, data: bytes, start: int, end: int) -> Iterator[tuple[int, _Frame]]:
        """What look like frames that begin between two offsets."""
        view = np.frombuffer(data, np.uint8)[start : end + 1]
        ones = np.flatnonzero(view[:-1] == 0xFF)
        for at in (ones[view[ones + 1] >> 1 == 0x7C] + start).tolist():
            if header := frame_header(data[at : at + _MAX_FRAME_HEADER_BYTES]):
                first = header.number * (1 if header.counts_samples else self._block_samples)
                yield at, _Frame(first, first + header.samples)

    def _headers_to_come(self, offset: int) -> Iterator[tuple[int, _Frame]]:
        """From `offset` on, as far as one frame can reach."""
        size = _SEARCH_BYTES + _MAX_FRAME_HEADER_BYTES
        while offset < _MAX_FRAME_BYTES and (data := self._file.peek(size, offset)):
            for at, frame in self._headers(data, 0, _SEARCH_BYTES):
                yield offset + at, frame
            offset += _SEARCH_BYTES

    def _in_turn(self, frame: _Frame) -> Generator[_Frame, None, _Frame]:
        """Consumes the frames that have arrived, while each is followed by its successor."""
        data, start = self._file.ready(), 0
        for at, following in self._headers(data, 1, len(data)):
            if following.start != frame.end:
                break
            yield _Frame(frame.start, frame.end, data[start:at])
            frame, start = following, at
        self._file.skip(start)
        return frame

    def _next(self, after: _Frame | None) -> tuple[int, _Frame] | None:
        """Audio can spell a header by chance, so one out of turn needs another that follows it."""
        candidates: dict[int, tuple[int, _Frame]] = {}
        for offset, frame in self._headers_to_come(1 if after else 0):
            if frame.start == (after.end if after else 0):
                return offset, frame
            if frame.start in candidates:
                return candidates[frame.start]
            candidates[frame.end] = offset, frame
        return None

    def frames(self) -> Iterator[_Frame]:
        """Consumes up to the end, or to the header of a joined file."""
        self._skip_metadata()
        file, frame = self._file, None
        while True:
            frame = (yield from self._in_turn(frame)) if frame else None
            found = self._next(frame)
            data = file.peek(found[0] if found else _MAX_FRAME_BYTES)
            # Only a frame that its successor does not follow can have another file after it.
            is_plain = found and frame and found[1].start == frame.end and b"fLaC" not in data
            if not is_plain and (other := _OTHER_FILE.search(data)):
                data, found = data[: other.start()], None
            file.skip(len(data))
            if frame:
                yield frame._replace(data=data)
            if not found and len(data) < _MAX_FRAME_BYTES:
                return
            frame = found[1] if found else None


def _decode(stream: _Stream, frames: list[_Frame], is_last: bool = False) -> Decoded:
    """Takes frames that follow one another. One that is damaged is a loss."""
    at, count = 0, len(frames)
    while batch := frames[at : at + count]:
        data = b"".join([stream.header, *(frame.data for frame in batch)])
        with copy_of([data]) as file, sndfile.Decoder(file) as decoder:
            yield from decoder.sounds(batch[-1].end - batch[0].start)
        reached = batch[0].start + decoder.frames_read
        at += sum(frame.end <= reached for frame in batch)
        if reached < batch[-1].end:
            seconds = (frames[at].end - reached) / stream.rate_hz
            yield Loss(CUT_OFF) if is_last and at == len(frames) - 1 else Loss(DAMAGED, seconds)
            at, count = at + 1, _RETRY_FRAMES


def _looks_intact(plain: BinaryIO) -> bool:
    """Whether it holds the frames that its header states, each in its turn, and no other file."""
    file, end = Lookahead(pieces_of(plain)), 0
    stream = _Stream(file)
    for frame in stream.frames():
        if frame.start != end:
            return False
        end = frame.end
    return 0 < end == stream.samples and not file.peek(1)


def _decode_in_place(file: Input) -> Generator[Sound, None, int]:
    """Spares most files the copying. Returns how many samples there were before any damage."""
    done = 0
    with file.rewound() as plain, suppress(soundfile.LibsndfileError):
        if plain and _looks_intact(plain):
            with sndfile.Decoder(plain) as decoder:
                for sound in decoder.sounds():
                    done += len(sound.samples)
                    yield sound
    return done


def decode(file: Input) -> Decoded:
    stream = _Stream(file)
    yield Sound(stream.rate_hz, np.zeros((0, stream.channels), np.float32))
    done = yield from _decode_in_place(file)
    if 0 < done == stream.samples:
        file.close()
        return
    batch: list[_Frame] = []
    size, end = 0, done
    for frame in itertools.dropwhile(lambda frame: frame.start < done, stream.frames()):
        is_due = file.is_pipe and batch and end - batch[0].start > _PIPE_BATCH_S * stream.rate_hz
        if frame.start != end or size > _BATCH_BYTES or is_due:
            yield from _decode(stream, batch)
            batch, size = [], 0
        # A stream that is cut from a longer one goes on with its numbers, and states no more.
        if frame.start != end and (end or frame.start < stream.samples):
            yield Loss(DAMAGED, max(frame.start - end, 0) / stream.rate_hz)
        batch.append(frame)
        size, end = size + len(frame.data), frame.end
    yield from _decode(stream, batch, is_last=True)
    if end < stream.samples:
        yield Loss(CUT_OFF)
