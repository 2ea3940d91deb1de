"""What decoders yield, in the order of the file. `timeline` makes a recording of it."""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from voxgauge.audio.samples import MAX_CHANNELS, check_rate
from voxgauge.errors import AudioError

BLOCK_SAMPLES = 1 << 17

# The texts of losses. Those of one kind that lie close together are added up, and fill the braces.
CUT_OFF = "the file is cut off, so only what it holds is scored"
DAMAGED = "the file is damaged, and some of its audio cannot be read"
UNDECODABLE = "{count} of its packets could not be decoded, and count as silence"
PACKETS_MISSING = "{seconds:.2f} s of packets are missing from the file"

Block = NDArray[np.float32]


class Sound(NamedTuple):
    rate_hz: int
    samples: Block
    """Of shape (samples, channels)."""


class Loss(NamedTuple):
    """Audio that is missing here, with its length if that is known."""

    text: str
    seconds: float = 0.0


class Jump(NamedTuple):
    """Timestamps skip ahead, and the file does not say if packets were lost or never sent."""

    seconds: float
    announced: bool = False
    """Whether the packet before was the codec's own sign of silence."""


Decoded = Iterator[Sound | Loss | Jump]


class UnknownFormError(AudioError):
    """No decoder can open the file."""


def check_layout(rate_hz: int, channels: int) -> None:
    if not 1 <= channels <= MAX_CHANNELS:
        raise AudioError(f"it has {channels} channels; 1 to {MAX_CHANNELS} are accepted")
    check_rate(rate_hz)


def tracks_left_out(tracks: int) -> Loss:
    return Loss(f"only the first of its {tracks} audio tracks is scored")
