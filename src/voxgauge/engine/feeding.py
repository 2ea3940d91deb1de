"""The one loop that feeds recordings to calls, for files, arrays, pipes and reports."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace

from voxgauge.audio import End, Gap, Piece, Recording, Samples
from voxgauge.engine.options import Options
from voxgauge.errors import AudioError
from voxgauge.result import CallSummary, Event, Finding, Result, Window, combine, in_order
from voxgauge.stream import Call


class SampleError(AudioError):
    """A party's samples were refused. Unlike a reader's errors, it does not name the file."""

    party = 0


class Watcher:
    """Is told what goes by. Override what you need."""

    def on_piece(self, recording: Recording, piece: Samples | Gap) -> None:
        """Before the piece is scored."""

    def on_windows(self, windows: Sequence[Window]) -> None:
        """Windows that are finished. With the last of a recording's, it has had them all."""

    def on_start(self, channel: int, begun: Event | Finding) -> None:
        """A finding or a long event has begun."""


def _with_source(party: Result, recording: Recording) -> Result:
    """With what only the reader knows. It knows best what is missing: to a capture, a gap is an
    outage of the network and not a fault of the file."""
    source = recording.parties[party.channel]
    findings = [finding for finding in party.findings if finding.code != "audio_missing"]
    findings += [
        Finding("audio_missing", missing.party, missing.start_s, missing.end_s, missing.text)
        for missing in recording.missing
        if missing.party in (None, party.channel)
    ]
    call = party.call
    if recording.id is not None:
        call = replace(
            call or CallSummary(), id=recording.id, caller=recording.caller, callee=recording.callee
        )
    notes = [*recording.notes, *source.notes]
    if source.network:
        from voxgauge.capture.views import disagreement

        if note := disagreement(source.network, party.mos, party.cause, party.scale):
            notes.append(note)
    known = in_order(findings), tuple(notes), source.network, call
    if known != (party.findings, party.notes, party.network, party.call):  # Copying is slow.
        party = replace(party, findings=known[0], notes=known[1], network=source.network, call=call)
    if source.unheard and party.status != "ok":
        return replace(party, status="not_decoded", notes=(source.unheard, *party.notes))
    return party


class Feeder:
    """Keeps a call for each recording that has begun and not yet ended."""

    def __init__(
        self, options: Options, *, keep_windows: bool = True, watcher: Watcher | None = None
    ) -> None:
        self._options, self._keep_windows, self._watcher = (
            options,
            keep_windows,
            watcher or Watcher(),
        )
        self._calls: dict[Recording, Call] = {}

    def feed(self, pieces: Iterable[tuple[Recording, Piece]]) -> Iterator[Result]:
        """Yields each recording's result at its end."""
        for recording, piece in pieces:
            call = self._calls.get(recording) or self._begin(recording)
            if isinstance(piece, End):
                yield self._end(recording)
                continue
            self._watcher.on_piece(recording, piece)
            if isinstance(piece, Samples) and not len(piece.samples):
                continue
            try:
                windows = call.push(*piece) if isinstance(piece, Samples) else call.gap(*piece)
            except AudioError as error:
                refusal = SampleError(str(error))
                refusal.party = piece.party
                raise refusal from None
            if windows:
                self._watcher.on_windows(windows)

    def stop(self) -> list[Result]:
        """Ends the open recordings where they are."""
        return [self._end(recording) for recording in list(self._calls)]

    def _begin(self, recording: Recording) -> Call:
        self._calls[recording] = Call(
            [party.rate_hz for party in recording.parties],
            model=self._options.model,
            scale=self._options.scale,
            srmr=self._options.srmr,
            related=not any(party.unheard for party in recording.parties),
            keep_windows=self._keep_windows,
            on_start=self._watcher.on_start,
        )
        return self._calls[recording]

    def _end(self, recording: Recording) -> Result:
        call = self._calls.pop(recording)
        result = call.finish()
        self._watcher.on_windows(call._unreturned)
        return combine([_with_source(party, recording) for party in result.channels])


def feed(
    pieces: Iterable[tuple[Recording, Piece]],
    options: Options,
    keep_windows: bool = True,
    watcher: Watcher | None = None,
) -> Iterator[Result]:
    """The result of each recording, as it ends."""
    return Feeder(options, keep_windows=keep_windows, watcher=watcher).feed(pieces)


def feed_one(
    recording: Recording,
    pieces: Iterable[Samples | Gap],
    options: Options,
    keep_windows: bool = True,
    watcher: Watcher | None = None,
) -> Result:
    """The result of a single recording, from what `open_recording` gives."""

    def closed() -> Iterator[tuple[Recording, Piece]]:
        yield from ((recording, piece) for piece in pieces)
        yield recording, End()

    return next(feed(closed(), options, keep_windows, watcher))
