"""What scoring returns."""

import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, fields, is_dataclass
from typing import Any, Literal, get_args

from voxgauge.capture.network import Network

# In order of precedence.
Status = Literal["ok", "too_short", "not_speech", "no_speech", "not_decoded"]
Scale = Literal["wideband", "narrowband", "calibrated", "fullband"]
SCALES: tuple[Scale, ...] = get_args(Scale)
_STATUSES: tuple[Status, ...] = get_args(Status)

# These follow the core's catalogue, for type checkers. A test keeps them in step.
EventKind = Literal["mute", "dead_air", "concealed_loss", "clipping", "tone", "music"]
CauseName = Literal["noise", "interruptions", "distortion", "echo", "bandwidth"]
FindingCode = Literal[
    "one_way",
    "leg_lost",
    "talker_echo",
    "drowned",
    "level_drop",
    "wrong_speed",
    "audio_missing",
    "too_quiet",
    "too_loud",
    "outside_range",
]

EXPLANATIONS: dict[Status, str] = {
    "ok": "",
    "too_short": "too little speech to rate",
    "not_speech": "sound, but no speech",
    "no_speech": "silence or an idle line",
    "not_decoded": "no audio could be decoded",
}


@dataclass(frozen=True, slots=True)
class Event:
    """Something that happened on a channel, such as a mute or a tone."""

    kind: EventKind
    start_s: float
    end_s: float


@dataclass(frozen=True, slots=True)
class EventTotal:
    """How many events of one kind there were, and how long they lasted in all."""

    count: int
    total_s: float


@dataclass(frozen=True, slots=True)
class Finding:
    """A fault that an operator can alert on.

    Attributes:
        code: What kind of fault it is, such as "one_way".
        channel: The party that has it, or None if every party does.
        start_s, end_s: When it held. While it goes on, `end_s` is how far it has come.
        text: A sentence for people.
    """

    code: FindingCode
    channel: int | None
    start_s: float
    end_s: float
    text: str


@dataclass(frozen=True, slots=True)
class Cause:
    """One reason why the score is below that of clean speech.

    Attributes:
        name: Such as "noise".
        share: Of all that the score has lost.
        cost: The same in MOS points, before any calibration.
    """

    name: CauseName
    share: float
    cost: float


@dataclass(frozen=True, slots=True)
class Stretch:
    """A part of a recording, and its score."""

    start_s: float
    end_s: float
    mos: float


@dataclass(frozen=True, slots=True)
class Window:
    """About 8 s of a channel, rated on its own. Most of its fields are as in a `Result`.

    Attributes:
        events: Those that were found to be over with this window. One may have begun earlier.
    """

    start_s: float
    end_s: float
    status: Status
    mos: float | None
    speech_s: float
    interval: tuple[float, float] | None = None
    causes: tuple[Cause, ...] = field(default=(), repr=False)
    events: tuple[Event, ...] = field(default=(), repr=False)
    cause: CauseName | None = field(default=None, repr=False)
    sig: float | None = field(default=None, repr=False)
    bak: float | None = field(default=None, repr=False)
    channel: int = field(default=0, repr=False)


@dataclass(frozen=True, slots=True)
class Measures:
    """Of a party's own sound, without tones and music. What was not measured is None.

    Attributes:
        speech_level_dbov: The active level by ITU-T P.56, where a full-scale sine is -3.
        activity: The share of the recording that is active, by P.56.
        noise_level_dbov: The steady level in the pauses.
        snr_db: The speech's level over that noise.
        bandwidth_hz: The top of the band that carries sound.
        clipped_share: Of the samples.
        srmr: Measured on request. Reverberation lowers it.
        echo_delay_ms: How late the other party's voice comes back on this channel.
        echo_loss_db: How much weaker that echo is than the voice.
        bad_share: The share of the speech that lies in windows which score under 2.5.
    """

    speech_level_dbov: float | None
    activity: float
    noise_level_dbov: float | None = None
    snr_db: float | None = None
    bandwidth_hz: float | None = None
    clipped_share: float | None = None
    srmr: float | None = None
    echo_delay_ms: float | None = None
    echo_loss_db: float | None = None
    bad_share: float | None = None


@dataclass(frozen=True, slots=True)
class CallSummary:
    """What is known of a call as a whole. The times need two parties.

    Attributes:
        id: Of a call in a capture.
        talk_over_s: The time in which both parties talk.
        silence_s: The time in which neither does.
        response_s: The usual pause before one party answers the other.
        caller, callee: From a capture's signalling, if identities were asked for.
    """

    id: str | None = None
    talk_over_s: float | None = None
    silence_s: float | None = None
    response_s: float | None = None
    caller: str | None = None
    callee: str | None = None


def _plain(value: Any) -> Any:
    if is_dataclass(value):
        return {own.name: _plain(getattr(value, own.name)) for own in fields(value)}
    if isinstance(value, Mapping):
        return {key: _plain(item) for key, item in value.items()}
    if isinstance(value, tuple):
        return [_plain(item) for item in value]
    return None if isinstance(value, float) and not math.isfinite(value) else value


@dataclass(frozen=True, slots=True)
class Result:
    """The score of one party: a mono recording, or one channel of several.

    Attributes:
        status: "ok", or why there is no score.
        mos: From 1 (bad) to 5 (excellent) unless calibrated. None unless the status is "ok".
        interval: Where a listening test's MOS should fall nine times in ten.
        scale, model: The scale of the score, and the id of the weights that gave it.
        duration_s, speech_s: The length, and how much of it is the party's speech.
        causes: What the score has lost to, largest first. Only "neural" finds them.
        cause: The largest cause that someone could fix, or None.
        sig, bak: P.835's ratings of the speech and of the background, if the model has them.
        findings: The faults that an operator can alert on, in order of their start.
        notes: Remarks that are no fault of the audio, such as the form that a file was read in.
        worst: The window that scored lowest.
        measures: Levels, SNR, bandwidth and so on.
        events: In order of their start.
        event_totals: For every kind of event, its count and total time.
        windows: The timeline.
        parameters: What the method measured, by name, averaged over windows as the MOS is.
        classes: For "p563", each class's share of the speech time. For "hmm", the posterior.
        channel: The party's number, from 0.
        network: From a capture, the figures of the party's packets.
        call: For two parties or a capture, what is known of the call as a whole.
    """

    status: Status
    mos: float | None
    interval: tuple[float, float] | None
    scale: Scale
    model: str
    duration_s: float
    speech_s: float = field(repr=False)
    causes: tuple[Cause, ...] = field(repr=False)
    cause: CauseName | None
    sig: float | None = field(repr=False)
    bak: float | None = field(repr=False)
    findings: tuple[Finding, ...]
    worst: Stretch | None = field(repr=False)
    measures: Measures = field(repr=False)
    events: tuple[Event, ...] = field(repr=False)
    event_totals: Mapping[EventKind, EventTotal] = field(repr=False, hash=False)
    windows: tuple[Window, ...] = field(repr=False)
    parameters: Mapping[str, float] = field(repr=False, hash=False)
    classes: Mapping[str, float] = field(repr=False, hash=False)
    channel: int = 0
    notes: tuple[str, ...] = field(default=(), repr=False)
    network: Network | None = field(default=None, repr=False)
    call: CallSummary | None = field(default=None, repr=False)

    @property
    def channels(self) -> tuple["Result", ...]:
        """One result for each channel of the recording."""
        return (self,)

    @property
    def flags(self) -> tuple[str, ...]:
        """The texts of the findings, and then the notes."""
        return tuple(dict.fromkeys((*(finding.text for finding in self.findings), *self.notes)))

    @property
    def distortion_class(self) -> str | None:
        """The largest of `classes`."""
        return max(self.classes, key=self.classes.__getitem__, default=None)

    @property
    def message(self) -> str:
        """In words, why there is no MOS, or why to doubt it. Usually empty."""
        return "; ".join(filter(None, (EXPLANATIONS[self.status], *self.flags)))

    def to_dict(self) -> dict[str, Any]:
        """The fields as plain values, fit for strict JSON, with `flags` and `message`.

        `channels` has the same for each party.
        """
        values = self._own_dict()
        values["channels"] = [party._own_dict() for party in self.channels]
        return values

    def _own_dict(self) -> dict[str, Any]:
        names = [own.name for own in fields(self) if own.name != "parties"]
        return {name: _plain(getattr(self, name)) for name in (*names, "flags", "message")}

    def _repr_html_(self) -> str:
        from voxgauge.report.notebook import html_table

        return html_table(self)


@dataclass(frozen=True, slots=True, kw_only=True)
class RecordingResult(Result):
    """The result of a recording with several parties.

    `findings` and `notes` are those of all its parties. For the score and the other fields of a
    `Result`, the recording answers with its worst party that has speech, which `channel` names.

    Attributes:
        parties: Each party's own result. `channels` is the same.
    """

    parties: tuple[Result, ...] = field(repr=False)

    @property
    def channels(self) -> tuple[Result, ...]:
        return self.parties


def in_order(findings: Sequence[Finding]) -> tuple[Finding, ...]:
    """Each once, by its start."""
    return tuple(sorted(dict.fromkeys(findings), key=lambda finding: finding.start_s))


_RESULT_FIELDS = tuple(own.name for own in fields(Result))


def recording_fields(result: Result) -> dict[str, Any]:
    """The arguments that make a `RecordingResult` equal in content to any result."""
    values = {name: getattr(result, name) for name in _RESULT_FIELDS}
    return values | {"parties": result.channels}


def combine(parties: Sequence[Result]) -> Result:
    """The result of a recording, from those of its parties."""
    if len(parties) == 1:
        return parties[0]
    worst = min(parties, key=lambda party: (_STATUSES.index(party.status), party.mos or 0))
    shared: dict[str, Any] = {
        "parties": tuple(parties),
        "findings": in_order([finding for party in parties for finding in party.findings]),
        "notes": tuple(dict.fromkeys(note for party in parties for note in party.notes)),
    }
    return RecordingResult(**recording_fields(worst) | shared)
