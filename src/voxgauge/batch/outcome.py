"""What a batch gives for each recording."""

from collections.abc import Mapping
from dataclasses import asdict, dataclass, field, fields
from types import MappingProxyType
from typing import Any, ClassVar, Literal

from voxgauge.engine.catalogue import EVENTS
from voxgauge.result import (
    Cause,
    Event,
    EventKind,
    EventTotal,
    Finding,
    Measures,
    RecordingResult,
    Result,
    Window,
)


@dataclass(frozen=True, slots=True, kw_only=True)
class FileResult(RecordingResult):
    """A `Result` that says which file it is of.

    Attributes:
        file: The path, as it was given or found. For an array, its index in the batch.
        legs: For a call whose legs were paired by name, the file of each channel. `file` is the
            first of them.
        fingerprint: Changes when the file, the model or an option does.
    """

    file: str
    fingerprint: str = field(repr=False)
    legs: tuple[str, ...] = field(default=(), repr=False)


@dataclass(frozen=True, slots=True)
class Failure:
    """Stands in for the result of a file that could not be read.

    It has every attribute of a `FileResult`, so a loop needs no test of the type. All but `file`,
    `status` and `message` are None, zero or empty.
    """

    file: str
    message: str
    fingerprint: str = field(repr=False)
    status: Literal["error"] = "error"

    mos: ClassVar[None] = None
    interval: ClassVar[None] = None
    scale: ClassVar[None] = None
    model: ClassVar[None] = None
    cause: ClassVar[None] = None
    sig: ClassVar[None] = None
    bak: ClassVar[None] = None
    worst: ClassVar[None] = None
    distortion_class: ClassVar[None] = None
    channel: ClassVar[None] = None
    network: ClassVar[None] = None
    call: ClassVar[None] = None
    duration_s: ClassVar[float] = 0.0
    speech_s: ClassVar[float] = 0.0
    measures: ClassVar[Measures] = Measures(speech_level_dbov=None, activity=0.0)
    causes: ClassVar[tuple[Cause, ...]] = ()
    findings: ClassVar[tuple[Finding, ...]] = ()
    events: ClassVar[tuple[Event, ...]] = ()
    windows: ClassVar[tuple[Window, ...]] = ()
    legs: ClassVar[tuple[str, ...]] = ()
    notes: ClassVar[tuple[str, ...]] = ()
    flags: ClassVar[tuple[str, ...]] = ()
    channels: ClassVar[tuple[Result, ...]] = ()
    parties: ClassVar[tuple[Result, ...]] = ()
    parameters: ClassVar[Mapping[str, float]] = MappingProxyType({})
    classes: ClassVar[Mapping[str, float]] = MappingProxyType({})
    event_totals: ClassVar[Mapping[EventKind, EventTotal]] = MappingProxyType(
        dict.fromkeys(EVENTS, EventTotal(0, 0.0))
    )

    def to_dict(self) -> dict[str, Any]:
        """Plain values, under the same keys as a `FileResult` gives."""
        names = [own.name for own in fields(FileResult) if own.name != "parties"]
        values = {name: getattr(self, name) for name in (*names, "flags", "message", "channels")}
        return {name: list(v) if isinstance(v, tuple) else v for name, v in values.items()} | {
            "measures": asdict(self.measures),
            "event_totals": {kind: asdict(total) for kind, total in self.event_totals.items()},
            "parameters": {},
            "classes": {},
        }


Outcome = FileResult | Failure
