"""One file's result in words, for the terminal."""

from collections.abc import Iterator

from voxgauge.batch.outcome import Failure, Outcome
from voxgauge.report import words
from voxgauge.result import EXPLANATIONS, Event, Result
from voxgauge.tables.rows import as_text, printable

EVENTS_TIMED = 3  # Of each kind.


def _headline(r: Result) -> str:
    if r.mos is None or r.interval is None:
        return f"no score: {EXPLANATIONS[r.status]} ({r.status})"
    return f"MOS {r.mos:.2f} (90% interval {r.interval[0]:.1f} to {r.interval[1]:.1f})"


def _timed(events: list[Event]) -> str:
    """The longest, in order of time."""
    longest = sorted(events, key=lambda e: e.start_s - e.end_s)[:EVENTS_TIMED]
    times = ", ".join(
        f"{words.clock(e.start_s, 1)} ({words.length(e.end_s - e.start_s)})"
        for e in sorted(longest, key=lambda e: e.start_s)
    )
    return (
        f"at {times}"
        if len(longest) == len(events)
        else f"{len(events):,} times, longest at {times}"
    )


def _details(r: Result) -> Iterator[tuple[str, str]]:
    if r.causes:
        main, *others = r.causes
        yield "main cause", f"{words.CAUSES[main.name]}, {main.share:.0%} of what the score lost"
        if others:
            yield "also", ", ".join(f"{words.CAUSES[c.name]} {c.share:.0%}" for c in others)
    if worst := words.worst(r):
        yield "worst stretch", worst
    for kind, name in words.EVENTS.items():
        if events := [event for event in r.events if event.kind == kind]:
            yield name, _timed(events)
    if r.status == "ok":
        known = words.measures(r.measures)
        brief = (name for name in ("speech level", "SNR", "bandwidth", "SRMR") if name in known)
        yield "measures", ", ".join(f"{name} {known[name]}" for name in brief)
    for flag in r.flags:
        yield "warning", flag


def _lines(outcome: Outcome) -> Iterator[str]:
    file = as_text(outcome.file)
    if isinstance(outcome, Failure):
        yield f"{file}: {outcome.message}"
        return
    yield f"{file}: {words.length(outcome.duration_s)}, {outcome.scale} scale, {outcome.model}"
    for r in outcome.channels:
        yield ""
        yield f"Channel {r.channel}: " * (len(outcome.channels) > 1) + _headline(r)
        yield from (f"  {label:<16}{text}" for label, text in _details(r))


def describe(outcome: Outcome) -> str:
    return "".join(f"{printable(line)}\n" for line in _lines(outcome))
