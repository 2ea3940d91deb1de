"""Reads the headers of forms whose samples lie in one stretch: WAV, W64, AIFF, AU, CAF and SPHERE.

Each reader only peeks, so that a file whose encoding is not known here can go whole to a library.
"""

import math
import re
import struct
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from typing import Literal, NamedTuple

from voxgauge.audio import pcm
from voxgauge.audio.decoded import check_layout
from voxgauge.audio.lookahead import Lookahead
from voxgauge.errors import AudioError

MAX_HEADER_BYTES = 64 << 20
MAX_CHUNKS = 1000
ANY_CHUNK = re.compile(rb"\w[ -~]{3}|\(c\) ")
_MAX_SIZE = 0xFFFFFFFF
_EXTENSIBLE = 0xFFFE
_G711_TAGS = {6: "alaw", 7: "ulaw"}
_SOX_AIFF_STAND_IN = 0x7F000000


class Chunking(NamedTuple):
    """How a form writes the name and the size that begin each of its chunks."""

    name_bytes: int
    size_bytes: int
    order: Literal["little", "big"]
    alignment: int
    size_includes_head: bool = False

    @property
    def head_bytes(self) -> int:
        return self.name_bytes + self.size_bytes

    def body_bytes(self, head: bytes) -> int:
        size = int.from_bytes(head[self.name_bytes : self.head_bytes], self.order)
        return max(size - self.size_includes_head * self.head_bytes, 0)


_RIFF, _IFF = Chunking(4, 4, "little", 2), Chunking(4, 4, "big", 2)
_W64, _CAF = Chunking(16, 8, "little", 8, True), Chunking(4, 8, "big", 1)


@dataclass(frozen=True)
class Header:
    size: int
    """Of everything before the first sample."""
    rate_hz: int
    channels: int
    encoding: str | None
    """None for a codec that works on blocks of samples."""
    data_bytes: int | None
    """None if the writer did not know."""
    chunking: Chunking | None = None
    wav_format: bytes = b""
    """The `fmt` chunk of a WAV or W64 file."""

    def __post_init__(self) -> None:
        check_layout(self.rate_hz, self.channels)

    @property
    def block_bytes(self) -> int:
        if self.encoding:
            return pcm.SAMPLE_BYTES[self.encoding] * self.channels
        return max(int.from_bytes(self.wav_format[12:14], "little"), 1)

    def as_wav(self, data_bytes: int = _MAX_SIZE) -> bytes:
        """A plain WAV header for the same audio, with another size."""
        chunk, size = struct.Struct("<4sI"), min(data_bytes, _MAX_SIZE)
        form = self.wav_format + bytes(len(self.wav_format) % 2)
        body = b"WAVE" + chunk.pack(b"fmt ", len(form)) + form + chunk.pack(b"data", size)
        return chunk.pack(b"RIFF", min(len(body) + size, _MAX_SIZE)) + body


def _stated(size: int) -> int | None:
    """Streaming writers put zero, or a size at or just under a multiple of 2 GiB."""
    return None if size <= 0 or -size % (1 << 31) <= 1 << 16 else size


def _exactly(file: Lookahead, size: int, offset: int) -> bytes:
    if offset > MAX_HEADER_BYTES:
        raise AudioError(f"not readable as audio: its header is over {MAX_HEADER_BYTES >> 20} MB")
    if len(data := file.peek(size, offset)) < size:
        raise AudioError("not readable as audio: it is cut off before its first sample")
    return data


def _chunks(file: Lookahead, chunking: Chunking, offset: int) -> Iterator[tuple[bytes, int, int]]:
    """Each chunk's name, and the offset and size of its body. The caller stops at the audio."""
    for _ in range(MAX_CHUNKS):
        head = _exactly(file, chunking.head_bytes, offset)
        offset, size = offset + len(head), chunking.body_bytes(head)
        yield head[:4], offset, size
        offset += size
        padding = -size % chunking.alignment
        if padding and not ANY_CHUNK.match(_exactly(file, 4, offset)):  # Not every writer pads.
            offset += padding
    raise AudioError(f"not readable as audio: none of its first {MAX_CHUNKS} chunks holds any")


def _wave(file: Lookahead, chunking: Chunking, start: int) -> Header:
    form, long_size = b"", 0
    for name, offset, size in _chunks(file, chunking, start):
        if name == b"data":
            break
        if name == b"fmt ":
            form = file.peek(min(size, 1 << 16), offset)
        elif name == b"ds64":
            long_size = int.from_bytes(file.peek(8, offset + 8), "little")
    if len(form) < 16:
        raise AudioError("not readable as audio: its WAV header does not give a format")
    sign, order = ("<", "le") if chunking.order == "little" else (">", "be")
    tag, channels, rate_hz, _, block_bytes, bits = struct.unpack_from(sign + "HHIIHH", form)
    if tag == _EXTENSIBLE:
        tag = int.from_bytes(form[24:28], chunking.order)
    sample_bytes = (bits + 7) // 8
    encoding = pcm.linear(sample_bytes, order, is_float=tag == 3) if tag in (1, 3) else None
    if sample_bytes == 1:
        encoding = "u8" if tag == 1 else _G711_TAGS.get(tag)
    if block_bytes != channels * sample_bytes:
        encoding = None
    data_bytes, form = _stated(long_size or size), form if order == "le" else b""
    return Header(offset, rate_hz, channels, encoding, data_bytes, chunking, form)


def _whole_hz(rate_hz: float) -> int:
    return round(rate_hz) if math.isfinite(rate_hz) else 0


def _aiff(file: Lookahead) -> Header | None:
    common = b""
    for name, offset, size in _chunks(file, _IFF, 12):
        if name == b"SSND":
            break
        if name == b"COMM":
            common = file.peek(min(size, 22), offset)
    if len(common) < 18:  # It may also follow the audio.
        return None
    channels, _, bits, exponent, mantissa = struct.unpack_from(">HIHHQ", common)
    rate_hz = _whole_hz(math.ldexp(mantissa, min(exponent - 16383 - 63, 0)))
    big, little = (pcm.linear((bits + 7) // 8, order) for order in ("be", "le"))
    encodings = {
        **dict.fromkeys([b"", b"none", b"twos", b"in24", b"in32"], big),
        **dict.fromkeys([b"sowt", b"42n1", b"23ni"], little),
        **{b"fl32": "f32be", b"fl64": "f64be", b"alaw": "alaw", b"ulaw": "ulaw", b"raw ": "u8"},
    }
    lead = 8 + int.from_bytes(_exactly(file, 4, offset))
    is_stand_in = abs(size - _SOX_AIFF_STAND_IN) <= 1 << 16
    data_bytes = None if is_stand_in else _stated(size - lead)
    encoding = encodings.get(common[18:].lower())
    return Header(offset + lead, rate_hz, channels, encoding, data_bytes, _IFF)


def _au(file: Lookahead) -> Header:
    size, data_bytes, code, rate_hz, channels = struct.unpack(">5I", _exactly(file, 20, 4))
    encodings = {
        1: "ulaw",
        2: "s8",
        3: "s16be",
        4: "s24be",
        5: "s32be",
        6: "f32be",
        7: "f64be",
        27: "alaw",
    }
    return Header(max(size, 24), rate_hz, channels, encodings.get(code), _stated(data_bytes))


def _caf(file: Lookahead) -> Header:
    rate_hz, codec, flags, block_bytes, _, channels, _ = struct.unpack(
        ">d4s5I", _exactly(file, 32, 20)
    )
    offset, size = next((at, size) for name, at, size in _chunks(file, _CAF, 8) if name == b"data")
    encoding = {b"alaw": "alaw", b"ulaw": "ulaw"}.get(codec)
    if codec == b"lpcm" and channels:
        order = "le" if flags & 2 else "be"
        encoding = pcm.linear(block_bytes // channels, order, is_float=bool(flags & 1))
    # The audio follows a count of edits.
    return Header(offset + 4, _whole_hz(rate_hz), channels, encoding, _stated(size - 4), _CAF)


def _sphere(file: Lookahead) -> Header | None:
    if not (found := re.match(rb"NIST_1A\n *(\d{1,7})\n", file.peek(16))):
        return None
    size = int(found[1])
    fields = dict(re.findall(rb"\n(\w+) -\w+ (\S+)", _exactly(file, size, 0)))

    def number(name: bytes, default: int) -> int:
        digits = re.match(rb"\d{1,18}", fields.get(name, b""))
        return int(digits[0]) if digits else default

    coding, channels = fields.get(b"sample_coding", b"pcm"), number(b"channel_count", 1)
    encoding = {b"ulaw": "ulaw", b"mu-law": "ulaw", b"alaw": "alaw"}.get(coding)
    if coding == b"pcm":
        is_little = fields.get(b"sample_byte_format", b"01").startswith(b"0")
        encoding = pcm.linear(number(b"sample_n_bytes", 2), "le" if is_little else "be")
    if not encoding:
        return None
    data_bytes = number(b"sample_count", 0) * channels * pcm.SAMPLE_BYTES[encoding]
    return Header(size, number(b"sample_rate", 0), channels, encoding, data_bytes or None)


# Each returns None for a header that it cannot follow.
READERS: dict[str, Callable[[Lookahead], Header | None]] = {
    **dict.fromkeys(["wav", "rf64", "bw64"], lambda file: _wave(file, _RIFF, 12)),
    "rifx": lambda file: _wave(file, _IFF, 12),
    "w64": lambda file: _wave(file, _W64, 40),
    "aiff": _aiff,
    "au": _au,
    "caf": _caf,
    "sphere": _sphere,
}
