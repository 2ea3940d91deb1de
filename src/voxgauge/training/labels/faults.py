"""What each step of a recipe does to a listener: the cause it counts toward, and how much.

A curve here gives the share of clean speech's height above MOS 1 that a fault leaves.
docs/labels.md says which listening tests set each.
"""

import math
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np

from voxgauge.training.labels.anchors import Steps
from voxgauge.training.labels.background import Background
from voxgauge.training.labels.band import Band
from voxgauge.training.simulator.chain import FRAMES_PER_S, Mask

# The network's outputs are in this order. Bandwidth, the fifth cause, has a cost of its own.
CAUSES = ("noise", "interruptions", "distortion", "echo")

Spans = tuple[tuple[int, int], ...]
"""The frames in which a step acts, as starts and ends. Empty if it always does."""


class Fault(NamedTuple):
    cause: str
    severity: float
    """-ln of the share of the score that it would leave alone."""
    trust: float
    """From 0 to 1: how far the severity is believed, against the labellers and the comparison."""
    annoyance: float = 1
    """How much a unit of loudness disturbance costs, when this fault makes it."""
    spans: Spans = ()
    above_hz: float = 0
    """It does nothing under this frequency."""


# Trust in a curve that listeners' ratings gave; in one that is our estimate; in one that only ranks
# the settings of a step whose outcome varies; and in one for damage that the labellers miss.
MEASURED, ESTIMATED, ROUGH, UNHEARD = 0.65, 0.45, 0.3, 0.85

_Curve = dict[int, float]
# By A-weighted signal-to-noise ratio.
_NOISE = {-20: 0.01, -10: 0.07, 0: 0.27, 10: 0.43, 20: 0.57, 30: 0.7, 40: 0.82, 50: 0.93, 60: 1}
_VOICES = {-10: 0.01, 0: 0.08, 10: 0.24, 20: 0.48, 30: 0.68, 40: 0.82, 50: 0.93, 60: 1}
# By the unweighted ratio. A tone is as annoying at any pitch that is well heard.
_WHISTLE = {-15: 0.08, 0: 0.3, 10: 0.5, 20: 0.67, 30: 0.81, 45: 0.96, 55: 1}
_WHISTLE_FADE_DB = {50: 25, 100: 14, 300: 0, 12000: 0, 14000: 8, 16000: 20, 20000: 50}
# By Q. The telephone band's is P.Sup23's; the hiss of a wider band is heard far sooner.
_NARROW_MNRU = {0: 0.02, 5: 0.09, 10: 0.34, 15: 0.59, 20: 0.74, 25: 0.92, 30: 0.97, 45: 1}
_WIDE_MNRU = {0: 0.02, 8: 0.15, 16: 0.35, 24: 0.54, 36: 0.74, 48: 0.89, 60: 1}
# By the headroom over the speech level, in dB.
_CLIPPING = {-16: 0.1, -9: 0.2, -2: 0.42, 3: 0.67, 7: 0.82, 12: 0.92, 18: 1}
# By Mimi's codebooks, of 0.14 kbit/s each.
_NEURAL_CODEC = {1: 0.04, 2: 0.17, 4: 0.4, 6: 0.52, 8: 0.6, 12: 0.68, 16: 0.73, 32: 0.81}
# By the speech level over the error above 7.5 kHz, in dB.
_HIGH_DAMAGE = {0: 0.35, 10: 0.55, 20: 0.72, 30: 0.87, 45: 0.98, 55: 1}

# The comparison overrates steady noise and clipping, and underrates these others.
_NOISE_ANNOYANCE, _CLIPPING_ANNOYANCE, _MNRU_ANNOYANCE, _LATE_ECHO_ANNOYANCE = 0.6, 0.58, 1.2, 1.6
# Weighting makes a noise at most this much louder than its recipe says. More is another fault's.
_MOST_WEIGHTING_DB = 6
_HUM_PENALTY_DB = 4  # A pitched noise draws attention.
# The quietest moments of a reading still hold breath and the room's ring, which are not noise.
_SOURCE_ALLOWANCE_DB = 10
_CODEC_OVERLOAD_DB = 3  # A codec's arithmetic saturates before its input does.
# TU Berlin's listeners mind a speech-shaped modulation more than TCD-VoIP's mind a white one.
_SHAPED_MNRU_DB = 2
# The severity of a unit of each of a parametric vocoder's settings.
_COARSENESS = {"frame_ms": 0.005, "error_db": 0.06, "pitch_step": 0.1}
_LABELLERS_TOP_HZ = 7000
_BAD_STRETCH_EXPONENT = 0.6  # Listeners weigh a bad stretch by more than its share of the time.


def _severity(curve: _Curve, value: float) -> float:
    return -math.log(np.interp(value, list(curve), list(curve.values())))


@dataclass(frozen=True)
class Findings:
    """What was measured on a clip, where the recipe alone would mislead."""

    band: Band
    background: Background
    high_error_db: float | None = None


def spans_of(step: dict[str, Any]) -> Spans:
    return tuple(
        (round(start * FRAMES_PER_S), round(end * FRAMES_PER_S))
        for start, end in step.get("spans_s") or ()
    )


def _during(step: dict[str, Any], frames: int) -> Mask:
    during = np.zeros(frames, np.bool_)
    for start, end in spans_of(step):
        during[start:end] = True
    return during if during.any() else ~during


def _added_sound(step: dict[str, Any], background: Background) -> Fault:
    during = _during(step, len(background.speech))
    if step["step"] == "whistle":
        snr_db = max(step["snr_db"], background.tone_snr_db(during, step["hz"]))
        fade_db = np.interp(step["hz"], list(_WHISTLE_FADE_DB), list(_WHISTLE_FADE_DB.values()))
        return Fault("noise", _severity(_WHISTLE, snr_db + fade_db), UNHEARD, above_hz=step["hz"])
    snr_db = max(step["snr_db"] - _MOST_WEIGHTING_DB, background.snr_db(during))
    kind = step.get("kind", step["step"])
    if kind in ("talker", "babble"):
        return Fault("noise", _severity(_VOICES, snr_db), MEASURED)
    snr_db -= _HUM_PENALTY_DB * (kind in ("hum", "tones"))
    low_hz = step.get("low_hz", 0)
    trust = UNHEARD if low_hz > 0.8 * _LABELLERS_TOP_HZ else MEASURED
    return Fault("noise", _severity(_NOISE, snr_db), trust, _NOISE_ANNOYANCE, above_hz=low_hz)


def _suppression(step: dict[str, Any], earlier: Steps) -> Fault:
    """What a suppressor does to the speech. The noise that it leaves is measured."""
    snr_db = min((s["snr_db"] for s in earlier if s["step"] == "noise"), default=45)
    depth_db = step["depth_db"] if "depth_db" in step else 6 * step["level"]
    severity = 0.55 * _severity(_NOISE, snr_db) * min(1, depth_db / 20)
    return Fault("distortion", severity * step.get("strength", 1) ** 0.2, ROUGH, 0.8)


def _echo(delay_ms: float, gain: float, feedback: float) -> Fault:
    first = 2.15 * gain**0.62 * (min(delay_ms, 250) / 100) ** 0.7
    severity = max(first - 0.1, first / 4) / (1 - feedback) ** 0.75
    annoyance = _LATE_ECHO_ANNOYANCE ** min(1, delay_ms / 150) * (1 + feedback)
    return Fault("echo", severity, MEASURED, annoyance)


def _clipping(headroom_db: float) -> Fault:
    return Fault("distortion", _severity(_CLIPPING, headroom_db), MEASURED, _CLIPPING_ANNOYANCE)


def _high_damage(step: dict[str, Any], findings: Findings) -> Fault:
    """Sound added to the top of the band is heard. A change to what was there is barely noticed."""
    error_db = -math.inf if findings.high_error_db is None else findings.high_error_db
    weight = 1 if step["step"] in ("mnru", "overload") else 0.35
    severity = weight * _severity(_HIGH_DAMAGE, -error_db)
    return Fault("distortion", severity, UNHEARD, above_hz=step["above_hz"])


def _faults(step: dict[str, Any], earlier: Steps, findings: Findings) -> Iterator[Fault]:
    match step:
        case {"above_hz": float() | int()}:
            yield _high_damage(step, findings)
        case {"step": "noise" | "whistle" | "hum" | "hiss"}:
            yield _added_sound(step, findings.background)
        case {"step": "suppressor" | "denoiser" | "rnnoise" | "webrtcsuppressor"}:
            yield _suppression(step, earlier)
        case {"step": "room", "tail_db": tail_db}:
            yield Fault("echo", 0.8 * 10 ** (tail_db / 22), ROUGH)
        case {"step": "hall", "rt60_s": rt60_s, "drr_db": drr_db}:
            yield Fault("echo", 0.75 * rt60_s**0.6 * 10 ** (-drr_db / 28), ESTIMATED)
        case {"step": "echo", "delay_ms": delay_ms, "gain": gain, "feedback": feedback}:
            yield _echo(delay_ms, gain, feedback)
        case {"step": "overload", "headroom_db": headroom_db}:
            yield _clipping(headroom_db)
        case {"step": "mnru", "q_db": q_db}:
            curve = _NARROW_MNRU if findings.band.is_narrow else _WIDE_MNRU
            offset_db, trust = (_SHAPED_MNRU_DB, UNHEARD) if "shaped" in step else (0, MEASURED)
            yield Fault("distortion", _severity(curve, q_db - offset_db), trust, _MNRU_ANNOYANCE)
        case {"step": "pumping", "depth_db": depth_db, "changes_per_s": per_s}:
            yield Fault("distortion", depth_db / 50 * (per_s / 4) ** 0.3, ROUGH)
        case {"step": "vocoder", "bands": bands, "jitter": jitter, "rounds": rounds}:
            yield Fault("distortion", 0.2 + 16 / bands + jitter / (4 + rounds), ESTIMATED, 0.9)
        case {"step": "pulsevocoder" | "parametricvocoder", "detail_ms": detail_ms}:
            coarseness = sum(step.get(name, 0) * cost for name, cost in _COARSENESS.items())
            yield Fault("distortion", 0.55 + 0.6 / detail_ms + coarseness, MEASURED, 0.9)
        case {"step": "smear", "from_hz": from_hz, "error_db": error_db}:
            severity = math.hypot((450 / from_hz) ** 0.65, error_db / 8)
            yield Fault("distortion", severity, MEASURED, 0.9)
        case {"step": "neuralcodec", "codebooks": codebooks}:
            yield Fault("distortion", _severity(_NEURAL_CODEC, codebooks), MEASURED, 0.9)
        case {"step": "transmission", "codec": codec, "level_dbov": level_dbov}:
            yield _clipping(-level_dbov - _CODEC_OVERLOAD_DB * (codec not in ("alaw", "ulaw")))
            yield Fault("distortion", 12 * step["bit_error_rate"] ** 0.5, ROUGH)


def faults_of(steps: Steps, findings: Findings) -> tuple[Fault, ...]:
    """The clean recording's own noise and each step's faults, but for those of codecs and breaks,
    which anchors.py and interruptions.py judge."""
    source_snr_db = findings.background.source_snr_db() + _SOURCE_ALLOWANCE_DB
    faults = [Fault("noise", _severity(_NOISE, source_snr_db), ESTIMATED)]
    for index, step in enumerate(steps):
        faults += (f._replace(spans=spans_of(step)) for f in _faults(step, steps[:index], findings))
    return tuple(fault for fault in faults if fault.severity > 0)


def within(fault: Fault, crop: slice, attended: Mask) -> Fault:
    """The fault as it weighs on a crop, of whose frames a listener judges those `attended`."""
    if not fault.spans:
        return fault
    hit = sum(
        np.count_nonzero(attended[max(0, start - crop.start) : max(0, end - crop.start)])
        for start, end in fault.spans
    )
    lost = (hit / np.count_nonzero(attended)) ** _BAD_STRETCH_EXPONENT * -math.expm1(
        -fault.severity
    )
    return fault._replace(severity=-math.log1p(-lost))
