"""The `voxgauge` command."""

import gc
import os
import sys
from importlib import import_module
from typing import Any

import click

import voxgauge
from voxgauge.tables.rows import printable

COMMANDS = (
    "score",
    "report",
    "extract",
    "compare",
    "features",
    "evaluate",
    "calibrate",
    "simulate",
    "train",
)
INTERRUPTED = 130  # As a shell reports a program that Ctrl-C ended.


def _plug_closed_streams() -> None:
    """A daemon may start us without them. The next file opened would then take a stream's number,
    and receive whatever a library prints."""
    while (descriptor := os.open(os.devnull, os.O_RDWR)) <= 2:
        os.set_inheritable(descriptor, True)
    os.close(descriptor)
    sys.stdin = sys.stdin or open(os.devnull)  # noqa: SIM115
    sys.stderr = sys.stderr or open(os.devnull, "w")  # noqa: SIM115


class _Commands(click.Group):
    """Imports only the subcommand that runs, and shows expected failures as one line."""

    def list_commands(self, ctx: click.Context) -> list[str]:
        return list(COMMANDS)

    def get_command(self, ctx: click.Context, name: str) -> click.Command | None:
        return getattr(import_module(f"{__name__}.{name}"), name) if name in COMMANDS else None

    def invoke(self, ctx: click.Context) -> Any:
        _plug_closed_streams()
        try:
            return super().invoke(ctx)
        except KeyboardInterrupt as interruption:
            click.echo("; ".join(["\nInterrupted", *map(str, interruption.args)]), err=True)
            ctx.exit(INTERRUPTED)
        except BrokenPipeError:  # Click ends quietly on this.
            raise
        except (voxgauge.Error, OSError) as error:
            raise click.ClickException(printable(str(error))) from error


def _show_version(ctx: click.Context, _: click.Parameter, wanted: bool) -> None:
    if wanted:
        try:
            click.echo(f"voxgauge {voxgauge.__version__} ({voxgauge.instruction_set()})")
        except voxgauge.Error as error:
            raise click.ClickException(str(error)) from error
        ctx.exit()


@click.group(
    cls=_Commands,
    context_settings={"help_option_names": ["-h", "--help"], "show_default": True},
)
@click.option(
    "--version",
    is_flag=True,
    expose_value=False,
    callback=_show_version,
    help="Show the version and the instruction set in use.",
)
def main() -> None:
    """Estimate how listeners would rate speech recordings (MOS, 1 to 5)."""


def run() -> None:
    """Runs the command as a process of its own."""
    # What is imported lives to the end. Searching it for garbage, now and then and again on exit,
    # would take longer than scoring a call.
    gc.freeze()
    main(prog_name="voxgauge")
