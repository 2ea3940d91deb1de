"""Options and checks that several subcommands share."""

import os
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

import click

from voxgauge.errors import DependencyError, UsageError
from voxgauge.model import DEFAULT_METHOD, SHIPPED
from voxgauge.result import SCALES

FILE = click.Path(dir_okay=False, path_type=Path)
FOLDER = click.Path(exists=True, file_okay=False, path_type=Path)

method = click.option(
    "--method",
    type=click.Choice(list(SHIPPED), case_sensitive=False),
    help=f"How to score.  [default: {DEFAULT_METHOD}, or that of --model]",
)
scale = click.option(
    "--scale",
    type=click.Choice(SCALES, case_sensitive=False),
    help="The scale of the score.  [default: wideband for neural, else narrowband]",
)
model = click.option("--model", type=FILE, help="A model file to use instead of the shipped one.")
overwrite = click.option("--overwrite", is_flag=True, help="Replace the output if it exists.")
seed = click.option(
    "--seed", type=click.IntRange(0, 2**63 - 1), default=0, help="Fixes every random choice."
)
jobs = click.option(
    "--jobs",
    type=click.IntRange(1),
    default=lambda: os.cpu_count() or 1,
    help="Cores to use.  [default: all]",
)


def check_output(path: Path, may_overwrite: bool) -> None:
    """Fails before the work, not after it."""
    if path.is_file() and not may_overwrite:
        raise UsageError(f"{path} exists; choose another name, or add --overwrite")
    if not path.parent.is_dir():
        raise UsageError(f"{path} cannot be written: there is no folder {path.parent}")


@contextmanager
def extra(name: str) -> Iterator[None]:
    """Around imports that need one of the package's extras."""
    try:
        yield
    except ModuleNotFoundError as error:
        raise DependencyError(
            f"this command needs {error.name}, from voxgauge's '{name}' extra; "
            f"in a checkout, run: pip install '.[{name}]'"
        ) from error
