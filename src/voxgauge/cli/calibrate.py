"""`voxgauge calibrate`"""

from pathlib import Path

import click

from voxgauge.cli import options
from voxgauge.cli.ratings import column_options, load_ratings
from voxgauge.model import resolve_model, resolve_scale
from voxgauge.result import Scale
from voxgauge.tables.writing import check_not_read, save


@click.command()
@click.argument("table", type=options.FILE, metavar="RATINGS.csv")
@options.method
@options.scale
@options.model
@options.audio
@options.limits
@column_options
@options.model_output
@options.overwrite
@options.model_id
def calibrate(
    table: Path,
    method: str | None,
    scale: Scale | None,
    model: Path | None,
    audio: Path | None,
    limits: tuple[float, float],
    output: Path,
    overwrite: bool,
    model_id: str | None,
    **headings: str | None,
) -> None:
    """Map a model's scores onto the scale of your own ratings.

    The map never changes the order of scores. The result is a whole model file, for --model.
    """
    from voxgauge.evaluation.calibration import calibrate
    from voxgauge.evaluation.report import evaluate
    from voxgauge.evaluation.text import describe

    options.check_output(output, overwrite, reads=[table, model])
    base = resolve_model(method, model)
    ratings = load_ratings(table, audio, limits, **headings)
    check_not_read(output, (rating.file for rating in ratings))
    data, sample = calibrate(ratings, base, resolve_scale(scale, base), limits, model_id)
    save(output, data)
    click.echo(describe(evaluate(sample, limits)))
