"""Follows each call's signalling, to know whose audio is sent where."""

from collections.abc import Iterator
from dataclasses import dataclass, field

from voxgauge.capture import sdp, sip
from voxgauge.capture.addresses import Endpoint
from voxgauge.errors import AudioError

CALLER, CALLEE = 0, 1
MOST_DIALOGS = 100_000
# A dialog keeps its latest descriptions, and an endpoint its latest dialogs.
MOST_DESCRIPTIONS = 64
MOST_CLAIMS = 16

_CALL_METHODS = frozenset({"INVITE", "ACK", "PRACK", "UPDATE", "BYE"})


@dataclass(frozen=True)
class Description:
    """The SDP that one side sent."""

    time_s: float
    side: int
    audio: list[sdp.Audio]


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
    announced: dict[Endpoint, tuple[int, float]] = field(default_factory=dict)
    """The side that receives at each endpoint, and when it first said so."""

    def speaker(self, source: Endpoint, destination: Endpoint) -> int:
        """The side whose voice a stream carries."""
        if destination in self.announced:
            return 1 - self.announced[destination][0]
        return self.announced[source][0]

    def _follow(self, message: sip.Message) -> None:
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
        dialog._follow(message)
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
            if endpoint not in dialog.announced and len(dialog.announced) < 4 * MOST_DESCRIPTIONS:
                claims = self._claims.setdefault(endpoint, {})
                claims[dialog] = None
                if len(claims) > MOST_CLAIMS:
                    del claims[next(iter(claims))]
                dialog.announced[endpoint] = side, time_s
                fresh.append(endpoint)
            elif endpoint in stated and endpoint in dialog.announced:
                # What is stated overrules what was guessed, as when both sides use one port.
                dialog.announced[endpoint] = side, dialog.announced[endpoint][1]
        return [endpoint for endpoint in fresh if endpoint in stated]

    def owner(self, source: Endpoint, destination: Endpoint) -> Dialog | None:
        """The dialog that a stream belongs to. Ports are used again, so the latest is preferred."""
        claimants = [*self._claims.get(source, ()), *self._claims.get(destination, ())]

        def fit(dialog: Dialog) -> tuple[bool, int, float]:
            ends = [dialog.announced[e] for e in (source, destination) if e in dialog.announced]
            stated = [e for d in dialog.descriptions for a in d.audio for e in a.endpoints]
            matches = len(ends) + (source in stated) + (destination in stated)
            return not dialog.is_over, matches, max(time_s for _, time_s in ends)

        return max(claimants, key=fit, default=None)

    def claimants(self, endpoint: Endpoint) -> list[Dialog]:
        return list(self._claims.get(endpoint, ()))

    def forget(self, dialog: Dialog) -> None:
        del self._by_id[dialog.call_id]
        for endpoint in dialog.announced:
            claims = self._claims.get(endpoint, {})
            claims.pop(dialog, None)
            if not claims:
                self._claims.pop(endpoint, None)
