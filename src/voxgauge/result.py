"""What scoring returns."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import Literal, get_args

from voxgauge._core import is_one_way

Status = Literal["ok", "too_short", "not_speech", "no_speech"]  # In order of precedence.
Scale = Literal["wideband", "narrowband", "calibrated", "fullband"]
SCALES: tuple[Scale, ...] = get_args(Scale)

EventKind = Literal["mute", "dead_air", "concealed_loss", "clipping", "tone", "music"]
CauseName = Literal["noise", "interruptions", "distortion", "echo", "bandwidth"]

EXPLANATIONS: dict[Status, str] = {
    "ok": "",
    "too_short": "too little speech to rate",
    "not_speech": "sound, but no speech",
    "no_speech": "silence or an idle line",
}


@dataclass(frozen=True, slots=True)
class Event:
    kind: EventKind
    start_s: float
    end_s: float


@dataclass(frozen=True, slots=True)
class Cause:
    name: CauseName
    share: float
    """Of all that the score has lost."""
    cost: float
    """The same in MOS points, before any calibration."""


@dataclass(frozen=True, slots=True)
class Stretch:
    start_s: float
    end_s: float
    mos: float


@dataclass(frozen=True, slots=True)
class Window:
    """About 8 s of a channel, rated on its own."""

    start_s: float
    end_s: float
    status: Status
    mos: float | None
    speech_s: float
    """The window's weight in the recording's score."""
    interval: tuple[float, float] | None = None
    causes: tuple[Cause, ...] = field(default=(), repr=False)
    events: tuple[Event, ...] = field(default=(), repr=False)
    """Those that were found to be over with this window. One may have begun in an earlier one."""


@dataclass(frozen=True, slots=True)
class Measures:
    """Of a channel without its tones and music. All but the first two need speech to rate."""

    speech_level_dbov: float | None
    """Active level by ITU-T P.56, where a full-scale sine is -3. None for digital silence."""
    activity: float
    """The share of the recording that is active, by P.56."""
    noise_level_dbov: float | None = None
    snr_db: float | None = None
    bandwidth_hz: float | None = None
    """The top of the band that carries sound, up to 8000."""
    clipped_share: float | None = None
    """Of the samples."""
    srmr: float | None = None
    """On request. Reverberation lowers it."""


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
    speech_s: float = field(repr=False)
    causes: tuple[Cause, ...]
    """What costs the most, largest first. Only "neural" finds them, and none in clean speech."""
    worst: Stretch | None = field(repr=False)
    """The window that scored lowest."""
    measures: Measures = field(repr=False)
    events: tuple[Event, ...] = field(repr=False)
    """In order of their start."""
    windows: tuple[Window, ...] = field(repr=False)
    parameters: Mapping[str, float] = field(repr=False, hash=False)
    """What the method measured, by name, averaged over windows as the MOS is."""
    classes: Mapping[str, float] = field(repr=False, hash=False)
    """For "p563", each class's share of the speech time. For "hmm", the posterior."""
    flags: tuple[str, ...]
    """What is amiss with the recording, or why to doubt its score, in words."""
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
    notes: tuple[str, ...] = ()
    if len(results) == 2:  # The two directions of a call.
        for index, (party, other) in enumerate([results, results[::-1]]):
            if is_one_way(party.speech_s, other.speech_s):
                notes = (f"one-way audio: channel {index} is never heard",)
    channels = tuple(
        replace(result, channel=index, flags=result.flags + notes)
        for index, result in enumerate(results)
    )
    worst = min(channels, key=lambda r: (get_args(Status).index(r.status), r.mos or 0))
    return replace(worst, _channels=channels)
