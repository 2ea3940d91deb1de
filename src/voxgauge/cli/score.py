"""`voxgauge score`"""

import io
import sys
from collections import Counter
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import TextIO

import click

import voxgauge
from voxgauge.audio import find_audio
from voxgauge.cli import options
from voxgauge.model import resolve_model, resolve_scale
from voxgauge.result import Scale
from voxgauge.rows import WRITERS, Row, rows_of


def _files(paths: Sequence[str]) -> Iterator[str]:
    for path in paths:
        if not (path and Path(path).is_dir()):
            yield path
        elif found := [str(file) for file in find_audio(Path(path))]:
            yield from found
        else:
            yield path  # To get a row that says it holds no audio.


def _rows(file: str, model: voxgauge.Model, scale: Scale | None) -> list[Row]:
    if file and Path(file).is_dir():
        return [Row(file=file, status="error", message="the folder holds no audio files")]
    try:
        return rows_of(file, voxgauge.score(file, model=model, scale=scale))
    except voxgauge.AudioError as error:
        return [Row(file=file, status="error", message=str(error).removeprefix(f"{file}: "))]


@contextmanager
def _open(output: Path | None) -> Iterator[TextIO]:
    """A name that is not valid Unicode is written with escapes."""
    if output:
        with output.open("w", encoding="utf-8", errors="backslashreplace", newline="") as file:
            yield file
    else:
        if isinstance(sys.stdout, io.TextIOWrapper):
            sys.stdout.reconfigure(errors="backslashreplace")
        yield sys.stdout


@click.command()
@click.argument("paths", nargs=-1, required=True, metavar="PATH...")
@options.method
@options.scale
@options.model
@click.option(
    "--format",
    "format_name",
    type=click.Choice(list(WRITERS), case_sensitive=False),
    help="[default: that of the output's extension, else table]",
)
@click.option("-o", "--output", type=options.FILE, help="Write to this file, not standard output.")
@options.overwrite
def score(
    paths: tuple[str, ...],
    method: str | None,
    scale: Scale | None,
    model: Path | None,
    format_name: str | None,
    output: Path | None,
    overwrite: bool,
) -> None:
    """Score audio files, and folders of them.

    Gives a row for each file and channel. A file that cannot be read gets an error row, the run
    goes on, and the exit status is 1.
    """
    loaded = resolve_model(method, model)
    scale = resolve_scale(scale, loaded)
    if output:
        options.check_output(output, overwrite)
        format_name = format_name or output.suffix.lower().removeprefix(".")
    files = list(_files(paths))
    statuses: Counter[str] = Counter()

    def rows() -> Iterator[Row]:
        for file in files:
            for row in _rows(file, loaded, scale):
                statuses[row.status] += 1
                yield row

    with _open(output) as out:
        WRITERS.get(format_name or "", WRITERS["table"])(rows(), out)
        out.flush()
    if statuses["error"]:
        raise click.ClickException(
            f"{statuses['error']} of {len(files)} files could not be read; their rows say why"
        )
