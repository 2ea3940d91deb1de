"""Gathers what the core tells of one party, and makes its `Result`."""

from collections.abc import Iterable
from dataclasses import replace
from typing import cast

from voxgauge import _core
from voxgauge.model import Model
from voxgauge.result import (
    CallSummary,
    Cause,
    Event,
    EventKind,
    EventTotal,
    Finding,
    FindingCode,
    Measures,
    Result,
    Scale,
    Stretch,
    Window,
    in_order,
)

MAX_FORGETFUL_FINDINGS = 100  # Of each code.


def _causes(score: _core.Score) -> tuple[Cause, ...]:
    return tuple(Cause(*cause) for cause in score.causes)


def _disowned(w: Window) -> Window:
    """Without its score, since its voice proved to be background or echo."""
    return Window(w.start_s, w.end_s, "not_speech", None, 0.0, events=w.events, channel=w.channel)


class PartyLog:
    """Without `keeps_all`, its memory has a bound: windows are not kept, and once a code has very
    many findings, the last of them grows to cover the rest."""

    def __init__(self, channel: int, model: Model, scale: Scale, keeps_all: bool) -> None:
        self._channel, self._model, self._keeps_all = channel, model, keeps_all
        self._scale: Scale = scale
        self.windows: list[Window] = []
        self._ended_events: list[Event] = []  # Since the last window.
        self._open_events: dict[EventKind, Event] = {}
        self._findings: dict[FindingCode, list[Finding]] = {}
        self._open_findings: dict[FindingCode, Finding] = {}

    def add_window(self, score: _core.Score, is_last: bool) -> Window:
        rated = score.status == "ok"
        window = Window(
            start_s=score.start_s,
            end_s=score.end_s,
            status=score.status,
            mos=score.mos if rated else None,
            speech_s=score.speech_s,
            interval=score.interval if rated else None,
            causes=_causes(score),
            events=tuple(self._ended_events),
            cause=score.cause,
            sig=score.sig,
            bak=score.bak,
            channel=self._channel,
        )
        self._ended_events.clear()
        if self._keeps_all or is_last:
            self.windows.append(window)
        return window

    def add_notice(self, notice: _core.Notice) -> Event | Finding | None:
        """Returns a long event that has begun, or a finding that is new."""
        if notice.text is None:
            return self._add_event(notice)
        code = cast(FindingCode, notice.name)
        finding = Finding(code, self._channel, notice.start_s, notice.end_s, notice.text)
        is_new = self._open_findings.pop(code, None) is None
        if notice.phase == "began":
            self._open_findings[code] = finding
        elif notice.phase == "ended":
            ended = self._findings.setdefault(code, [])
            if self._keeps_all or len(ended) < MAX_FORGETFUL_FINDINGS:
                ended.append(finding)
            else:
                ended[-1] = replace(ended[-1], end_s=finding.end_s)
        return finding if is_new else None

    def _add_event(self, notice: _core.Notice) -> Event | None:
        event = Event(cast(EventKind, notice.name), notice.start_s, notice.end_s)
        self._open_events.pop(event.kind, None)
        if notice.phase == "began":
            self._open_events[event.kind] = event
            return event
        if notice.phase == "ended":
            self._ended_events.append(event)
        return None

    def whole(self, score: _core.Score, call: CallSummary | None) -> Result:
        events = (event for window in self.windows for event in window.events)
        until_s = score.disowned_until_s
        windows = tuple(
            _disowned(w) if w.end_s <= until_s and w.speech_s else w for w in self.windows
        )
        return self._result(score, call, events, windows)

    def latest(self, score: _core.Score, call: CallSummary | None) -> Result:
        """`score` is of the latest 8 s. Their events are those that reach into them."""
        told = [event for window in self.windows[-1:] for event in window.events]
        events = [e for e in (*told, *self._ended_events) if e.end_s > score.start_s]
        events += [replace(e, end_s=max(e.end_s, score.end_s)) for e in self._open_events.values()]
        span = PartyLog(self._channel, self._model, self._scale, True).add_window(score, True)
        return self._result(score, call, events, (span,))

    def _result(
        self,
        score: _core.Score,
        call: CallSummary | None,
        events: Iterable[Event],
        windows: tuple[Window, ...],
    ) -> Result:
        rated = score.status == "ok"

        def named(names: list[str], values: Iterable[float]) -> dict[str, float]:
            return dict(zip(names, values, strict=False)) if rated else {}

        findings = [finding for own in self._findings.values() for finding in own]
        findings += [
            replace(f, end_s=max(f.end_s, score.end_s)) for f in self._open_findings.values()
        ]
        return Result(
            status=score.status,
            mos=score.mos if rated else None,
            interval=score.interval if rated else None,
            scale=self._scale,
            model=self._model.id,
            duration_s=score.end_s - score.start_s,
            speech_s=score.speech_s,
            causes=_causes(score),
            cause=score.cause,
            sig=score.sig,
            bak=score.bak,
            findings=in_order(findings),
            worst=Stretch(*score.worst) if rated else None,
            measures=Measures(**score.measures),
            events=tuple(sorted(events, key=lambda event: event.start_s)),
            event_totals={kind: EventTotal(*own) for kind, own in score.event_totals.items()},
            windows=windows,
            parameters=named(self._model._parameter_names, score.parameters.tolist()),
            classes=named(self._model._native.class_names, score.classes),
            channel=self._channel,
            call=call,
        )
