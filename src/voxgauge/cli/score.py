"""`voxgauge score`"""

from pathlib import Path

import click

from voxgauge.cli import inputs, options
from voxgauge.model import resolve_model, resolve_scale
from voxgauge.result import Scale
from voxgauge.rows import WRITERS, rows_of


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
    batch = inputs.Batch(paths)
    rows = (row for file, outcome in batch.score(loaded, scale) for row in rows_of(file, outcome))
    with options.text_output(output) as out:
        WRITERS.get(format_name or "", WRITERS["table"])(rows, out)
    batch.finish()
