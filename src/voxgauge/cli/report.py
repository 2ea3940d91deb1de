"""`voxgauge report`"""

import json
from pathlib import Path
from typing import Any

import click

from voxgauge.cli import options
from voxgauge.errors import UsageError
from voxgauge.scoring import Options
from voxgauge.tables.rows import printable
from voxgauge.tables.writing import save


@click.command()
@click.argument("path", type=click.Path(allow_dash=True, path_type=Path))
@click.option(
    "-o",
    "--output",
    type=options.FILE,
    help="The page to write.  [default: PATH's name with .html, in the working folder]",
)
@options.overwrite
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
    default="table",
    help="How --by prints its ranking.",
)
@options.method
@options.scale
@options.model
@options.srmr
@options.raw
@options.rate
@options.channels
def report(
    path: Path,
    output: Path | None,
    overwrite: bool,
    by: tuple[str, ...],
    records: Path | None,
    on: str | None,
    format_name: str,
    **scoring: Any,
) -> None:
    """Write one self-contained HTML page about a call or a batch.

    If PATH is a recording, the page has each party's spectrogram, MOS timeline, events and causes.
    If it is a CSV or JSON Lines file from `voxgauge score`, the page has the distribution of the
    scores, their causes, and the worst calls.
    """
    with options.extra("report"):
        from voxgauge.report.page import render
    from voxgauge.report.call import inspect_call
    from voxgauge.report.keys import read_with_keys
    from voxgauge.report.ranking import rank
    from voxgauge.report.summary import Summary
    from voxgauge.tables.scores import holds_scores

    if path.is_dir():
        raise UsageError(f"{path} is a folder; score it with -o scores.csv, and report on that")
    if not path.is_file():
        is_pipe = path.exists() or str(path) == "-"
        raise UsageError(
            f"{path}: {'save the pipe as a file first' if is_pipe else 'no such file'}"
        )
    output = output or Path(f"{path.stem}.html")
    options.check_output(output, overwrite, reads=[path, records, scoring["model"]])
    if not holds_scores(path):
        page = render("call.html", path.name, call=inspect_call(path, Options.of(**scoring)))
    elif given := [name for name, value in scoring.items() if value]:
        raise UsageError(f"--{given[0]} is for a recording, but {path} holds finished scores")
    else:
        scores, keys = read_with_keys(path, by, records, on)
        rankings = [ranking for own in keys for ranking in rank(scores, own)]
        page = render("batch.html", path.name, summary=Summary(scores), rankings=rankings, links={})
        if format_name == "json":
            click.echo(json.dumps([ranking.to_dict() for ranking in rankings]))
        elif rankings:
            click.echo("\n\n".join(map(str, rankings)))
    save(output, page)
    click.echo(printable(f"wrote {output}"), err=True)
