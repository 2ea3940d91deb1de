"""`voxgauge score`"""

from collections.abc import Iterator
from contextlib import closing, contextmanager
from functools import partial
from pathlib import Path
from typing import Any

import click

from voxgauge.batch.outcome import Outcome
from voxgauge.batch.output import Output
from voxgauge.batch.resume import Resumed
from voxgauge.batch.tally import counted
from voxgauge.batch.workers import Workers
from voxgauge.cli import inputs, live, options, outputs
from voxgauge.errors import Error, TableError, UsageError
from voxgauge.report.text import describe
from voxgauge.scoring import Options
from voxgauge.tables.formats import FORMATS, Format
from voxgauge.tables.rows import rows_of
from voxgauge.tables.writing import is_plain_file

SUFFIX_FORMATS = {".jsonl": "jsonl", ".ndjson": "jsonl", ".json": "jsonl", ".txt": "table"}


def _lines(form: Format, outcome: Outcome) -> bytes:
    return form.lines(rows_of(outcome))


def _in_words(outcome: Outcome) -> bytes:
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
        problem = f"{output or 'standard output'}: {error.strerror}"
        raise Error("; ".join([problem, *advice])) from error


def _resume(batch: inputs.Batch, workers: Workers, form: Format, path: Path) -> list[str]:
    """Returns remarks for the summary."""
    with closing(Output(path)) as output:
        try:
            table = Resumed(output, form, batch.job, batch.files, batch.tally)
        except TableError as error:
            raise TableError(
                f"{path} cannot be resumed: {error}; choose another name, or use --overwrite"
            ) from None
        remarks = [f"{counted(batch.tally.files, 'file')} done before"]
        if table.away_files:
            remarks[0] += f", {table.away_files:,} of them now away"
        if table.other_files:
            remarks.append(f"also kept {counted(table.other_files, 'file')} not in this input")
        batch.run(workers, table.pending, partial(_lines, form), table.append)
        table.finish()
    return remarks


@click.command(short_help="Score files, folders and pipes.")
@options.paths
@options.lists
@options.method
@options.scale
@options.model
@options.srmr
@options.device
@click.option(
    "--format",
    "format_name",
    type=click.Choice(list(FORMATS), case_sensitive=False),
    help="[default: table; with --output, that of its extension, else csv]",
)
@click.option("-o", "--output", type=options.FILE, help="Write to this file, not standard output.")
@options.overwrite
@click.option("--resume", is_flag=True, help="Complete the output, keeping the rows that hold.")
@options.jobs
@options.scheduler
@options.raw
@options.rate
@options.channels
def score(
    paths: tuple[str, ...],
    lists: tuple[str, ...],
    format_name: str | None,
    output: Path | None,
    overwrite: bool,
    resume: bool,
    jobs: int,
    scheduler: str | None,
    **scoring: Any,
) -> None:
    """Score audio files, folders of them, and patterns such as 'calls/**/*.wav'.

    Gives a row for each file and channel, or for one file a summary in words. A file that cannot
    be read gets an error row, the run goes on, and the exit status is 1.

    If PATH is -, reads WAV or raw audio from a pipe, and gives a row for each window and event
    as it ends.
    """
    chosen = Options.of(**scoring)
    form = FORMATS[
        format_name or (SUFFIX_FORMATS.get(output.suffix.lower(), "csv") if output else "table")
    ]
    is_pipe = "-" in paths
    can_resume = is_plain_file(output) and form.name != "table" and not is_pipe
    if is_pipe and (len(paths) > 1 or lists or scheduler or resume):
        raise UsageError(
            "- reads one pipe, so it takes no other PATH, --list, --scheduler or --resume"
        )
    if resume and overwrite:
        raise UsageError("--resume keeps the output and --overwrite replaces it; choose one")
    if resume and not can_resume:
        raise UsageError("--resume needs --output, with a file in the format csv or jsonl")
    if output:
        flags = "--resume or --overwrite" if can_resume else "--overwrite"
        options.check_output(
            output, overwrite or resume, flags, reads=[*paths, *lists, scoring["model"]]
        )
    if is_pipe:
        with outputs.live_writer(output) as write:
            live.score_pipe(chosen, form, write)
        return
    batch = inputs.Batch(paths, lists, output, chosen, may_be_empty=resume)
    workers = Workers(jobs, scheduler)
    remarks = []
    with _stoppable(output, can_resume):
        if output and resume:
            remarks = _resume(batch, workers, form, output)
        elif output and can_resume:
            with outputs.resumable_writer(output, form.header()) as write:
                batch.run(workers, batch.files, partial(_lines, form), write)
        elif form.name == "table" and len(batch.files) == 1:
            with options.writer(output) as write:
                batch.run(workers, batch.files, _in_words, write)
        else:
            with options.writer(output, form.header()) as write:
                batch.run(workers, batch.files, partial(_lines, form), write)
    batch.finish(*remarks)
