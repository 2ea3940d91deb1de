"""`voxgauge compare`"""

import json
from collections.abc import Iterable
from pathlib import Path
from typing import Any

import click
from tqdm import tqdm

from voxgauge.batch.many import score_many
from voxgauge.batch.outcome import Outcome
from voxgauge.cli import options, plots
from voxgauge.cli.capture_options import capture_options
from voxgauge.evaluation.sides import compare_sides

ALERT_EXIT_CODE = 3


@click.command(short_help="Tell whether B sounds better or worse than A.")
@click.argument("a")
@click.argument("b")
@click.option(
    "--max-drop",
    type=click.FloatRange(0, 100),
    metavar="POINTS",
    help="Exit with 3 if B is clearly worse by more than this, or fails on calls that A does not.",
)
@click.option("--any-model", is_flag=True, help="Compare scores that different models gave.")
@click.option("--format", "format_name", type=click.Choice(["table", "json"]), default="table")
@plots.option("the scores and their causes")
@options.overwrite
@options.jobs
@click.option("--pair", nargs=2, metavar="IN_SUFFIX OUT_SUFFIX", help="As for `voxgauge score`.")
@options.method
@options.scale
@options.model
@options.raw
@options.rate
@options.channels
@capture_options
def compare(
    a: str,
    b: str,
    max_drop: float | None,
    any_model: bool,
    format_name: str,
    plot: Path | None,
    overwrite: bool,
    jobs: int,
    **scoring: Any,
) -> None:
    """Tell whether the calls of B sound better or worse than those of A. It needs no ratings.

    Each is a folder of audio, or a table from `voxgauge score`. Where the files' names match, each
    is set against its counterpart, which shows far smaller differences.
    """
    if plot:
        plots.check(plot, overwrite, [a, b, scoring["model"]])

    def score(path: str) -> Iterable[Outcome]:
        results = score_many(path, jobs=jobs, **scoring)
        yield from tqdm(results, unit=" calls", leave=False, disable=None)

    result = compare_sides(a, b, any_model, scoring, score)
    click.echo(json.dumps(result.to_dict(), indent=2) if format_name == "json" else result)
    if plot:
        result.plot(plot)
    if max_drop is not None and (reasons := result.regressions(max_drop)):
        click.echo(f"Alert: {'; '.join(reasons)}", err=True)
        raise SystemExit(ALERT_EXIT_CODE)
    if result.difference is None:
        raise click.ClickException("there is nothing to compare")
