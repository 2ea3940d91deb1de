"""One file's result in words, for the terminal."""

from collections.abc import Iterable, Iterator

from voxgauge.batch.outcome import Failure, Outcome
from voxgauge.report import words
from voxgauge.result import EXPLANATIONS, Event, Result
from voxgauge.tables.rows import as_text, printable

EVENTS_TIMED = 3  # Of each kind.
FINDINGS_SHOWN = 12
BRIEF_MEASURES = ("SIG", "BAK", "speech level", "SNR", "bandwidth", "SRMR")
BRIEF_NETWORK = ("codec", "packets", "lost", "late", "jitter", "E-model MOS")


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
    shares = {cause.name: f"{cause.share:.0%}" for cause in r.causes}
    if r.cause:
        share = shares.pop(r.cause, None)
        yield (
            "main cause",
            words.CAUSES[r.cause] + (f", {share} of what the score lost" if share else ""),
        )
    if shares:
        others = words.listed({words.CAUSES[name]: share for name, share in shares.items()})
        yield "also" if r.cause else "score lost to", others
    if worst := words.worst(r):
        yield "worst stretch", worst
    for kind, name in words.EVENTS.items():
        if events := [event for event in r.events if event.kind == kind]:
            yield name, _timed(events)
    if r.status == "ok":
        yield "measures", _some(words.ratings(r) | words.measures(r.measures), BRIEF_MEASURES)
    if r.network:
        yield "network", _some(words.network(r.network), BRIEF_NETWORK)
    for note in r.notes:
        yield "note", note


def _some(known: dict[str, str], names: Iterable[str]) -> str:
    return words.listed({name: known[name] for name in names if name in known})


def _call(r: Result) -> Iterator[tuple[str, str]]:
    if call := r.call:
        if call.id:
            yield "call", call.id
        if call.caller or call.callee:
            yield "between", f"{call.caller or '?'} and {call.callee or '?'}"
    for finding in r.findings[:FINDINGS_SHOWN]:
        yield finding.code, f"{finding.text} ({words.where(finding, len(r.channels))})"
    if len(r.findings) > FINDINGS_SHOWN:
        yield "", f"and {len(r.findings) - FINDINGS_SHOWN:,} more findings, which --detail lists"
    if turns := words.turns(r.call):
        yield "turns", words.listed(turns)


def _labelled(details: Iterable[tuple[str, str]]) -> Iterator[str]:
    return (f"  {label:<16}{text}" for label, text in details)


def _lines(outcome: Outcome) -> Iterator[str]:
    file = as_text(outcome.file)
    if isinstance(outcome, Failure):
        yield f"{file}: {outcome.message}"
        return
    yield f"{file}: {words.length(outcome.duration_s)}, {outcome.scale} scale, {outcome.model}"
    yield from _labelled(_call(outcome))
    for r in outcome.channels:
        yield ""
        yield f"Channel {r.channel}: " * (len(outcome.channels) > 1) + _headline(r)
        yield from _labelled(_details(r))


def describe(outcome: Outcome) -> str:
    return "".join(f"{printable(line)}\n" for line in _lines(outcome))
