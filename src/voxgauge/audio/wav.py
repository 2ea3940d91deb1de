"""Finds the audio in a WAV file or stream, whatever sizes its header claims.

Recorders that are killed, or that write to a pipe, leave a size that is zero, stale or a stand-in.
So the audio ends where the file does, or where chunks of metadata begin.
"""

import re
import struct
from collections.abc import Iterator
from dataclasses import dataclass

from voxgauge.audio import id3
from voxgauge.audio.decoded import CUT_OFF, Notes, check_layout
from voxgauge.audio.lookahead import Lookahead
from voxgauge.errors import AudioError

MAGIC = re.compile(rb"(RIFF|RF64|BW64)....WAVE", re.DOTALL)
MAX_METADATA_BYTES = 16 << 20
MAX_CHUNKS = 1000

_CHUNK = struct.Struct("<4sI")
_FORMAT = struct.Struct("<HHIIHH")
_EXTENSIBLE = 0xFFFE
_MAX_SIZE = 0xFFFFFFFF
# (format tag, bytes per sample): encoding
_ENCODINGS = {
    (1, 1): "u8",
    (1, 2): "s16le",
    (1, 3): "s24le",
    (1, 4): "s32le",
    (3, 4): "f32le",
    (3, 8): "f64le",
    (6, 1): "alaw",
    (7, 1): "ulaw",
}
_KNOWN_CHUNK = re.compile(
    rb"LIST|id3 |ID3 |cue |cart|bext|iXML|inst|axml|acid|_PMX|smpl|fact|JUNK|PEAK|PAD |DISP"
)
_ANY_CHUNK = re.compile(rb"\w[ -~]{3}")
# Taggers append these with no chunk around them.
_BARE_TAG = re.compile(rb"ID3[\2-\4]\0|APETAGEX|TAG")
_METADATA = re.compile(_KNOWN_CHUNK.pattern + b"|" + _BARE_TAG.pattern)


@dataclass(frozen=True)
class Header:
    format_chunk: bytes
    rate_hz: int
    channels: int
    block_bytes: int
    encoding: str | None
    """None for a codec that works on blocks of samples."""
    data_bytes: int | None
    """None if the writer did not know."""

    def rewritten(self, data_bytes: int | None) -> bytes:
        """A plain header for the same audio, with another size."""
        size = min(_MAX_SIZE if data_bytes is None else data_bytes, _MAX_SIZE)
        form = self.format_chunk + bytes(len(self.format_chunk) % 2)
        body = b"WAVE" + _CHUNK.pack(b"fmt ", len(form)) + form + _CHUNK.pack(b"data", size)
        return _CHUNK.pack(b"RIFF", min(len(body) + size, _MAX_SIZE)) + body


def _is_stand_in(size: int) -> bool:
    """Streaming writers put zero, or a size at or just under 2 or 4 GiB."""
    return size == 0 or -size % (1 << 31) <= 1 << 16


def _header(form: bytes, data_bytes: int) -> Header:
    if len(form) < _FORMAT.size:
        raise AudioError("not readable as audio: its WAV header does not give a format")
    tag, channels, rate_hz, _, block_bytes, bits = _FORMAT.unpack_from(form)
    check_layout(rate_hz, channels)
    if tag == _EXTENSIBLE:
        tag = int.from_bytes(form[24:26], "little")
    sample_bytes = (bits + 7) // 8
    encoding = _ENCODINGS.get((tag, sample_bytes))
    return Header(
        form,
        rate_hz,
        channels,
        max(block_bytes, 1),
        encoding if block_bytes == channels * sample_bytes else None,
        None if _is_stand_in(data_bytes) else data_bytes,
    )


def read_header(file: Lookahead) -> Header:
    """Consumes everything before the first sample."""
    file.peek(12)
    file.read(12)
    form, long_size = b"", 0
    for _ in range(MAX_CHUNKS):
        if len(head := b"".join(file.take(_CHUNK.size))) < _CHUNK.size:
            raise AudioError("not readable as audio: it is cut off before its first sample")
        name, size = _CHUNK.unpack(head)
        if name == b"data":
            return _header(form, long_size or size)
        if name == b"fmt ":
            form = file.peek(min(size, 1 << 16))
        elif name == b"ds64":
            long_size = int.from_bytes(file.peek(8, 8), "little")
        for _piece in file.take(size):
            pass
        if size % 2 and not _ANY_CHUNK.match(file.peek(4)):  # Not every writer pads a chunk.
            file.read(1)
    raise AudioError(f"not readable as audio: none of its first {MAX_CHUNKS} chunks holds any")


def _metadata_bytes(head: bytes) -> int | None:
    """The size of the chunk or tag that begins so, if one can."""
    if _BARE_TAG.match(head):
        return id3.tag_bytes(head)
    if len(head) >= _CHUNK.size and _ANY_CHUNK.match(head):
        return int(_CHUNK.size + _CHUNK.unpack_from(head)[1])
    return None


def _metadata_runs_to_the_end(file: Lookahead, offset: int) -> bool:
    """Audio may spell a chunk's name by chance, but not also sizes that add up."""
    for _ in range(MAX_CHUNKS):
        head = file.peek(id3.HEADER_BYTES, offset)
        if not head or head.startswith(b"APETAGEX"):
            return True
        if not (size := _metadata_bytes(head)):
            return False
        offset += size
        if offset > MAX_METADATA_BYTES or not file.peek(1, offset - 1):
            return False
        offset += size % 2 and file.peek(1, offset) == b"\0"
    return False


def _ends_as_stated(file: Lookahead, data_bytes: int, notes: Notes) -> bool:
    """Whether what follows the stated size is anything but more audio."""
    offset = int(data_bytes % 2 and file.peek(1) == b"\0")
    head = file.peek(12, offset)
    if MAGIC.match(head):
        notes.append("a second WAV file is joined to its end, and is not scored")
        return True
    if len(head) < _CHUNK.size or _KNOWN_CHUNK.match(head):
        return True
    if _metadata_runs_to_the_end(file, offset):
        return True
    if any(head):
        return False
    rest = file.peek(MAX_METADATA_BYTES)  # Some recorders pad a file with zeros.
    return rest.count(0) == len(rest) < MAX_METADATA_BYTES


def _until_metadata(file: Lookahead, header: Header) -> Iterator[bytes]:
    """Holds back one byte, which may be padding, and the few that may begin a name."""
    if _metadata_runs_to_the_end(file, 0):
        return
    while len(ready := file.ready(_CHUNK.size + 1)) > _CHUNK.size:
        found = _METADATA.search(ready, 1)
        if found and found.start() == 1 and _metadata_runs_to_the_end(file, 1):
            # As a sample of one byte, zero would be a loud click.
            yield ready[:1].strip(b"\0") if header.block_bytes == 1 else ready[:1]
            return
        yield from file.take(max(found.start() - 1, 1) if found else len(ready) - _CHUNK.size)
    yield ready


def read_data(file: Lookahead, header: Header, notes: Notes) -> Iterator[bytes]:
    """The bytes of the audio, which follow the header."""
    if header.data_bytes is not None:
        missing = header.data_bytes
        for piece in file.take(header.data_bytes):
            missing -= len(piece)
            yield piece
        if missing > 1:  # Some writers count a padding byte that they leave out.
            notes.append(CUT_OFF)
        if _ends_as_stated(file, header.data_bytes, notes):
            return
    yield from _until_metadata(file, header)
