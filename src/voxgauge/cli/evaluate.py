"""`voxgauge evaluate`"""

import json
from dataclasses import asdict
from pathlib import Path

import click

from voxgauge.cli import options
from voxgauge.model import resolve_model
from voxgauge.result import Scale
from voxgauge.rows import printable


def _figure(value: float | None) -> str:
    return "-" if value is None else f"{value:.3f}"


@click.command()
@click.argument("table", type=options.FILE, metavar="RATINGS.csv")
@options.method
@options.scale
@options.model
@click.option(
    "--audio", type=options.FOLDER, help="Where the files are.  [default: beside the table]"
)
@click.option("--format", "format_name", type=click.Choice(["table", "json"]), default="table")
def evaluate(
    table: Path,
    method: str | None,
    scale: Scale | None,
    model: Path | None,
    audio: Path | None,
    format_name: str,
) -> None:
    """Measure agreement with listeners' ratings.

    The table needs the columns `file` and `mos`. With a `condition` column, the means of the
    conditions are compared too.
    """
    from voxgauge import evaluation
    from voxgauge.ratings import read_ratings

    result = evaluation.evaluate(read_ratings(table, audio), resolve_model(method, model), scale)
    if format_name == "json":
        click.echo(json.dumps(asdict(result), indent=2))
        return
    line = "{:<13}  {:>6}  {:>7}  {:>8}  {:>13}".format
    click.echo(f"{result.model}, {result.scale} scale")
    click.echo(line("", "count", "Pearson", "Spearman", "unmapped RMSE"))
    for name, a in ("per file", result.per_file), ("per condition", result.per_condition):
        if a:
            click.echo(line(name, a.count, *map(_figure, (a.pearson, a.spearman, a.rmse))))
    for file, status in result.unrated.items():
        click.echo(f"left out ({status}): {printable(file)}")
