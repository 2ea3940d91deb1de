"""Options and checks that several subcommands share."""

import itertools
import math
import re
import sys
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager, nullcontext
from pathlib import Path

import click

from voxgauge import models
from voxgauge.audio.raw import ENCODINGS
from voxgauge.batch.cores import all_cores
from voxgauge.errors import UsageError
from voxgauge.errors import extra as extra
from voxgauge.model import DEFAULT_METHOD, SHIPPED
from voxgauge.models.devices import DEVICES
from voxgauge.result import SCALES
from voxgauge.tables.writing import Input, check_not_read, replacing

SHIPPED_MODELS = Path(models.__file__).parent
FILE = click.Path(dir_okay=False, path_type=Path)
FOLDER = click.Path(exists=True, file_okay=False, path_type=Path)

method = click.option(
    "--method",
    type=click.Choice(list(SHIPPED), case_sensitive=False),
    help=f"How to score.  [default: {DEFAULT_METHOD}, or that of --model]",
)
scale = click.option(
    "--scale",
    type=click.Choice([name for name in SCALES if name != "calibrated"], case_sensitive=False),
    help="The scale of the score.  [default: wideband for neural, else narrowband]",
)
model = click.option("--model", type=FILE, help="A model file to use instead of the shipped one.")
srmr = click.option(
    "--srmr", is_flag=True, help="Measure SRMR too, which takes about as long as the rest."
)
device = click.option(
    "--device", type=click.Choice(DEVICES), help="Where gan runs.  [default: cpu]"
)
overwrite = click.option("--overwrite", is_flag=True, help="Replace the output if it exists.")
seed = click.option(
    "--seed", type=click.IntRange(0, 2**32 - 1), default=0, help="Fixes every random choice."
)
jobs = click.option(
    "--jobs",
    type=click.IntRange(1),
    default=all_cores,
    show_default=False,
    help="Cores to use.  [default: all]",
)
scheduler = click.option(
    "--scheduler", metavar="ADDRESS", help="Work on the Dask cluster with this scheduler."
)
paths = click.argument("paths", nargs=-1, metavar="PATH...")
lists = click.option(
    "--list",
    "lists",
    type=click.Path(dir_okay=False, allow_dash=True),
    multiple=True,
    help="A file of paths, one a line, or a table with a `file` column.",
)
raw = click.option(
    "--raw",
    type=click.Choice(ENCODINGS, case_sensitive=False),
    metavar="ENCODING",
    help=f"The encoding of files that have no header: {', '.join(ENCODINGS)}.",
)
rate = click.option(
    "--rate", type=int, metavar="HZ", help="With --raw.  [default: the codec's own; PCM has none]"
)
channels = click.option("--channels", type=int, metavar="N", help="With --raw.  [default: 1]")


def _check_id(_: click.Context, __: click.Parameter, value: str | None) -> str | None:
    if value is not None and not re.fullmatch(r"\w[\w.-]*", value, re.ASCII):
        raise click.BadParameter("use letters and digits, with '.', '-' or '_' inside")
    # Results name their model only by its id, so one that is or may be shipped cannot be borrowed.
    if value and re.fullmatch(rf"({'|'.join(SHIPPED)}|screen)-\d{{1,3}}", value, re.IGNORECASE):
        raise click.BadParameter(f"ids such as {value} are kept for the shipped models")
    return value


def _usual_limits() -> tuple[float, float]:
    from voxgauge.evaluation.ratings import ACR_LIMITS  # `score` starts sooner without it.

    return ACR_LIMITS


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
    default=_usual_limits,
    show_default="1 5",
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


def check_output(
    path: Path, may_overwrite: bool, flags: str = "--overwrite", *, reads: Iterable[Input] = ()
) -> None:
    """Fails before the work, not after it. `reads` are the files that the command will read."""
    check_not_read(path, itertools.chain(reads, SHIPPED_MODELS.glob("*.vgm")))
    if path.is_file() and not may_overwrite:
        raise UsageError(f"{path} exists; choose another name, or add {flags}")
    if not path.parent.is_dir():
        raise UsageError(f"{path} cannot be written: there is no folder {path.parent}")


@contextmanager
def writer(output: Path | None, header: bytes = b"") -> Iterator[Callable[[bytes], None]]:
    """A function that writes to the output at once, with `header` before the first bytes.

    A file takes the place of an earlier one only when it is whole.
    """
    if output is None and sys.stdout is None:
        raise UsageError("standard output is closed; name a file with --output")
    with replacing(output) if output else nullcontext(sys.stdout.buffer) as file:
        unwritten = [header]

        def write(data: bytes) -> None:
            file.write(unwritten.pop() + data if unwritten else data)
            file.flush()

        yield write
