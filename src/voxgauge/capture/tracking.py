"""Gathers a capture's RTP streams into calls, and notices when each call has ended."""

from collections import defaultdict, deque
from collections.abc import Iterable
from dataclasses import dataclass, field

from voxgauge._core import rtp
from voxgauge.capture import sip
from voxgauge.capture.addresses import Endpoint
from voxgauge.capture.dialogs import Dialog, Dialogs
from voxgauge.capture.reassembly import Reassembly
from voxgauge.capture.spool import Blocks, Spool
from voxgauge.errors import AudioError

MOST_STREAMS = 20_000
# After this many changes of SSRC or address, what follows is taken as a new call.
MOST_STREAMS_IN_TURN = 256
# How long a call may be silent before it is taken to have ended.
IDLE_AFTER_HANG_UP_S = 2
IDLE_WITHOUT_SIP_S = 60
IDLE_UNANSWERED_S = 200  # A proxy lets a phone ring for three minutes.
IDLE_ANSWERED_S = 900  # It may be on hold.
# With no signalling, a new SSRC on ports that were silent for this long is a new call.
PORT_REUSE_S = 5
# The two directions of a call whose ports are not symmetric start and stop within this time.
PAIRING_S = 5
# An SSRC that is replaced falls silent within this time.
HANDOVER_S = 0.1
_MOST_PAIRING_CHOICES = 32
_RAW_IP_LINK = 101


@dataclass(eq=False)
class Stream:
    number: int
    source: Endpoint
    destination: Endpoint
    ssrc: int
    first_s: float
    blocks: Iterable[bytes]
    nbytes: int = 0
    last_s: float = 0
    has_company: bool = False
    """Another SSRC went on sending on the same path after it began."""


@dataclass(eq=False)
class Flow:
    """The streams of one call so far."""

    dialog: Dialog | None
    streams: list[Stream] = field(default_factory=list)
    streams_in_turn: int = 0
    check_s: float = 0
    """It cannot have ended before this time, unless signalling says so."""

    @property
    def ends(self) -> frozenset[Endpoint]:
        return frozenset((self.streams[0].source, self.streams[0].destination))

    @property
    def hosts(self) -> frozenset[bytes]:
        return frozenset(address for address, _ in self.ends)

    @property
    def is_one_way(self) -> bool:
        return all(stream.source == self.streams[0].source for stream in self.streams)


class Tracker:
    """Listens to the core's sorter. Calls are put in `ended`, in the order in which they end."""

    def __init__(self) -> None:
        self.sorter = rtp.Sorter()
        self.dialogs = Dialogs()
        self.reassembly = Reassembly(self._on_reassembled, self.on_sip)
        self.ended: deque[Flow] = deque()
        self._spool = Spool()
        self._streams: dict[int, tuple[Stream, Blocks]] = {}
        self._signalled: dict[Dialog, Flow] = {}
        self._unsignalled: dict[frozenset[Endpoint], Flow] = {}
        self._between_hosts: defaultdict[frozenset[bytes], dict[Flow, None]] = defaultdict(dict)
        self._clock_s = 0.0
        self._is_in_reassembled = False

    def read_records(self, data: bytes, start: int, layout: rtp.Layout) -> tuple[int, str]:
        return self.sorter.read_records(self, data, start, layout)

    def on_stream(
        self, number: int, source: Endpoint, destination: Endpoint, ssrc: int, first_s: float
    ) -> None:
        if len(self._streams) == MOST_STREAMS:
            raise AudioError(
                f"more than {MOST_STREAMS:,} RTP streams are in progress at once; "
                "split the capture by address, as with tcpdump -r"
            )
        blocks = Blocks(self._spool)
        stream = Stream(number, source, destination, ssrc, first_s, blocks)
        self._streams[number] = stream, blocks
        dialog = self.dialogs.owner(source, destination, ssrc, first_s)
        ends = frozenset((source, destination))
        flow = self._signalled.get(dialog) if dialog else self._unsignalled.get(ends)
        if flow and flow.streams_in_turn < MOST_STREAMS_IN_TURN:
            since_s = first_s - PORT_REUSE_S
            if dialog or any(self._seen_s(other) >= since_s for other in reversed(flow.streams)):
                self._join(flow, stream)
                return
        if flow:
            self._end(flow)
        flow = Flow(dialog, [stream], 1)
        if dialog:
            self._signalled[dialog] = flow
        else:
            self._unsignalled[ends] = flow
            self._between_hosts[flow.hosts][flow] = None

    def _join(self, flow: Flow, stream: Stream) -> None:
        stream.has_company = any(
            (other.source, other.destination) == (stream.source, stream.destination)
            and self._seen_s(other) > stream.first_s + HANDOVER_S
            for other in reversed(flow.streams)
        )
        flow.streams_in_turn += not stream.has_company
        flow.streams.append(stream)

    def on_block(self, number: int, block: bytes) -> None:
        stream, blocks = self._streams[number]
        blocks.append(block)
        stream.nbytes += len(block)

    def on_sip(self, time_s: float, source: Endpoint, data: bytes) -> None:
        if not (message := sip.parse(data)):
            return
        for endpoint in self.dialogs.take(message, time_s, max(self._clock_s, time_s), source):
            # A test tool uses the same ports and SSRC for its next call at once.
            for dialog in self.dialogs.claimants(endpoint):
                if dialog.is_over and dialog.is_answered and dialog.call_id != message.call_id:
                    self._end_dialog(dialog)

    def on_part(self, time_s: float, ip_packet: bytes) -> None:
        self.reassembly.add(time_s, ip_packet)

    def _on_reassembled(self, time_s: float, ip_packet: bytes) -> None:
        if self._is_in_reassembled:  # Fragments within fragments could nest without end.
            return
        self._is_in_reassembled = True
        self.sorter.push_at(self, time_s, _RAW_IP_LINK, ip_packet)
        self._is_in_reassembled = False

    def on_tick(self, clock_s: float) -> None:
        self._clock_s = clock_s
        for flow in list(self._unsignalled.values()):
            if self.dialogs.count:
                self._adopt(flow)
            if flow.check_s < clock_s and self._is_open(flow):
                flow.check_s = self._last_seen_s(flow) + IDLE_WITHOUT_SIP_S
                if flow.check_s < clock_s:
                    self._end(flow)
        for dialog in [dialog for dialog in self.dialogs if self._has_ended(dialog)]:
            self._end_dialog(dialog)

    def on_quiet(self) -> None:
        """No packet is coming that would move the capture's clock on."""
        for dialog in [dialog for dialog in self._signalled if dialog.is_over]:
            self._end_dialog(dialog)

    def finish(self) -> None:
        """Ends the calls that are still in progress, in the order in which they began."""
        for flow in list(self._unsignalled.values()):
            self._adopt(flow)
        flows = [*self._signalled.values(), *self._unsignalled.values()]
        for flow in sorted(flows, key=lambda flow: min(s.first_s for s in flow.streams)):
            if flow.dialog or self._is_open(flow):
                self._end(flow)

    def _seen_s(self, stream: Stream) -> float:
        return self.sorter.last_seen_s(stream.number)

    def _last_seen_s(self, flow: Flow) -> float:
        return max(map(self._seen_s, flow.streams))

    def _has_ended(self, dialog: Dialog) -> bool:
        flow = self._signalled.get(dialog)
        idle_s = IDLE_ANSWERED_S if dialog.is_answered or flow else IDLE_UNANSWERED_S
        since_s = self._clock_s - (IDLE_AFTER_HANG_UP_S if dialog.is_over else idle_s)
        return dialog.seen_s < since_s and not (flow and self._last_seen_s(flow) >= since_s)

    def _is_open(self, flow: Flow) -> bool:
        return self._unsignalled.get(flow.ends) is flow

    def _unlist(self, flow: Flow) -> None:
        del self._unsignalled[flow.ends]
        del self._between_hosts[flow.hosts][flow]
        if not self._between_hosts[flow.hosts]:
            del self._between_hosts[flow.hosts]

    def _adopt(self, flow: Flow) -> None:
        """Gives a dialog the streams that began before its SDP, and have gone on since."""
        first = flow.streams[0]
        dialog = self.dialogs.owner(first.source, first.destination, first.ssrc, first.first_s)
        if not dialog or not self._is_open(flow):
            return
        ends = flow.ends & dialog.announced.keys()
        if self._last_seen_s(flow) > min(dialog.announced[end].time_s for end in ends):
            self._unlist(flow)
            self._signalled.setdefault(dialog, Flow(dialog)).streams.extend(flow.streams)

    def _other_direction(self, flow: Flow) -> Flow | None:
        """For phones that send from one port and receive on another, if there is no doubt."""
        neighbours = self._between_hosts[flow.hosts]
        if not flow.is_one_way or len(flow.hosts) < 2 or len(neighbours) > _MOST_PAIRING_CHOICES:
            return None
        first = flow.streams[0]
        alike = [
            other
            for other in neighbours
            if other is not flow
            and other.is_one_way
            and abs(other.streams[0].first_s - first.first_s) < PAIRING_S
            and abs(self._last_seen_s(other) - self._last_seen_s(flow)) < PAIRING_S
        ]
        is_reverse = len(alike) == 1 and alike[0].streams[0].source[0] == first.destination[0]
        return alike[0] if is_reverse else None

    def _end_dialog(self, dialog: Dialog) -> None:
        if dialog in self._signalled:
            self._end(self._signalled[dialog])
        self.dialogs.forget(dialog)

    def _end(self, flow: Flow) -> None:
        if flow.dialog:
            del self._signalled[flow.dialog]
        else:
            other = self._other_direction(flow)
            self._unlist(flow)
            if other:
                self._unlist(other)
                flow.streams += other.streams
        for stream in flow.streams:
            stream.last_s = self._seen_s(stream)
            self.sorter.close(self, stream.number)
            del self._streams[stream.number]
        self.ended.append(flow)
