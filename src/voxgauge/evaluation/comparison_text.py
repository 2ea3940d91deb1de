"""A comparison of two systems, for a terminal."""

from collections import Counter
from collections.abc import Iterator

from voxgauge.evaluation.comparison import Comparison, LeftOut, Side
from voxgauge.report.terminal import aligned
from voxgauge.tables.rows import printable

SHOWN = 5  # Files in each list.


def _p(value: float | None) -> str:
    return "" if value is None else "p < 0.001" if value < 0.001 else f"p = {value:.3f}"


def verdict(c: Comparison) -> str:
    if c.difference is None:
        return "No call has a score on both sides."
    if c.interval is None:
        return f"B less A is {c.difference:+.3f}. One call is too few to test."
    figures = f"{c.difference:+.3f} ({c.interval[0]:+.3f} to {c.interval[1]:+.3f}), {_p(c.p_value)}"
    if not c.is_significant:
        return f"No clear difference: B less A is {figures}."
    return f"B is {'better' if c.difference > 0 else 'worse'} than A: {figures}."


def _side(letter: str, side: Side) -> list[str]:
    return [
        letter,
        "-" if side.mean is None else f"{side.mean:.3f}",
        "{:.2f} to {:.2f}".format(*side.interval) if side.interval else "-",
        f"{side.compared:,} of {side.calls:,}",
        side.model or "-",
        side.name,
    ]


def _why(call: LeftOut, paired: bool) -> str:
    if paired and (call.a is None or call.b is None):
        return f"only in {'B' if call.a is None else 'A'}"
    statuses = ("A", call.a), ("B", call.b)
    return ", ".join(f"{status} in {letter}" for letter, status in statuses if status)


def _left_out(c: Comparison) -> Iterator[str]:
    reasons = [_why(call, c.paired) for call in c.left_out]
    for reason, count in Counter(reasons).items():
        yield f"Left out of the means, {reason}: {count:,}"
        files = [call.file for call, own in zip(c.left_out, reasons, strict=True) if own == reason]
        yield from (f"  {file}" for file in files[:SHOWN])
        if count > SHOWN:
            yield f"  and {count - SHOWN:,} more, which --format json lists"


def _parts(c: Comparison) -> Iterator[list[str]]:
    test = "paired by name" if c.paired else "not paired, since the names differ"
    yield [verdict(c), f"The test is {test}. Intervals are 95 %, on the {c.scale or 'MOS'} scale."]
    heading = ["", "mean", "interval", "calls", "model", ""]
    yield aligned([heading, _side("A", c.a), _side("B", c.b)])
    causes = [
        [x.name, f"{x.a:.2f}", f"{x.b:.2f}", f"{x.b - x.a:+.2f}", _p(x.p_value)] for x in c.causes
    ]
    findings = [[x.code, f"{x.a:,}", f"{x.b:,}"] for x in c.findings]
    changes = [
        (x.difference, [f"{x.difference:+.2f}", f"{x.a:.2f}", f"{x.b:.2f}", x.file_b])
        for x in c.changes
    ]
    tables = {
        ("Points lost to", "A", "B", "change", ""): causes,
        ("Calls with", "A", "B"): findings,
        ("Fell most", "A", "B", ""): [cells for change, cells in changes if change < 0][:SHOWN],
        ("Rose most", "A", "B", ""): [cells for change, cells in changes[::-1] if change > 0][
            :SHOWN
        ],
    }
    yield from (aligned([heading, *rows]) for heading, rows in tables.items() if rows)
    yield list(_left_out(c))


def describe(comparison: Comparison) -> str:
    return "\n\n".join("\n".join(map(printable, part)) for part in _parts(comparison) if part)
