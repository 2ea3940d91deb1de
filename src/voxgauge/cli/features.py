"""`voxgauge features`"""

from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Any

import click
import numpy as np

from voxgauge import _core
from voxgauge.cli import inputs, options
from voxgauge.errors import UsageError
from voxgauge.model import resolve_model
from voxgauge.rows import write_csv_cells

LEADING = ("file", "channel", "status", "message")


def _write_npz(rows: Sequence[list[Any]], names: list[str], path: Path) -> None:
    files, channels, statuses, messages = zip(*(row[: len(LEADING)] for row in rows), strict=True)
    values = np.array([row[len(LEADING) :] for row in rows], np.float32)  # None becomes NaN.
    with path.open("wb") as file:
        np.savez(
            file,
            allow_pickle=False,
            features=values,
            names=names,
            files=files,
            channels=[-1 if channel is None else channel for channel in channels],
            statuses=statuses,
            messages=messages,
        )


@click.command()
@click.argument("paths", nargs=-1, required=True, metavar="PATH...")
@click.option(
    "-o",
    "--output",
    type=options.FILE,
    help="A CSV or NPZ file.  [default: CSV on standard output]",
)
@options.overwrite
def features(paths: tuple[str, ...], output: Path | None, overwrite: bool) -> None:
    """Measure the 319 features of the `augmented` method, for each file and channel."""
    suffix = output.suffix.lower() if output else ".csv"
    if suffix not in (".csv", ".npz"):
        raise UsageError(f"the output is {output}; its name must end in .csv or .npz")
    if output:
        options.check_output(output, overwrite)
    names, batch = _core.feature_names(), inputs.Batch(paths)

    def rows() -> Iterator[list[Any]]:
        for file, outcome in batch.score(resolve_model("augmented", None), None):
            if isinstance(outcome, str):
                yield [file, None, "error", outcome, *[None] * len(names)]
                continue
            for r in outcome.channels:
                values = [np.float32(r.parameters[n]) if r.parameters else None for n in names]
                yield [file, r.channel, r.status, r.message, *values]

    if output and suffix == ".npz":
        _write_npz(list(rows()), names, output)
    else:
        with options.text_output(output) as out:
            write_csv_cells([*LEADING, *names], rows(), out)
    batch.finish()
