"""Reads and writes the pages of Ogg (RFC 3533)."""

import struct
import zlib
from collections.abc import Iterator
from typing import NamedTuple

from voxgauge.audio.lookahead import Lookahead

SYNC = b"OggS\0"
CONTINUED, FIRST, LAST = 1, 2, 4
_HEADER = struct.Struct("<5sBqIIIB")
_FULL = 255
_REVERSED = bytes(int(f"{byte:08b}"[::-1], 2) for byte in range(256))


class Page(NamedTuple):
    size: int
    flags: int
    granule: int
    """The count of samples at the end of the last packet that ends here."""
    serial: int
    number: int
    lacing: bytes
    body: bytes

    def split(self) -> tuple[list[bytes], bytes]:
        """The packets that end on this page, and the start of one that does not."""
        packets, start, end = [], 0, 0
        for size in self.lacing:
            end += size
            if size < _FULL:
                packets.append(self.body[start:end])
                start = end
        return packets, self.body[start:]


def _checksum(page: bytes) -> bytes:
    """Ogg's CRC is zlib's with the bits of each byte reversed, and with nothing inverted."""
    data = (page[:22] + bytes(4) + page[26:]).translate(_REVERSED)
    return (zlib.crc32(data, 0xFFFFFFFF) ^ 0xFFFFFFFF).to_bytes(4).translate(_REVERSED)


def peek_page(file: Lookahead) -> Page | None:
    """The page that comes next, if it is whole and undamaged."""
    head = file.peek(_HEADER.size)
    if len(head) < _HEADER.size or not head.startswith(SYNC):
        return None
    _, flags, granule, serial, number, _, segments = _HEADER.unpack(head)
    lacing = file.peek(segments, _HEADER.size)
    data = file.peek(size := _HEADER.size + segments + sum(lacing))
    if len(data) < size or _checksum(data) != data[22:26]:
        return None
    return Page(size, flags, granule, serial, number, lacing, data[_HEADER.size + segments :])


class Writer:
    def __init__(self) -> None:
        self._number = 0

    def pages(self, packets: list[bytes], granule: int, is_last: bool = False) -> Iterator[bytes]:
        """All packets but the first must fit on one page, as they did when they were read."""
        sizes: list[int] = []
        for size in map(len, packets):
            sizes += [size] if size < _FULL else [_FULL] * (size // _FULL) + [size % _FULL]
        lacing, body, start, at = bytes(sizes), b"".join(packets), 0, 0
        for end in range(len(lacing) % _FULL or _FULL, len(lacing) + 1, _FULL):
            own, is_final = lacing[start:end], end == len(lacing)
            flags = CONTINUED * (start > 0 and lacing[start - 1] == _FULL)
            flags |= FIRST * (self._number == 0) | LAST * (is_last and is_final)
            head = _HEADER.pack(
                SYNC, flags, granule if is_final else -1, 1, self._number, 0, len(own)
            )
            page = head + own + body[at : (at := at + sum(own))]
            yield page[:22] + _checksum(page) + page[26:]
            start, self._number = end, self._number + 1
