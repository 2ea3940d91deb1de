"""`voxgauge score`"""

import math
from collections.abc import Callable, Iterator, Sequence
from contextlib import closing, contextmanager
from pathlib import Path
from typing import Any, NamedTuple

import click

from voxgauge.batch.alerts import Alerts
from voxgauge.batch.fingerprint import Fingerprint
from voxgauge.batch.marks import CallMarks
from voxgauge.batch.outcome import Outcome
from voxgauge.batch.output import Output
from voxgauge.batch.pairs import Pairing
from voxgauge.batch.tally import Tally, counted
from voxgauge.batch.workers import Workers
from voxgauge.cli import inputs, live, options, outputs
from voxgauge.cli.capture_options import capture_options
from voxgauge.engine.catalogue import EVENTS, FINDINGS
from voxgauge.engine.options import Options
from voxgauge.errors import Error, TableError, UsageError, extra
from voxgauge.report.text import describe
from voxgauge.result import Result
from voxgauge.tables.formats import FORMATS, Format
from voxgauge.tables.rows import LiveRow, Row, detail_rows_of, rows_of
from voxgauge.tables.writing import is_plain_file

SUFFIX_FORMATS = {
    **dict.fromkeys((".jsonl", ".ndjson", ".json"), "jsonl"),
    **dict.fromkeys((".parquet", ".pq"), "parquet"),
    ".txt": "table",
}
RESUMABLE_FORMATS = ("csv", "jsonl")


class _Shape(NamedTuple):
    """Its methods run in the workers, and turn an outcome into what the output takes."""

    format_name: str
    detail: bool

    @property
    def form(self) -> Format:
        return FORMATS[self.format_name]

    @property
    def kind(self) -> type[Row]:
        return LiveRow if self.detail else Row

    def _rows(self, outcome: Outcome) -> Sequence[Row]:
        return detail_rows_of(outcome) if self.detail else rows_of(outcome)

    def lines(self, outcome: Outcome) -> bytes:
        return self.form.lines(self._rows(outcome))

    def cells(self, outcome: Outcome) -> list[tuple[Any, ...]]:
        return [tuple(vars(row).values()) for row in self._rows(outcome)]

    def words(self, outcome: Outcome) -> bytes:
        """For a single file. If that proves to hold several calls, they get a table after all."""
        fingerprint = Fingerprint.parse(outcome.fingerprint)
        if fingerprint.part:
            return self.form.header() * (fingerprint.call_number == 1) + self.lines(outcome)
        return describe(outcome).encode(errors="backslashreplace")


@contextmanager
def _stoppable(output: Path | None, can_resume: bool) -> Iterator[None]:
    """Says how to go on after Ctrl-C or a full disk."""
    advice = ["to go on, run the same command with --resume"] if can_resume else []
    try:
        yield
    except KeyboardInterrupt:
        raise KeyboardInterrupt(*advice) from None
    except BrokenPipeError:
        raise
    except OSError as error:
        problem = f"{output or 'standard output'}: {error.strerror or error}"
        raise Error("; ".join([problem, *advice])) from error


def _resume(batch: inputs.Batch, workers: Workers, shape: _Shape, path: Path) -> list[str]:
    """Returns remarks for the summary."""
    from voxgauge.batch.earlier import EarlierReleaseError
    from voxgauge.batch.resume import Resumed

    with closing(Output(path)) as output:
        try:
            table = Resumed(output, shape.form, shape.kind, batch.job, batch.inputs, batch.tally)
        except TableError as error:
            way = "" if isinstance(error, EarlierReleaseError) else ", or use --overwrite"
            raise TableError(
                f"{path} cannot be resumed: {error}; choose another name{way}"
            ) from None
        remarks = [f"{counted(batch.tally.files, batch.noun)} done before"]
        if table.away_files:
            remarks[0] += f", {table.away_files:,} of them now away"
        if table.other_files:
            remarks.append(f"also kept {counted(table.other_files, batch.noun)} not in this input")
        batch.run(workers, table.pending, shape.lines, table.append, table.end_file)
        table.finish()
    return remarks


def _write(batch: inputs.Batch, workers: Workers, shape: _Shape, path: Path | None) -> None:
    write: Callable[[Any], object]
    if path and shape.format_name == "parquet":
        with extra("parquet", "writing Parquet"):
            from voxgauge.tables.parquet import parquet_writer
        with parquet_writer(path, shape.kind) as write:
            batch.run(workers, batch.inputs, shape.cells, write)
    elif path and shape.format_name in RESUMABLE_FORMATS and is_plain_file(path):
        with outputs.resumable_writer(path, shape.form.header(shape.kind)) as write:
            batch.run(workers, batch.inputs, shape.lines, write)
    elif shape.format_name == "table" and len(batch.inputs) == 1 and not shape.detail:
        with options.writer(path) as write:
            batch.run(workers, batch.inputs, shape.words, write)
    else:
        with options.writer(path, shape.form.header(shape.kind)) as write:
            batch.run(workers, batch.inputs, shape.lines, write)


def _score_pipe(chosen: Options, form: Format, path: Path | None, alerts: Alerts | None) -> None:
    has_alert = False

    def judge(result: Result) -> None:
        """At once, since a capture on a pipe may never end."""
        nonlocal has_alert
        if alerts and (alert := alerts.about(CallMarks.of(result, "-"))):
            has_alert = True
            inputs.show_alerts([alert])

    with outputs.live_writer(path) as write:
        live.score_pipe(chosen, form, write, judge)
    if has_alert:
        raise click.exceptions.Exit(inputs.ALERTED)


def _check_number(_: click.Context, __: click.Parameter, value: float | None) -> float | None:
    if value is not None and not math.isfinite(value):
        raise click.BadParameter("give a number, such as 3.5")
    return value


@click.command(short_help="Score files, folders, captures and pipes.")
@options.paths
@options.lists
@click.option(
    "--pair",
    nargs=2,
    metavar="IN_SUFFIX OUT_SUFFIX",
    help="Score files whose names differ only in these endings as the two legs of a call.",
)
@options.method
@options.scale
@options.model
@options.srmr
@options.device
@click.option(
    "--format",
    "format_name",
    type=click.Choice([*FORMATS, "parquet"], case_sensitive=False),
    help="[default: table; with --output, that of its extension, else csv]",
)
@click.option("--detail", is_flag=True, help="Give rows for windows, events and findings too.")
@click.option("-o", "--output", type=options.FILE, help="Write to this file, not standard output.")
@options.overwrite
@click.option("--resume", is_flag=True, help="Complete the output, keeping the rows that hold.")
@click.option(
    "--min-mos",
    type=float,
    callback=_check_number,
    metavar="MOS",
    help="Exit with 3 if a channel scores under this, or a call has no score at all.",
)
@click.option(
    "--fail-on",
    type=click.Choice([*FINDINGS, *EVENTS], case_sensitive=False),
    multiple=True,
    metavar="CODE",
    help=f"Exit with 3 if a call has this finding ({', '.join(FINDINGS)}) or this kind of event "
    f"({', '.join(EVENTS)}). It can be repeated.",
)
@options.jobs
@options.scheduler
@options.raw
@options.rate
@options.channels
@capture_options
def score(
    paths: tuple[str, ...],
    lists: tuple[str, ...],
    pair: tuple[str, str] | None,
    format_name: str | None,
    detail: bool,
    output: Path | None,
    overwrite: bool,
    resume: bool,
    min_mos: float | None,
    fail_on: tuple[str, ...],
    jobs: int,
    scheduler: str | None,
    **scoring: Any,
) -> None:
    """Score audio files, packet captures, folders of them, and patterns such as 'calls/**/*.wav'.

    Gives a row for each call and channel, or for one call a summary in words. A file that cannot
    be read gets an error row, the run goes on, and the exit status is 1. After an alert it is 3.

    If PATH is -, reads audio or a capture from a pipe, and gives a row for each window, event and
    finding as it comes.
    """
    chosen = Options.of(**scoring)
    alerts = Alerts(min_mos, frozenset(fail_on)) if min_mos is not None or fail_on else None
    if format_name is None:
        format_name = SUFFIX_FORMATS.get(output.suffix.lower(), "csv") if output else "table"
    is_pipe = "-" in paths
    can_resume = is_plain_file(output) and format_name in RESUMABLE_FORMATS and not is_pipe
    if is_pipe and (len(paths) > 1 or lists or pair or scheduler or resume):
        raise UsageError(
            "- reads one pipe, so it takes no other PATH, --list, --pair, --scheduler or --resume"
        )
    if format_name == "parquet" and (is_pipe or not output):
        raise UsageError(
            "Parquet cannot be read until it is whole, so it needs --output and no pipe"
        )
    if resume and overwrite:
        raise UsageError("--resume keeps the output and --overwrite replaces it; choose one")
    if resume and not can_resume:
        raise UsageError("--resume needs --output, with a file in the format csv or jsonl")
    if output:
        flags = "--resume or --overwrite" if can_resume else "--overwrite"
        reads = [*paths, *lists, scoring["model"]]
        options.check_output(output, overwrite or resume, flags, reads=reads)
    if is_pipe:
        _score_pipe(chosen, FORMATS[format_name], output, alerts)
        return
    pairing = Pairing.of(pair) if pair else None
    batch = inputs.Batch(paths, lists, output, chosen, pairing, Tally(alerts), may_be_empty=resume)
    workers, shape, remarks = Workers(jobs, scheduler), _Shape(format_name, detail), []
    with _stoppable(output, can_resume):
        if output and resume:
            remarks = _resume(batch, workers, shape, output)
        else:
            _write(batch, workers, shape, output)
    batch.finish(*remarks)
