"""Reads a capture in one pass, and gives each call whole, once it has ended.

Finding calls is quick, and playing them is not, so a call can be sent to another process to be
played. By then its codecs, its legs and their rates are all known.
"""

from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, replace

from voxgauge._core import rtp
from voxgauge.audio import End, Gap, Missing, Party, Pieces, Recording, Samples
from voxgauge.capture import sip
from voxgauge.capture.container import BrokenOffError, Container, CutOffError
from voxgauge.capture.contents import contents
from voxgauge.capture.dialogs import CALLER, Dialog
from voxgauge.capture.legs import Leg, Surveyed
from voxgauge.capture.options import CaptureOptions
from voxgauge.capture.payloads import USUAL_CLOCKS_HZ
from voxgauge.capture.tracking import Flow, Stream, Tracker
from voxgauge.errors import AudioError

# A long gap is given in pieces, so that neither party runs far ahead of the other.
LONGEST_GAP_S = 2.0
# Two SSRCs that share a path for longer than this are not one taking over from the other.
LONGEST_OVERLAP_S = 1.0


def _party_pieces(party: int, playback: rtp.Playback) -> Iterator[Samples | Gap]:
    while (piece := playback.next()) is not None:
        if not isinstance(piece, tuple):
            yield Samples(party, piece)
            continue
        seconds, is_lost = piece
        while seconds > 0:
            yield Gap(party, min(seconds, LONGEST_GAP_S), is_lost)
            seconds -= LONGEST_GAP_S


def _in_turns(legs: list[Leg], playbacks: list[rtp.Playback]) -> Iterator[Samples | Gap]:
    """Each next piece is of the party that is furthest behind."""
    pieces = [_party_pieces(party, playback) for party, playback in enumerate(playbacks)]
    played_s = dict.fromkeys(range(len(legs)), 0.0)
    while played_s:
        party = min(played_s, key=played_s.__getitem__)
        if (piece := next(pieces[party], None)) is None:
            del played_s[party]
        elif isinstance(piece, Gap):
            played_s[party] += piece.seconds
            yield piece._replace(lost=piece.lost and not legs[party].unheard)
        else:
            played_s[party] += len(piece.samples) / legs[party].rate_hz
            yield piece


@dataclass(frozen=True)
class CapturedCall:
    """A call's packets and signalling. It can be pickled."""

    streams: list[Stream]
    dialog: Dialog | None
    options: CaptureOptions
    notes: tuple[str, ...] = ()
    broken_off: str | None = None
    """Why the capture ended while the call was in progress, if it was cut off or damaged."""

    @property
    def id(self) -> str:
        """SIP's Call-ID, or else the first stream's SSRC and the port that it was sent to."""
        first = self.streams[0]
        return (
            self.dialog.call_id if self.dialog else f"rtp-{first.ssrc:08X}-{first.destination[1]}"
        )

    @property
    def nbytes(self) -> int:
        return sum(stream.nbytes for stream in self.streams)

    def _speaker(self, stream: Stream) -> int:
        if self.dialog:
            return self.dialog.speaker(stream.source, stream.destination)
        return int(stream.source != self.streams[0].source)

    def _legs(self) -> dict[int, Leg]:
        sides: dict[int, list[Surveyed]] = {}
        for stream in self.streams:
            if found := contents(stream, self.dialog, self.options):
                sides.setdefault(self._speaker(stream), []).append(Surveyed(stream, found))
        return {side: Leg(sides[side], self.dialog) for side in sorted(sides)}

    def _recording(self, legs: dict[int, Leg]) -> Recording:
        parties = [Party(leg.rate_hz, unheard=leg.unheard) for leg in legs.values()]
        recording = Recording(parties, self.id, notes=list(self.notes))
        if len(legs) == 1:
            voice = "the caller's voice" if CALLER in legs else "the callee's voice"
            recording.notes.append(f"only {voice if self.dialog else 'one direction'} was captured")
        if self.dialog and self.options.identities:
            recording.caller, recording.callee = self.dialog.caller, self.dialog.callee
        return recording

    def pieces(self, at_one_rate: bool = False) -> Pieces:
        """Plays it as one recording. The caller's voice comes first, if it was captured."""
        sides = self._legs()
        for leg in sides.values() if at_one_rate else ():
            leg.rate_hz = max(other.rate_hz for other in sides.values())
        recording, legs = self._recording(sides), list(sides.values())
        start_s, end_s = min(leg.first_s for leg in legs), max(leg.last_s for leg in legs)
        playbacks = [leg.play(start_s, end_s, self.options) for leg in legs]
        for piece in _in_turns(legs, playbacks):
            yield recording, piece
        for party, leg, playback in zip(recording.parties, legs, playbacks, strict=True):
            party.network = leg.network(playback)
        if self.broken_off:
            text = f"{self.broken_off}, so the call is scored only as far as it goes"
            recording.missing.append(Missing(text, end_s - start_s, end_s - start_s))
        yield recording, End()


def _has_audio(stream: Stream, dialog: Dialog | None, options: CaptureOptions) -> bool:
    """The first block settles it for most streams, which saves going through them twice."""
    start = contents(stream, dialog, options, blocks=1)
    is_plain = any(content.encoding.name in USUAL_CLOCKS_HZ for content in start)
    return is_plain or bool(contents(stream, dialog, options))


def _conversations(streams: list[Stream]) -> list[list[Stream]]:
    """Streams that go on side by side between the same ports are put apart, in order of start."""
    conversations: defaultdict[int, list[Stream]] = defaultdict(list)
    others: Counter[object] = Counter()
    ends_s: defaultdict[object, float] = defaultdict(float)
    for stream in streams:
        path = stream.source, stream.destination
        shared_s = min(ends_s[path], stream.last_s) - stream.first_s
        if stream.has_company and shared_s > LONGEST_OVERLAP_S:
            others[path] += 1
            conversations[others[path]].append(stream)
        else:
            ends_s[path] = max(ends_s[path], stream.last_s)
            conversations[0].append(stream)
    return list(conversations.values())


def _calls_of(flow: Flow, options: CaptureOptions, notes: tuple[str, ...]) -> list[CapturedCall]:
    streams = [stream for stream in flow.streams if _has_audio(stream, flow.dialog, options)]
    streams.sort(key=lambda stream: stream.first_s)
    conversations = _conversations(streams)
    if flow.dialog and len(conversations) > 1:
        note = "two senders' audio arrived at once, and only the first's is played meanwhile"
        return [CapturedCall(streams, flow.dialog, options, (*notes, note))]
    return [CapturedCall(own, flow.dialog, options, notes) for own in conversations]


def _notes(tracker: Tracker) -> tuple[str, ...]:
    notes = []
    if tracker.reassembly.oversized_messages:
        limit_kib = sip.MOST_MESSAGE_BYTES // 1024
        notes.append(f"a SIP message was over the limit of {limit_kib} KiB, and was not read")
    if (link := tracker.sorter.unknown_link) is not None:
        notes.append(f"frames of link type {link} cannot be read")
    return tuple(notes)


def _no_calls(tracker: Tracker, broken_off: BrokenOffError | None) -> AudioError:
    reasons = [*_notes(tracker), *([str(broken_off)] if broken_off else [])]
    if tracker.dialogs.count:
        reasons.insert(0, "it has SIP, so the media took another path or was filtered out")
    summary = f"no RTP audio is among the capture's {tracker.sorter.frames:,} packets"
    return AudioError("; ".join([summary, *reasons]))


def find_calls(
    data: Iterable[bytes], options: CaptureOptions | None = None
) -> Iterator[CapturedCall]:
    """The calls in a capture, in the order in which they end, from its bytes as they arrive.

    An empty piece of `data` says that a pipe has gone quiet, so calls that were hung up are over.

    Raises AudioError if it holds no call, if it is past a limit, or if it is damaged between calls.
    """
    chosen, tracker = options or CaptureOptions(), Tracker()
    count = 0

    def ended() -> Iterator[CapturedCall]:
        nonlocal count
        while tracker.ended:
            calls = _calls_of(tracker.ended.popleft(), chosen, _notes(tracker))
            count += len(calls)
            yield from calls

    def watched() -> Iterator[bytes]:
        for piece in data:
            if not piece:
                tracker.on_quiet()
            yield piece

    broken_off = None
    try:
        for _ in Container(tracker.read_records).read(watched()):
            yield from ended()
    except BrokenOffError as error:
        broken_off = error
    yield from ended()
    count_before = count
    tracker.finish()
    yield from (replace(c, broken_off=str(broken_off)) if broken_off else c for c in ended())
    if not count:
        raise _no_calls(tracker, broken_off)
    if broken_off and count == count_before and not isinstance(broken_off, CutOffError):
        raise AudioError(f"{broken_off}, and any calls after that are not read")
