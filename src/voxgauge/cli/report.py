"""`voxgauge report`"""

import json
from collections.abc import Sequence
from pathlib import Path
from typing import Any

import click

from voxgauge.cli import options
from voxgauge.cli.capture_options import capture_options
from voxgauge.engine.options import Options
from voxgauge.errors import UsageError
from voxgauge.report.keys import read_with_keys
from voxgauge.report.ranking import rank
from voxgauge.report.summary import MAX_WORST, Summary
from voxgauge.tables.rows import printable
from voxgauge.tables.scores import holds_scores
from voxgauge.tables.writing import save

CALLS_OF_A_CAPTURE = 10


def _say(text: str) -> None:
    click.echo(printable(text), err=True)


def _check_input(path: Path) -> None:
    if path.is_dir():
        raise UsageError(f"{path} is a folder; score it with -o scores.csv, and report on that")
    if not path.is_file():
        is_pipe = path.exists() or str(path) == "-"
        raise UsageError(
            f"{path}: {'save the pipe as a file first' if is_pipe else 'no such file'}"
        )


def _refuse(given: dict[str, Any], why: str) -> None:
    """`given` has options by the names of their arguments."""
    for option in click.get_current_context().command.params:
        if given.get(option.name or ""):
            raise UsageError(f"{option.opts[-1]} {why}")


@click.command(short_help="Write an HTML page about a call or a batch, and rank groups.")
@click.argument(
    "paths",
    nargs=-1,
    required=True,
    metavar="PATH [OTHER_LEG]",
    type=click.Path(allow_dash=True, path_type=Path),
)
@click.option(
    "-o",
    "--output",
    type=options.FILE,
    help="The page to write.  [default: PATH's name with .html, in the working folder]",
)
@options.overwrite
@click.option("--audio", is_flag=True, help="Include excerpts of each finding and worst stretch.")
@click.option(
    "--calls",
    type=click.IntRange(0, MAX_WORST),
    metavar="N",
    help="Draw the N calls that most need a look.  "
    f"[default: {CALLS_OF_A_CAPTURE} of a capture, none of a table]",
)
@click.option("--call", "call_id", metavar="ID", help="Report on this call of a capture alone.")
@click.option(
    "--by",
    multiple=True,
    metavar="KEY",
    help="Rank groups of calls by: folder, folder:N, name:N, name:PATTERN, date, or a column.",
)
@click.option("--with", "records", type=options.FILE, help="Call records that have --by's column.")
@click.option("--on", metavar="HEADING", help="Their column that names each call's file or id.")
@click.option(
    "--format",
    "format_name",
    type=click.Choice(["table", "json"]),
    help="How --by prints its ranking.  [default: table]",
)
@options.method
@options.scale
@options.model
@options.srmr
@options.raw
@options.rate
@options.channels
@capture_options
def report(
    paths: Sequence[Path],
    output: Path | None,
    overwrite: bool,
    audio: bool,
    calls: int | None,
    call_id: str | None,
    by: Sequence[str],
    records: Path | None,
    on: str | None,
    format_name: str | None,
    **scoring: Any,
) -> None:
    """Write one self-contained HTML page about a call or a batch.

    If PATH is a recording or a capture, the page has the findings, and then both parties' levels,
    spectrograms, scores and events on one time axis. Give two files for legs stored apart.

    If it is a table from `voxgauge score`, the page has the findings, the distribution of the
    scores, their causes, and the worst calls. --by ranks trunks, agents or days.
    """
    with options.extra("report"):
        from voxgauge.report import documents, linked

    if len(paths) > 2:
        raise UsageError(
            "a report is of one call; score many with -o scores.csv, and report on that"
        )
    for path in paths:
        _check_input(path)
    output = output or Path(f"{paths[0].stem}.html")
    options.check_output(output, overwrite, reads=[*paths, records, scoring["model"]])
    grouping = {"by": by, "records": records, "on": on, "format_name": format_name}
    if not any(map(holds_scores, paths)):
        _refuse(grouping, f"is for a table; first run: voxgauge score {paths[0]} -o scores.csv")
        settings, count = Options.of(**scoring), CALLS_OF_A_CAPTURE if calls is None else calls
        if call_id:
            (page,) = documents.call_pages(paths, settings, [call_id], audio)
        else:
            page = documents.recording_page(paths, settings, count, audio)
    elif len(paths) > 1:
        raise UsageError(
            "a report is of one table; set two against each other with `voxgauge compare`"
        )
    else:
        table, folder = paths[0], linked.folder_of(output)
        _refuse({"call_id": call_id}, f"is for a capture, but {table} holds finished scores")
        if not by:
            _refuse(grouping, "needs --by")
        if not records:
            _refuse({"on": on}, "needs --with")
        if not calls:
            why = f"is for a recording, but {table} holds finished scores; add --calls N"
            _refuse(scoring | {"audio": audio}, why)
        elif folder.exists() and not overwrite:
            raise UsageError(f"{folder} exists; choose another name, or add --overwrite")
        scores, keys = read_with_keys(table, by, records, on)
        summary, rankings = Summary(scores), [r for own in keys for r in rank(scores, own)]
        worst = summary.first_to_open(calls or 0)
        links = linked.write_call_pages(worst, scores, table, output, scoring, audio, _say)
        page = documents.batch_page(table.name, summary, rankings, links)
        if format_name == "json":
            click.echo(json.dumps([ranking.to_dict() for ranking in rankings]))
        elif rankings:
            click.echo("\n\n".join(map(str, rankings)))
    save(output, page)
    _say(f"wrote {output}")
