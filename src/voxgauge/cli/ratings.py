"""What the commands that read a table of ratings share."""

from collections.abc import Callable
from pathlib import Path
from typing import Any, TypeVar

import click

from voxgauge.evaluation.ratings import ACR_LIMITS, Rating, read_ratings
from voxgauge.tables.rows import printable

Command = TypeVar("Command", bound=Callable[..., Any])

COLUMN_OPTIONS = {
    "file_column": "The table's column of file names.",
    "mos_column": "Its column of ratings.",
    "condition_column": "Its column of conditions.",
}


def column_options(command: Command) -> Command:
    """Gives the command an argument for each of COLUMN_OPTIONS."""
    for name, text in reversed(COLUMN_OPTIONS.items()):
        flag = f"--{name.replace('_', '-')}"
        help = f"{text}  [default: found by its heading]"
        command = click.option(flag, metavar="HEADING", help=help)(command)
    return command


def load_ratings(
    table: Path,
    audio: Path | None = None,
    limits: tuple[float, float] = ACR_LIMITS,
    **columns: str | None,
) -> list[Rating]:
    """Reads the table, and says on standard error which of its columns were used."""
    return read_ratings(
        table, audio, limits, **columns, tell=lambda text: click.echo(printable(text), err=True)
    )
