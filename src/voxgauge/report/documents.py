"""Puts whole pages together. Importing this needs the `report` extra."""

from collections.abc import Mapping, Sequence
from pathlib import Path

from voxgauge.batch.outcome import FileResult
from voxgauge.engine.options import Options
from voxgauge.errors import UsageError
from voxgauge.report.call import ScoredCall, chart_calls, score_calls
from voxgauge.report.page import render
from voxgauge.report.ranking import Ranking
from voxgauge.report.summary import Summary
from voxgauge.result import recording_fields
from voxgauge.tables.rows import as_text
from voxgauge.tables.scores import scores_of

Links = Mapping[tuple[str, str], str]  # By a row's file and call.


def _id(call: ScoredCall) -> str:
    return (call.result.call and call.result.call.id) or ""


def _capture_page(
    path: Path, options: Options, calls: Sequence[ScoredCall], count: int, with_audio: bool
) -> bytes:
    """It is laid out as a batch, with the calls that most need a look drawn below."""
    file = as_text(path.name)
    outcomes = (FileResult(**recording_fields(c.result), file=file, fingerprint="") for c in calls)
    summary, by_id = Summary(scores_of(outcomes)), {_id(call): call for call in calls}
    first = [row["call"] for row in summary.first_to_open(count) if row["call"] in by_id]
    chosen = [by_id[id] for id in list(dict.fromkeys([*first, *by_id]))[:count]]
    return render(
        "batch.html",
        path.name,
        summary=summary,
        rankings=[],
        links={(file, _id(call)): f"#call-{call.number}" for call in chosen},
        charts=chart_calls([path], options, chosen, with_audio),
        has_audio=with_audio,
    )


def call_pages(
    files: Sequence[Path], options: Options, ids: Sequence[str], with_audio: bool
) -> list[bytes]:
    """A page for each of these calls of a capture. The id "" stands for a file's only call."""
    calls = score_calls(files, options)
    return _call_pages(files, options, [_find(files, calls, id) for id in ids], with_audio)


def _find(files: Sequence[Path], calls: Sequence[ScoredCall], id: str) -> ScoredCall:
    for call in calls:
        if id in (_id(call), ""):
            return call
    raise UsageError(f"{files[0]} has no call {id!r}; `voxgauge score` lists those that it has")


def _call_pages(
    files: Sequence[Path], options: Options, calls: Sequence[ScoredCall], with_audio: bool
) -> list[bytes]:
    name = " and ".join(file.name for file in files)
    charts = chart_calls(files, options, calls, with_audio)
    return [render("call.html", name, call=chart, has_audio=with_audio) for chart in charts]


def recording_page(files: Sequence[Path], options: Options, count: int, with_audio: bool) -> bytes:
    """Of a capture that holds several calls, `count` are drawn."""
    calls = score_calls(files, options)
    if len(calls) > 1:
        return _capture_page(files[0], options, calls, count, with_audio)
    return _call_pages(files, options, calls, with_audio)[0]


def batch_page(name: str, summary: Summary, rankings: Sequence[Ranking], links: Links) -> bytes:
    return render(
        "batch.html",
        name,
        summary=summary,
        rankings=rankings,
        links=links,
        charts=[],
        has_audio=False,
    )
