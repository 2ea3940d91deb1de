"""`voxgauge evaluate`"""

import json
from dataclasses import asdict
from pathlib import Path

import click

from voxgauge.cli import options, plots
from voxgauge.cli.ratings import column_options, load_ratings
from voxgauge.errors import UsageError
from voxgauge.evaluation.ratings import read_predictions
from voxgauge.model import SHIPPED, resolve_model, resolve_scale
from voxgauge.result import Scale
from voxgauge.tables.writing import check_not_read


@click.command(short_help="Measure agreement with listeners' ratings.")
@click.argument("table", type=options.FILE, metavar="RATINGS.csv")
@click.option(
    "--method",
    "methods",
    type=click.Choice(list(SHIPPED), case_sensitive=False),
    multiple=True,
    help="A shipped method to evaluate.  [default: neural]",
)
@click.option(
    "--model", "models", type=options.FILE, multiple=True, help="A model file to evaluate."
)
@click.option(
    "--column", "columns", multiple=True, help="A column of ready predictions to evaluate."
)
@click.option(
    "--columns-from",
    type=options.FILE,
    help="The table with those columns.  [default: RATINGS.csv]",
)
@options.scale
@options.audio
@options.limits
@column_options
@click.option("--format", "format_name", type=click.Choice(["table", "json"]), default="table")
@plots.option("ratings against scores")
@options.overwrite
def evaluate(
    table: Path,
    methods: tuple[str, ...],
    models: tuple[Path, ...],
    columns: tuple[str, ...],
    columns_from: Path | None,
    scale: Scale | None,
    audio: Path | None,
    limits: tuple[float, float],
    format_name: str,
    plot: Path | None,
    overwrite: bool,
    **headings: str | None,
) -> None:
    """Measure agreement with listeners' ratings, in the manner of ITU-T P.1401.

    The table needs the columns `file` and `mos`, and may have `condition`, `dataset`, and `votes`
    with `std`, or `ci95`. With a `listener` column, each row is one vote. It may be a workbook.
    Repeat --method, --model and --column to compare: the first, in that order, is tested against
    each of the others.
    """
    from voxgauge.evaluation import report, text

    if columns_from and not columns:
        raise UsageError("--columns-from needs --column, to say which")
    if plot:
        plots.check(plot, overwrite, [table, columns_from, *models])
    loaded = [resolve_model(m, None) for m in methods] + [resolve_model(None, m) for m in models]
    loaded = loaded or ([] if columns else [resolve_model(None, None)])
    ratings = load_ratings(table, audio, limits, **headings)
    if plot:
        check_not_read(plot, (rating.file for rating in ratings))
    ready = [
        report.Predictions(
            c,
            read_predictions(
                columns_from or table, c, ratings, audio or table.parent, headings["file_column"]
            ),
        )
        for c in columns
    ]
    scales = [resolve_scale(scale, model) for model in loaded]
    scored = [report.predict(ratings, model, s) for model, s in zip(loaded, scales, strict=True)]
    sample = report.Sample.of(ratings, scored + ready)
    result = report.evaluate(sample, limits)
    click.echo(
        json.dumps(asdict(result), indent=2) if format_name == "json" else text.describe(result)
    )
    if plot:
        from voxgauge.evaluation.plot import plot_evaluation

        plot_evaluation(sample, plot)
