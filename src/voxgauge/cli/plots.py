"""The --plot option."""

from collections.abc import Callable, Iterable
from pathlib import Path

import click

from voxgauge.cli import options
from voxgauge.cli.ratings import Command
from voxgauge.tables.writing import Input


def option(what: str) -> Callable[[Command], Command]:
    return click.option(
        "--plot", type=options.FILE, help=f"Draw {what} to this PNG, SVG or PDF file."
    )


def check(plot: Path, may_overwrite: bool, inputs: Iterable[Input]) -> None:
    """Fails before the work, not after it."""
    from voxgauge.evaluation.plot import plot_format

    options.check_output(plot, may_overwrite, reads=inputs)
    plot_format(plot)
