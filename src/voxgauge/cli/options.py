"""Options and checks that several subcommands share."""

import io
import math
import os
import re
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import TextIO

import click

from voxgauge.errors import DependencyError, UsageError
from voxgauge.model import DEFAULT_METHOD, SHIPPED
from voxgauge.ratings import ACR_LIMITS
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
    type=click.Choice(SCALES[:2], case_sensitive=False),
    help="The scale of the score.  [default: wideband for neural, else narrowband]",
)
model = click.option("--model", type=FILE, help="A model file to use instead of the shipped one.")
overwrite = click.option("--overwrite", is_flag=True, help="Replace the output if it exists.")
seed = click.option(
    "--seed", type=click.IntRange(0, 2**32 - 1), default=0, help="Fixes every random choice."
)
jobs = click.option(
    "--jobs",
    type=click.IntRange(1),
    default=lambda: os.cpu_count() or 1,
    show_default=False,
    help="Cores to use.  [default: all]",
)


def _check_id(_: click.Context, __: click.Parameter, value: str | None) -> str | None:
    if value is not None and not re.fullmatch(r"\w[\w.-]*", value, re.ASCII):
        raise click.BadParameter("use letters and digits, with '.', '-' or '_' inside")
    return value


def _check_limits(
    _: click.Context, __: click.Parameter, value: tuple[float, float]
) -> tuple[float, float]:
    if not -math.inf < value[0] < value[1] < math.inf:
        raise click.BadParameter("give the low end first")
    return value


audio = click.option(
    "--audio", type=FOLDER, help="Where the rated files are.  [default: beside the table]"
)
limits = click.option(
    "--range",
    "limits",
    type=(float, float),
    default=ACR_LIMITS,
    callback=_check_limits,
    metavar="LOW HIGH",
    help="The ends of the ratings' scale.",
)
model_output = click.option(
    "-o", "--output", type=FILE, required=True, help="The model file to write."
)
model_id = click.option(
    "--id",
    "model_id",
    callback=_check_id,
    help="The model's id.  [default: made from its contents]",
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


@contextmanager
def text_output(output: Path | None) -> Iterator[TextIO]:
    """A name that is not valid Unicode is written with escapes."""
    if output:
        with output.open("w", encoding="utf-8", errors="backslashreplace", newline="") as file:
            yield file
    else:
        if isinstance(sys.stdout, io.TextIOWrapper):
            sys.stdout.reconfigure(errors="backslashreplace")
        yield sys.stdout
        sys.stdout.flush()
