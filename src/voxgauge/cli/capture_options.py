"""The options of the commands that read packet captures."""

from collections.abc import Callable
from typing import TypeVar

import click

Command = TypeVar("Command", bound=Callable[..., object])

_OPTIONS = [
    click.option(
        "--jitter-buffer",
        metavar="KIND[:MS]",
        help="For captures: the buffer to play through, such as fixed:60 or adaptive:40-200.  "
        "[default: adaptive:60-120]",
    ),
    click.option(
        "--payload-type",
        "payload_types",
        metavar="N=CODEC",
        multiple=True,
        help="For captures with no SDP: what a payload type carries, such as 96=opus. "
        "It can be repeated.",
    ),
    click.option(
        "--identities",
        is_flag=True,
        help="For captures: give the SIP addresses of the caller and the callee.",
    ),
]


def capture_options(command: Command) -> Command:
    """Adds the arguments of `CaptureOptions.of`."""
    for option in reversed(_OPTIONS):
        command = option(command)
    return command
