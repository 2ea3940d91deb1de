"""What a batch gives for each file."""

from dataclasses import dataclass, field
from typing import Literal

from voxgauge.result import RecordingResult


@dataclass(frozen=True, slots=True, kw_only=True)
class FileResult(RecordingResult):
    """A `Result` that says which file it is of."""

    file: str
    fingerprint: str = field(repr=False)
    """Changes when the file, the model or an option does."""


@dataclass(frozen=True, slots=True)
class Failure:
    """Stands in for the result of a file that could not be read."""

    file: str
    message: str
    fingerprint: str = field(repr=False)
    status: Literal["error"] = "error"
    mos: None = field(default=None, repr=False)
    interval: None = field(default=None, repr=False)
    windows: tuple[()] = field(default=(), repr=False)
    channels: tuple[()] = field(default=(), repr=False)


Outcome = FileResult | Failure
