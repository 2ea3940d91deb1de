"""Puts together what travels in several packets: IP fragments, and SIP over TCP."""

from collections import OrderedDict
from collections.abc import Callable, Iterator
from dataclasses import dataclass, field
from typing import Any, Generic, TypeVar

import dpkt

from voxgauge.capture import sip
from voxgauge.capture.addresses import Endpoint, mapped

MOST_DATAGRAMS = 256
MOST_FRAGMENTS = 64
FRAGMENT_LIFE_S = 30
MOST_CONNECTIONS = 4096
MOST_WAITING_BYTES = 1 << 26
MOST_EARLY_SEGMENTS = 8
_MOST_DATAGRAM_BYTES = 65535 - 20
_LONGEST_START_LINE = 8192
_SIP_PORT = 5060

T = TypeVar("T")


class _Recent(Generic[T]):
    """Keeps only the entries that were used last."""

    def __init__(self, most: int, make: Callable[[], T]) -> None:
        self.entries: OrderedDict[object, T] = OrderedDict()
        self._most, self._make = most, make

    def __getitem__(self, key: object) -> T:
        if key not in self.entries:
            if len(self.entries) == self._most:
                self.entries.popitem(last=False)
            self.entries[key] = self._make()
        self.entries.move_to_end(key)
        return self.entries[key]


@dataclass
class _Datagram:
    fragments: dict[int, bytes] = field(default_factory=dict)
    size: int | None = None
    time_s: float = 0

    def whole(self) -> bytes | None:
        data = b""
        for offset, fragment in sorted(self.fragments.items()):
            if offset > len(data):
                return None
            data += fragment[len(data) - offset :]
        return data if len(data) == self.size and len(data) <= _MOST_DATAGRAM_BYTES else None


@dataclass
class _Connection:
    """One direction of it."""

    position: int | None = None
    """The sequence number of the next byte."""
    waiting: bytearray = field(default_factory=bytearray)
    searched: int = 0
    """How much of the waiting message has been searched for the end of its headers."""
    needed: int | None = None
    """The size of the waiting message, once its headers have given it."""
    early: dict[int, bytes] = field(default_factory=dict)

    def _ahead(self, sequence: int) -> int:
        if self.position is None:
            return 1
        return (sequence - self.position + (1 << 31)) % (1 << 32) - (1 << 31)

    def _restart(self, sequence: int) -> None:
        self.position = sequence
        self._take(len(self.waiting))

    def add(self, sequence: int, data: bytes) -> None:
        """After a segment that the capture missed, it goes on from the next message."""
        ahead = self._ahead(sequence)
        is_elsewhere = ahead > 0 or ahead < -4 * sip.MOST_MESSAGE_BYTES
        if is_elsewhere and sip.START_LINE.match(data.lstrip(b"\r\n")):
            self._restart(sequence)
        self.early[sequence] = data
        if len(self.early) > MOST_EARLY_SEGMENTS:
            self._restart(min(self.early, key=self._ahead))
        for start in sorted(self.early, key=self._ahead):
            if (ahead := self._ahead(start)) <= 0 and self.position is not None:
                fresh = self.early.pop(start)[-ahead:]
                self.waiting += fresh
                self.position += len(fresh)

    def _take(self, size: int) -> bytes:
        taken = bytes(self.waiting[:size])
        del self.waiting[:size]
        self.searched, self.needed = 0, None
        return taken

    def _find_start(self) -> bool:
        """Drops what comes before the next message, and returns whether one has begun."""
        start = sip.START_LINE.search(self.waiting)
        # Only the last line may yet turn out to begin a message.
        last_line = max(self.waiting.rfind(b"\n") + 1, len(self.waiting) - _LONGEST_START_LINE)
        self._take(start.start() if start else last_line)
        return bool(start)

    def messages(self) -> Iterator[bytes | None]:
        """Those that are complete. None stands for one that is over the limit."""
        while self.searched or self._find_start():
            head = None
            if self.needed is None:
                if head := sip.head_size(self.waiting, self.searched):
                    self.needed = head + sip.body_size(bytes(self.waiting[:head]))
                self.searched = len(self.waiting)
            if (self.needed or len(self.waiting)) > sip.MOST_MESSAGE_BYTES:
                self._take(head or len(self.waiting))
                yield None
            elif self.needed and self.needed <= len(self.waiting):
                yield self._take(self.needed)
            else:
                return

    def nbytes(self) -> int:
        return len(self.waiting) + sum(map(len, self.early.values()))


class Reassembly:
    """`on_packet` gets each IP packet that was in fragments, and `on_sip` each message over TCP."""

    def __init__(
        self,
        on_packet: Callable[[float, bytes], None],
        on_sip: Callable[[float, Endpoint, bytes], None],
    ) -> None:
        self._on_packet, self._on_sip = on_packet, on_sip
        self._datagrams = _Recent(MOST_DATAGRAMS, _Datagram)
        self._connections = _Recent(MOST_CONNECTIONS, _Connection)
        self._added_bytes = 0
        self.oversized_messages = 0

    def add(self, time_s: float, packet: bytes) -> None:
        try:
            ip = dpkt.ip.IP(packet) if packet[0] >> 4 == 4 else dpkt.ip6.IP6(packet)
        except Exception:  # dpkt raises many kinds of error on a malformed packet.
            return
        if ip.v == 4 and (ip.mf or ip.offset):
            data = packet[4 * ip.hl :]
            self._add_fragment(time_s, ip, ip.id, ip.p, 8 * ip.offset, ip.mf, data)
        elif ip.v == 6 and (header := ip.extension_hdrs.get(dpkt.ip.IP_PROTO_FRAGMENT)):
            before = ip.all_extension_headers[: ip.all_extension_headers.index(header) + 1]
            data = packet[ip.__hdr_len__ + sum(extension.length for extension in before) :]
            offset = 8 * header.frag_off
            self._add_fragment(time_s, ip, header.id, header.nxt, offset, header.m_flag, data)
        elif isinstance(ip.data, dpkt.tcp.TCP):
            self._add_segment(time_s, ip, ip.data)

    def _add_fragment(
        self, time_s: float, ip: Any, name: int, kind: int, offset: int, more: int, data: bytes
    ) -> None:
        key = (ip.src, ip.dst, name, kind)
        datagram = self._datagrams[key]
        is_stale = abs(time_s - datagram.time_s) > FRAGMENT_LIFE_S
        if is_stale or len(datagram.fragments) == MOST_FRAGMENTS:
            datagram.fragments, datagram.size, datagram.time_s = {}, None, time_s
        datagram.fragments[offset] = data
        if not more:
            datagram.size = offset + len(data)
        if sum(map(len, datagram.fragments.values())) > 2 * _MOST_DATAGRAM_BYTES:
            del self._datagrams.entries[key]
        elif datagram.size and (whole := datagram.whole()):
            del self._datagrams.entries[key]
            # IPv6 can hold either kind of address.
            header = dpkt.ip6.IP6(src=mapped(ip.src), dst=mapped(ip.dst), nxt=kind, plen=len(whole))
            self._on_packet(time_s, header.pack_hdr() + whole)

    def _add_segment(self, time_s: float, ip: Any, tcp: Any) -> None:
        source, data = (mapped(ip.src), tcp.sport), bytes(tcp.data)
        key = (source, ip.dst, tcp.dport)
        is_known = key in self._connections.entries or _SIP_PORT in (tcp.sport, tcp.dport)
        if not is_known and not sip.START_LINE.match(data.lstrip(b"\r\n")):
            return
        connection = self._connections[key]
        connection.add(tcp.seq, data)
        for message in connection.messages():
            if message is None:
                self.oversized_messages += 1
            else:
                self._on_sip(time_s, source, message)
        self._added_bytes += len(data)
        if self._added_bytes > MOST_WAITING_BYTES // 4:
            self._forget_oldest()

    def _forget_oldest(self) -> None:
        self._added_bytes, connections = 0, self._connections.entries
        excess = sum(c.nbytes() for c in connections.values()) - MOST_WAITING_BYTES
        while excess > 0:
            excess -= connections.popitem(last=False)[1].nbytes()
