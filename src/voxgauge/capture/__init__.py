"""Finds the calls in a packet capture, and plays each as its listeners heard it.

Every result imports `network` from here, so this module imports nothing until a capture is read.
"""

from collections.abc import Iterable
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from voxgauge.audio import Pieces
    from voxgauge.capture.options import CaptureOptions


def read_capture(data: Iterable[bytes], options: "CaptureOptions | None" = None) -> "Pieces":
    """A recording for each call, one after another, from a capture's bytes as they arrive."""
    from voxgauge.capture.calls import find_calls

    for call in find_calls(data, options):
        yield from call.pieces()
