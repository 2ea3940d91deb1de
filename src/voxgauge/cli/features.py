"""`voxgauge features`"""

from collections.abc import Sequence
from functools import partial
from pathlib import Path
from typing import Any

import click
import numpy as np

from voxgauge import _core
from voxgauge.audio import is_capture
from voxgauge.batch.outcome import Failure, Outcome
from voxgauge.batch.pairs import files_of
from voxgauge.batch.workers import Workers
from voxgauge.cli import inputs, options
from voxgauge.engine.options import Options
from voxgauge.errors import UsageError
from voxgauge.tables.rows import as_text, csv_line
from voxgauge.tables.writing import replacing

LEADING = ("file", "channel", "status", "message", "call")


def _write_npz(rows: Sequence[list[Any]], names: list[str], path: Path) -> None:
    leading = (row[: len(LEADING)] for row in rows)
    files, channels, statuses, messages, calls = zip(*leading, strict=True)
    values = np.array([row[len(LEADING) :] for row in rows], np.float32)  # None becomes NaN.
    with replacing(path) as file:
        np.savez(
            file,
            allow_pickle=False,
            features=values,
            names=names,
            files=files,
            channels=[-1 if channel is None else channel for channel in channels],
            statuses=statuses,
            messages=messages,
            calls=[call or "" for call in calls],
        )


def _rows(outcome: Outcome) -> list[list[Any]]:
    file, names = as_text(outcome.file), _core.feature_names()
    if isinstance(outcome, Failure):
        return [[file, None, outcome.status, outcome.message, None, *[None] * len(names)]]
    rows = []
    for r in outcome.channels:
        values = [np.float32(r.parameters[n]) if r.parameters else None for n in names]
        rows.append([file, r.channel, r.status, r.message, r.call.id if r.call else None, *values])
    return rows


def _csv_line(cells: list[Any], has_calls: bool) -> bytes:
    """Audio files have no use for the column `call`."""
    at = LEADING.index("call")
    return csv_line(cells if has_calls else cells[:at] + cells[at + 1 :]).encode()


def _csv_lines(has_calls: bool, outcome: Outcome) -> bytes:
    return b"".join(_csv_line(row, has_calls) for row in _rows(outcome))


@click.command(short_help="Measure the 319 features of the `augmented` method.")
@options.paths
@options.lists
@click.option(
    "-o",
    "--output",
    type=options.FILE,
    help="A CSV or NPZ file.  [default: CSV on standard output]",
)
@options.overwrite
@options.jobs
@options.scheduler
@options.raw
@options.rate
@options.channels
def features(
    paths: tuple[str, ...],
    lists: tuple[str, ...],
    output: Path | None,
    overwrite: bool,
    jobs: int,
    scheduler: str | None,
    **reading: Any,
) -> None:
    """Measure the 319 features of the `augmented` method, for each file and channel."""
    suffix = output.suffix.lower() if output else ".csv"
    if suffix not in (".csv", ".npz"):
        raise UsageError(f"the output is {output}; its name must end in .csv or .npz")
    if output:
        options.check_output(output, overwrite, reads=[*paths, *lists])
    batch = inputs.Batch(paths, lists, output, Options.of(method="augmented", **reading))
    names, workers = _core.feature_names(), Workers(jobs, scheduler)
    if output and suffix == ".npz":
        rows: list[list[Any]] = []
        batch.run(workers, batch.inputs, _rows, rows.extend)
        _write_npz(rows, names, output)
    else:
        has_calls = any(is_capture(file) for given in batch.inputs for file in files_of(given))
        with options.writer(output, _csv_line([*LEADING, *names], has_calls)) as write:
            batch.run(workers, batch.inputs, partial(_csv_lines, has_calls), write)
    batch.finish()
