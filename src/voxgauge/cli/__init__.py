"""The `voxgauge` command. Each subcommand imports what is slow to load only when it runs."""

from typing import Any

import click

import voxgauge
from voxgauge.cli.calibrate import calibrate
from voxgauge.cli.evaluate import evaluate
from voxgauge.cli.features import features
from voxgauge.cli.report import report
from voxgauge.cli.score import score
from voxgauge.cli.simulate import simulate
from voxgauge.cli.train import train
from voxgauge.rows import printable


class _Commands(click.Group):
    """Shows expected failures as one line, not a traceback."""

    def invoke(self, ctx: click.Context) -> Any:
        try:
            return super().invoke(ctx)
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
    commands=[score, report, features, evaluate, calibrate, simulate, train],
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
