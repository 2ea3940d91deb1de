"""Gathers what the page of a call shows, in memory that does not grow with its length.

The audio is read twice, since what to draw depends on the call's length and on what was found.
"""

import itertools
import math
from collections.abc import Iterator, Sequence
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass
from pathlib import Path

from voxgauge.audio import (
    End,
    Gap,
    Piece,
    Pieces,
    Recording,
    Samples,
    filled,
    open_recording,
    open_source,
)
from voxgauge.audio.legs import join_legs
from voxgauge.engine.feeding import Watcher, feed
from voxgauge.engine.options import Options
from voxgauge.errors import AudioError
from voxgauge.report import excerpts
from voxgauge.report.axes import Axis, mos_axis, time_axis, top_axis
from voxgauge.report.excerpts import Excerpt
from voxgauge.report.history import History, Segment
from voxgauge.report.level import LevelTrace
from voxgauge.report.packets import PacketBar, packet_bars
from voxgauge.report.spectrogram import Spectrogram
from voxgauge.result import Finding, Result, Window

CLOSE_UP_FROM_S = 120  # In a longer call, a word is too narrow to make out.
MAX_FINDINGS = 30
MAX_WORST_EXCERPT_S = 12


@dataclass(frozen=True)
class ScoredCall:
    """What the first reading found."""

    number: int
    """Its place among the calls of its source."""
    result: Result
    """Its windows and events are in the histories instead."""
    histories: list[History]
    rates_hz: list[int]


class PartyChart:
    def __init__(self, call: ScoredCall, result: Result, end_s: float, with_audio: bool) -> None:
        self.result, self.history = result, call.histories[result.channel]
        rate_hz, worst = call.rates_hz[result.channel], result.worst
        self.level, self.spectrogram = LevelTrace(rate_hz, end_s), Spectrogram(rate_hz, 0, end_s)
        self.packets = packet_bars(result.network, end_s) if result.network else []
        self.close_up: Spectrogram | None = None
        self.excerpt: Excerpt | None = None
        """This and the close-up are of the worst stretch."""
        if worst and end_s > CLOSE_UP_FROM_S:
            self.close_up = Spectrogram(rate_hz, worst.start_s, worst.end_s)
        if worst and with_audio:
            last_s = min(worst.end_s, worst.start_s + MAX_WORST_EXCERPT_S)
            self.excerpt = Excerpt(worst.start_s, last_s, {result.channel: rate_hz})


class CallChart:
    """The parties share every axis."""

    def __init__(self, call: ScoredCall, with_audio: bool) -> None:
        self.number, self.result, self.rates_hz = call.number, call.result, call.rates_hz
        self.end_s = max(party.duration_s for party in call.result.channels)
        self.parties = [PartyChart(call, r, self.end_s, with_audio) for r in call.result.channels]
        self.findings: dict[Finding, Excerpt | None] = {
            finding: excerpts.of_finding(finding, call.histories, call.rates_hz, self.end_s)
            if with_audio and finding.code != "outside_range"
            else None
            for finding in _first_findings(call.result.findings)
        }

    def push(self, piece: Samples) -> None:
        party = self.parties[piece.party]
        party.level.push(piece.samples)
        for spectrogram in filter(None, (party.spectrogram, party.close_up)):
            spectrogram.push(piece.samples)
        for excerpt in filter(None, (party.excerpt, *self.findings.values())):
            excerpt.push(*piece)

    def _rated(self) -> list[Segment]:
        return [s for party in self.parties for s in party.history.segments if s.speech_s]

    def _packets(self) -> list[PacketBar]:
        return [bar for party in self.parties for bar in party.packets]

    @property
    def time_axis(self) -> Axis:
        return time_axis(0, self.end_s)

    @property
    def mos_axis(self) -> Axis:
        ends = [end for s in self._rated() for end in (s.lowest, s.mean("low"), s.mean("high"))]
        return mos_axis(self.result.scale, ends)

    @property
    def loss_axis(self) -> Axis:
        return top_axis(math.ceil(max([2, *(sum(s.losses.values()) for s in self._rated())])))

    @property
    def packet_loss_axis(self) -> Axis:
        return top_axis(
            min(max([5, *(b.lost_percent + b.late_percent for b in self._packets())]), 100)
        )

    @property
    def jitter_axis(self) -> Axis:
        return top_axis(max([10, *(bar.jitter_ms for bar in self._packets())]))


def _first_findings(findings: Sequence[Finding]) -> list[Finding]:
    """In order of time, with the first of each kind kept however many come before it."""
    firsts = {(finding.code, finding.channel): finding for finding in reversed(findings)}
    kept = set(list(dict.fromkeys([*firsts.values(), *findings]))[:MAX_FINDINGS])
    return [finding for finding in findings if finding in kept]


@contextmanager
def _open(files: Sequence[Path], options: Options) -> Iterator[Pieces]:
    if len(files) == 1:
        with open_source(files[0], options.raw, options.capture) as pieces:
            yield pieces
        return
    with ExitStack() as stack:
        legs = [stack.enter_context(open_recording(file, options.raw)) for file in files]
        for file, (leg, _) in zip(files, legs, strict=True):
            if len(leg.parties) > 1:
                raise AudioError(f"{file}: it has {len(leg.parties)} channels, but a leg has one")
        recording, own = join_legs(legs)
        ended: Iterator[Piece] = itertools.chain(own, [End()])
        yield ((recording, piece) for piece in ended)


class _Historian(Watcher):
    """Keeps the windows of the recording whose piece came last."""

    def __init__(self) -> None:
        self.open: dict[Recording, tuple[int, list[History]]] = {}
        self._begun = 0

    def follow(self, pieces: Pieces) -> Pieces:
        for self.recording, piece in pieces:
            if self.recording not in self.open:
                self.open[self.recording] = self._begun, [History() for _ in self.recording.parties]
                self._begun += 1
            yield self.recording, piece

    def on_windows(self, windows: Sequence[Window]) -> None:
        for window in windows:
            self.open[self.recording][1][window.channel].add([window])


def score_calls(files: Sequence[Path], options: Options) -> list[ScoredCall]:
    """`files` are a recording, a capture, or the legs of one call."""
    historian, calls = _Historian(), []
    with _open(files, options) as pieces:
        for result in feed(historian.follow(pieces), options, False, historian):
            number, histories = historian.open.pop(historian.recording)
            rates_hz = [party.rate_hz for party in historian.recording.parties]
            calls.append(ScoredCall(number, result, histories, rates_hz))
    if not calls:
        raise AudioError(f"{files[0]}: it holds no call")
    return calls


def chart_calls(
    files: Sequence[Path], options: Options, calls: Sequence[ScoredCall], with_audio: bool
) -> list[CallChart]:
    """Reads the files again, for those `calls` that are to be drawn."""
    charts = {call.number: CallChart(call, with_audio) for call in calls}
    numbers: dict[Recording, int] = {}
    with _open(files, options) as pieces:
        for recording, run in itertools.groupby(pieces if charts else (), lambda pair: pair[0]):
            if chart := charts.get(numbers.setdefault(recording, len(numbers))):
                own = (piece for _, piece in run if isinstance(piece, Samples | Gap))
                for samples in filled(recording, own):
                    chart.push(samples)
    return list(charts.values())
