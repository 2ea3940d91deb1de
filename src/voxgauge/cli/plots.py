"""The --plot option."""

from collections.abc import Iterable
from pathlib import Path
from typing import Any

import click

from voxgauge.cli import options
from voxgauge.tables.writing import Input


def option(what: str) -> Any:
    return click.option(
        "--plot", type=options.FILE, help=f"Draw {what} to this PNG, SVG or PDF file."
    )


def check(plot: Path, may_overwrite: bool, inputs: Iterable[Input]) -> None:
    """Fails before the work, not after it."""
    from voxgauge.evaluation.plot import plot_format

    options.check_output(plot, may_overwrite, reads=inputs)
    plot_format(plot)
