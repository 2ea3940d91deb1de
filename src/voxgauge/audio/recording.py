"""What every reader yields: parties on one clock, and what is known to be missing.

A source is read once, forwards, as `(recording, piece)` pairs. An audio file holds one recording. A
capture may hold many, whose pieces are interleaved as their calls overlap. A recording begins with
its first piece and closes with an `End`, after which a reader keeps nothing of it.
"""

from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import Any, NamedTuple

from numpy.typing import NDArray


class Samples(NamedTuple):
    """The next samples of a party."""

    party: int
    samples: NDArray[Any]
    """One dimension of float32 or int16. Reading the next piece may overwrite them."""


class Gap(NamedTuple):
    """Time that passes for a party with no samples."""

    party: int
    seconds: float
    lost: bool
    """True if audio was lost, and False if the sender left out a silence."""


class End(NamedTuple):
    """The last piece of a recording. All that is known of the recording is now filled in."""


Piece = Samples | Gap | End


class Missing(NamedTuple):
    """Audio that the source should hold and does not. It becomes an `audio_missing` finding."""

    text: str
    start_s: float
    end_s: float
    """Equal to `start_s` where the length of what is missing is not known."""
    party: int | None = None
    """None if it is missing for every party."""


@dataclass
class Party:
    rate_hz: int
    network: Any = None
    """From a capture, the figures of the party's packets."""
    unheard: str | None = None
    """Why the party has no audio to judge, such as encryption. Its silence is then no fault."""
    notes: list[str] = field(default_factory=list)
    """Remarks on this party alone."""


@dataclass(eq=False)
class Recording:
    """The parties and their rates are fixed by the first piece. The rest may change until `End`.

    Every party starts at time 0, and each of its pieces follows the one before. The parties take
    turns, so that none runs far ahead. Recordings compare by identity, so they can key a dict.
    """

    parties: list[Party]
    id: str | None = None
    """Of a call in a capture."""
    caller: str | None = None
    callee: str | None = None
    """The SIP addresses of a call in a capture, if the user has asked for them."""
    missing: list[Missing] = field(default_factory=list)
    notes: list[str] = field(default_factory=list)
    """Remarks that are no fault of the audio, such as the form that a raw file was read in."""


Pieces = Iterator[tuple[Recording, Piece]]
