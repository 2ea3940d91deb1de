"""Reads pcap and pcapng, gzipped or not, from bytes as they arrive.

dpkt reads what describes the capture and its interfaces. The packet records go to the core, since
dpkt takes longer over one than voxgauge has for all of its work on that packet.
"""

import itertools
import struct
import zlib
from collections.abc import Callable, Iterable, Iterator

from dpkt import UnpackError, pcap, pcapng

from voxgauge._core import rtp
from voxgauge.audio.lookahead import PIECE_BYTES
from voxgauge.errors import AudioError

MOST_INTERFACES = 4096

_GZIP_START = b"\x1f"
_SECTION_MAGIC = pcapng.PCAPNG_BT_SHB.to_bytes(4)
_PCAP_HEADER_BYTES = 24
_NANOSECOND_MAGICS = (pcap.TCPDUMP_MAGIC_NANO, pcap.PMUDPCT_MAGIC_NANO)

ReadRecords = Callable[[bytes, int, rtp.Layout], tuple[int, str]]


class BrokenOffError(AudioError):
    """The capture can be read no further. What came before is good."""


class CutOffError(BrokenOffError):
    def __init__(self) -> None:
        super().__init__("the capture is cut off")


def _unzipped(pieces: Iterable[bytes]) -> Iterator[bytes]:
    """Unlike the gzip module, this never waits on a pipe for more than it needs."""
    unzipper = zlib.decompressobj(wbits=31)
    try:
        for piece in pieces:
            if not piece:
                yield piece
            while piece:
                if unzipper.eof:  # Another member follows, perhaps after padding.
                    if not (piece := piece.lstrip(b"\0")):
                        break
                    unzipper = zlib.decompressobj(wbits=31)
                yield unzipper.decompress(piece, PIECE_BYTES)
                piece = unzipper.unused_data if unzipper.eof else unzipper.unconsumed_tail
        yield unzipper.flush()
    except zlib.error as error:
        raise BrokenOffError("the capture's compression is damaged") from error
    if not unzipper.eof:
        raise CutOffError


class Container:
    def __init__(self, read_records: ReadRecords) -> None:
        self._read_records = read_records
        self._layout: rtp.Layout | None = None
        self._is_big_endian = False
        self._interfaces = 0
        self._offset = 0

    def read(self, data: Iterable[bytes]) -> Iterator[None]:
        """Passes every record on, and yields after each piece of the data.

        Raises BrokenOffError where the capture is cut off or damaged.
        """
        pieces = iter(data)
        first = next(filter(None, pieces), b"")
        pieces, held = itertools.chain([first], pieces), b""
        for piece in _unzipped(pieces) if first.startswith(_GZIP_START) else pieces:
            held += piece
            taken = self._take(held)
            held, self._offset = held[taken:], self._offset + taken
            yield
        if held or not self._layout:
            raise CutOffError

    def _take(self, data: bytes) -> int:
        position = 0
        while True:
            if self._layout:
                position, stop = self._read_records(data, position, self._layout)
                if stop == "needs_more":
                    return position
            try:
                size = self._describe(data, position)
            except (UnpackError, ValueError, struct.error) as error:
                if not self._layout:
                    raise AudioError("it is not a packet capture in pcap or pcapng") from error
                raise BrokenOffError(
                    f"the capture is damaged at byte {self._offset + position:,}"
                ) from error
            if not size:
                return position
            position += size

    def _describe(self, data: bytes, start: int) -> int:
        """Takes what is not a packet record, and returns its size, or 0 if more must arrive."""
        head = data[start : start + _PCAP_HEADER_BYTES]
        if len(head) < 12:
            return 0
        if int.from_bytes(head[:4]) in pcap.MAGIC_TO_PKT_HDR:  # Also where two files are joined.
            return self._pcap_header(head) if len(head) == _PCAP_HEADER_BYTES else 0
        if is_section := head.startswith(_SECTION_MAGIC):
            self._is_big_endian = head[8:12] == pcapng.BYTE_ORDER_MAGIC.to_bytes(4)
        kind, size = struct.unpack_from(">II" if self._is_big_endian else "<II", head)
        is_interface = kind == pcapng.PCAPNG_BT_IDB and self._interfaces < MOST_INTERFACES
        if not (is_section or is_interface) or not 20 <= size <= rtp.MOST_RECORD_BYTES:
            raise ValueError("no block starts here")
        if len(data) < start + size:
            return 0
        if is_section:
            self._layout, self._interfaces = rtp.Layout(True, self._is_big_endian, 0), 0
        else:
            self._interface(data[start : start + size])
        return int(size)

    def _pcap_header(self, head: bytes) -> int:
        magic = int.from_bytes(head[:4])
        record = pcap.MAGIC_TO_PKT_HDR[magic]
        is_big_endian = record.__hdr_fmt__.startswith(">")
        header = (pcap.FileHdr if is_big_endian else pcap.LEFileHdr)(head)
        self._layout = rtp.Layout(False, is_big_endian, record.__hdr_len__)
        # The upper bits of the link's type say whether its frames end with a checksum.
        tick_s = 1e-9 if magic in _NANOSECOND_MAGICS else 1e-6
        self._layout.add_interface(header.linktype & 0xFFFF, tick_s, 0)
        return len(head)

    def _interface(self, block: bytes) -> None:
        if not self._layout:
            raise ValueError("an interface comes before any section")
        kinds = pcapng.InterfaceDescriptionBlockLE, pcapng.InterfaceDescriptionBlock
        interface = kinds[self._is_big_endian](block)
        options = {option.code: option.data for option in interface.opts}
        (resolution,) = options.get(pcapng.PCAPNG_OPT_IF_TSRESOL, b"\x06")
        tick_s = (2.0 if resolution & 0x80 else 10.0) ** -(resolution & 0x7F)
        offset = options.get(pcapng.PCAPNG_OPT_IF_TSOFFSET, bytes(8))
        (offset_s,) = struct.unpack(">q" if self._is_big_endian else "<q", offset)
        self._layout.add_interface(interface.linktype, tick_s, offset_s)
        self._interfaces += 1
