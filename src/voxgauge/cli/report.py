"""`voxgauge report`"""

from pathlib import Path
from typing import Any

import click

from voxgauge.cli import options
from voxgauge.cli.score import SUFFIX_FORMATS
from voxgauge.errors import UsageError
from voxgauge.scoring import Options
from voxgauge.tables.formats import FORMATS, JSON_START
from voxgauge.tables.rows import printable

TABLE_SUFFIXES = (".csv", ".tsv", *SUFFIX_FORMATS)
WORKBOOK_SUFFIXES = (".xlsx", ".xls", ".ods", ".numbers")


def _holds_rows(path: Path) -> bool:
    """`score` writes its rows under any name."""
    if path.suffix.lower() in WORKBOOK_SUFFIXES:
        raise UsageError(f"{path} is a workbook; save it as CSV UTF-8")
    with path.open("rb") as file:
        head = file.read(len(JSON_START))
    is_ours = head in (JSON_START, FORMATS["csv"].header()[: len(JSON_START)])
    return is_ours or path.suffix.lower() in TABLE_SUFFIXES


@click.command()
@click.argument("path", type=click.Path(allow_dash=True, path_type=Path))
@click.option(
    "-o",
    "--output",
    type=options.FILE,
    help="The page to write.  [default: PATH's name with .html, in the working folder]",
)
@options.overwrite
@options.method
@options.scale
@options.model
@options.srmr
@options.raw
@options.rate
@options.channels
def report(path: Path, output: Path | None, overwrite: bool, **scoring: Any) -> None:
    """Write one self-contained HTML page about a call or a batch.

    If PATH is a recording, the page has each party's spectrogram, MOS timeline, events and causes.
    If it is a CSV or JSON Lines file from `voxgauge score`, the page has the distribution of the
    scores, their causes, and the worst calls.
    """
    with options.extra("report"):
        from voxgauge.report.page import render
    from voxgauge.report.call import inspect_call
    from voxgauge.report.summary import Summary
    from voxgauge.tables.records import read_records

    if path.is_dir():
        raise UsageError(f"{path} is a folder; score it with -o scores.csv, and report on that")
    if not path.is_file():
        is_pipe = path.exists() or str(path) == "-"
        raise UsageError(
            f"{path}: {'save the pipe as a file first' if is_pipe else 'no such file'}"
        )
    output = output or Path(f"{path.stem}.html")
    if output.exists() and output.samefile(path):
        raise UsageError(f"{output} is the input, so it cannot be the output")
    options.check_output(output, overwrite)
    if not _holds_rows(path):
        page = render("call.html", path.name, call=inspect_call(path, Options.of(**scoring)))
    elif given := [name for name, value in scoring.items() if value]:
        raise UsageError(f"--{given[0]} is for a recording, but {path} holds finished scores")
    else:
        page = render("batch.html", path.name, summary=Summary(read_records(path)))
    with options.writer(output) as write:
        write(page)
    click.echo(printable(f"wrote {output}"), err=True)
