"""What scoring returns."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import Literal, get_args

from voxgauge._core import SpeechLevel

Status = Literal["ok", "too_short", "not_speech", "no_speech"]  # In order of precedence.
Scale = Literal["wideband", "narrowband", "calibrated"]
SCALES: tuple[Scale, ...] = get_args(Scale)

EXPLANATIONS: dict[Status, str] = {
    "ok": "",
    "too_short": "under 0.5 s of speech",
    "not_speech": "sound, but no speech",
    "no_speech": "silence or an idle line",
}


@dataclass(frozen=True, slots=True)
class Window:
    """About 8 s of a channel, rated on its own."""

    start_s: float
    end_s: float
    status: Status
    mos: float | None
    speech_s: float
    """The window's weight in the recording's score."""


@dataclass(frozen=True, slots=True)
class Measures:
    speech_level_dbov: float | None
    """Active level by ITU-T P.56, where a full-scale sine is -3. None for digital silence."""
    activity: float
    """The share of the recording that is active, by P.56."""

    @classmethod
    def of(cls, level: SpeechLevel) -> "Measures":
        return cls(level.dbov if level.power > 0 else None, level.activity)


@dataclass(frozen=True, slots=True)
class Result:
    """The score of one channel. For a whole recording, that of its worst channel with speech."""

    status: Status
    mos: float | None
    """From 1 (bad) to 5 (excellent) unless calibrated. None unless the status is "ok"."""
    interval: tuple[float, float] | None
    """Where a listening test's MOS should fall nine times in ten."""
    scale: Scale
    model: str
    duration_s: float
    measures: Measures
    windows: tuple[Window, ...] = field(repr=False)
    parameters: Mapping[str, float] = field(repr=False, hash=False)
    """What the method measured, by name, averaged over windows as the MOS is."""
    classes: Mapping[str, float] = field(repr=False, hash=False)
    """For "p563", each class's share of the speech time. For "hmm", the posterior."""
    flags: tuple[str, ...]
    """The ways in which the recording is outside the range that the method is defined for."""
    channel: int = 0
    _channels: tuple["Result", ...] = field(default=(), repr=False)

    @property
    def channels(self) -> tuple["Result", ...]:
        """One result for each channel of the recording."""
        return self._channels or (self,)

    @property
    def distortion_class(self) -> str | None:
        """The largest of `classes`."""
        return max(self.classes, key=self.classes.__getitem__, default=None)

    @property
    def message(self) -> str:
        """In words, why there is no MOS, or why to doubt it. Usually empty."""
        return "; ".join(filter(None, (EXPLANATIONS[self.status], *self.flags)))


def worst_channel(results: Sequence[Result]) -> Result:
    if len(results) == 1:
        return results[0]
    channels = tuple(replace(result, channel=index) for index, result in enumerate(results))
    worst = min(channels, key=lambda r: (get_args(Status).index(r.status), r.mos or 0))
    return replace(worst, _channels=channels)
