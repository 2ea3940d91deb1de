"""Follows each call's signalling, to know whose audio is sent where."""

from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import NamedTuple

from voxgauge.capture import sdp, sip
from voxgauge.capture.addresses import Endpoint
from voxgauge.errors import AudioError

CALLER, CALLEE = 0, 1
MOST_DIALOGS = 100_000
# A dialog keeps its latest descriptions, and an endpoint its latest dialogs.
MOST_DESCRIPTIONS = 64
MOST_CLAIMS = 64
MOST_ENDPOINTS = 256

_CALL_METHODS = frozenset({"INVITE", "ACK", "PRACK", "UPDATE", "BYE"})


@dataclass(frozen=True)
class Description:
    """The SDP that one side sent."""

    time_s: float
    side: int
    audio: list[sdp.Audio]


class Announcement(NamedTuple):
    """That a side receives at an endpoint."""

    side: int
    time_s: float
    """When this was first said."""
    is_stated: bool
    """Or else it is a guess."""
    is_shared: bool = False
    """Both sides have stated it, as when a relay has one port for both."""

    @property
    def certainty(self) -> int:
        return 0 if self.is_shared else 1 + self.is_stated


@dataclass(eq=False)
class Dialog:
    """All the messages of one Call-ID, on every hop that was captured."""

    call_id: str
    caller: str | None
    callee: str | None
    seen_s: float
    caller_tags: set[bytes | None]
    is_answered: bool = False
    is_over: bool = False
    descriptions: list[Description] = field(default_factory=list)
    announced: dict[Endpoint, Announcement] = field(default_factory=dict)
    ssrcs: set[int | None] = field(default_factory=set)

    def speaker(self, source: Endpoint, destination: Endpoint) -> int:
        """The side whose voice a stream carries."""
        sender, receiver = self.announced.get(source), self.announced.get(destination)
        if receiver and not (sender and sender.certainty > receiver.certainty):
            return 1 - receiver.side
        return self.announced[source].side

    def follow(self, message: sip.Message) -> None:
        if message.method == "BYE":
            self.is_over = True
        elif message.method == "INVITE" and message.status is None:
            if message.recipient.tag is None and not self.is_answered:
                self.is_over = False  # It is tried again, as after a demand for a password.
                if len(self.caller_tags) < MOST_DESCRIPTIONS:
                    self.caller_tags.add(message.sender.tag)
        elif message.method == "INVITE" and message.status:
            if 200 <= message.status < 300 and not self.is_answered:
                self.is_answered, self.is_over = True, False  # Another branch may have failed.
            elif message.status >= 300 and not self.is_answered:
                self.is_over = True


class Dialogs:
    def __init__(self) -> None:
        self._by_id: dict[str, Dialog] = {}
        self._claims: dict[Endpoint, dict[Dialog, None]] = {}
        self.count = 0

    def __iter__(self) -> Iterator[Dialog]:
        return iter(self._by_id.values())

    def take(
        self, message: sip.Message, time_s: float, clock_s: float, source: Endpoint
    ) -> list[Endpoint]:
        """Returns the endpoints that the message is the first of its dialog to announce."""
        if message.method not in _CALL_METHODS or not (dialog := self._dialog(message, clock_s)):
            return []
        dialog.seen_s = clock_s
        dialog.follow(message)
        if not message.sdp or (message.status or 0) >= 300:
            return []
        is_callers_request = message.sender.tag in dialog.caller_tags
        side = CALLER if is_callers_request == (message.status is None) else CALLEE
        audio = sdp.parse(message.sdp)
        latest = next((d for d in reversed(dialog.descriptions) if d.side == side), None)
        if latest and latest.audio == audio:
            return []
        dialog.descriptions.append(Description(time_s, side, audio))
        del dialog.descriptions[:-MOST_DESCRIPTIONS]
        dialog.ssrcs = {section.ssrc for d in dialog.descriptions for section in d.audio}

        stated = [endpoint for section in audio for endpoint in section.endpoints]
        # A phone behind NAT states its private address, and its port is often kept.
        translated = [(source[0], section.port) for section in audio]
        return self._announce(dialog, side, time_s, stated, translated)

    def _dialog(self, message: sip.Message, clock_s: float) -> Dialog | None:
        dialog = self._by_id.get(message.call_id)
        if dialog or not (message.sdp or (message.method, message.status) == ("INVITE", None)):
            return dialog
        if len(self._by_id) == MOST_DIALOGS:
            raise AudioError(f"more than {MOST_DIALOGS:,} SIP calls are in progress at once")
        sender, recipient = message.sender, message.recipient
        dialog = Dialog(message.call_id, sender.uri, recipient.uri, clock_s, {sender.tag})
        dialog.is_answered = message.status is None and recipient.tag is not None
        self._by_id[message.call_id] = dialog
        self.count += 1
        return dialog

    def _announce(
        self,
        dialog: Dialog,
        side: int,
        time_s: float,
        stated: list[Endpoint],
        translated: list[Endpoint],
    ) -> list[Endpoint]:
        fresh = []
        for endpoint in stated + translated:
            earlier, is_stated = dialog.announced.get(endpoint), endpoint in stated
            if earlier and is_stated:
                is_shared = earlier.is_shared or (earlier.is_stated and earlier.side != side)
                dialog.announced[endpoint] = Announcement(side, earlier.time_s, True, is_shared)
            elif not earlier and len(dialog.announced) < MOST_ENDPOINTS:
                claims = self._claims.setdefault(endpoint, {})
                claims[dialog] = None
                if len(claims) > MOST_CLAIMS:
                    del claims[next(iter(claims))]
                dialog.announced[endpoint] = Announcement(side, time_s, is_stated)
                fresh += [endpoint] * is_stated
        return fresh

    def owner(
        self, source: Endpoint, destination: Endpoint, ssrc: int, first_s: float
    ) -> Dialog | None:
        """The dialog that a stream belongs to. Ports are used again, and test tools use one for
        many calls at once, so the latest dialog before the stream's first packet is preferred."""

        def fit(dialog: Dialog) -> tuple[bool, bool, int, bool, float]:
            ends = [dialog.announced[e] for e in (source, destination) if e in dialog.announced]
            matches, time_s = sum(1 + e.is_stated for e in ends), min(e.time_s for e in ends)
            return not dialog.is_over, ssrc in dialog.ssrcs, matches, time_s <= first_s, time_s

        return max([*self.claimants(source), *self.claimants(destination)], key=fit, default=None)

    def claimants(self, endpoint: Endpoint) -> list[Dialog]:
        return list(self._claims.get(endpoint, ()))

    def forget(self, dialog: Dialog) -> None:
        del self._by_id[dialog.call_id]
        for endpoint in dialog.announced:
            claims = self._claims.get(endpoint, {})
            claims.pop(dialog, None)
            if not claims:
                self._claims.pop(endpoint, None)
