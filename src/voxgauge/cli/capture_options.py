"""The options of the commands that read packet captures: the arguments of `CaptureOptions.of`."""

from collections.abc import Callable
from typing import TypeVar

import click

Command = TypeVar("Command", bound=Callable[..., object])

_jitter_buffer = click.option(
    "--jitter-buffer",
    metavar="KIND[:MS]",
    help="For captures: the buffer to play through, such as fixed:60 or adaptive:40-200.  "
    "[default: adaptive:60-120]",
)
_payload_types = click.option(
    "--payload-type",
    "payload_types",
    metavar="N=CODEC",
    multiple=True,
    help="For captures with no SDP: what a payload type carries, such as 96=opus. "
    "It can be repeated.",
)
_identities = click.option(
    "--identities",
    is_flag=True,
    help="For captures: give the SIP addresses of the caller and the callee.",
)


def playout_options(command: Command) -> Command:
    return _jitter_buffer(_payload_types(command))


def capture_options(command: Command) -> Command:
    return playout_options(_identities(command))
