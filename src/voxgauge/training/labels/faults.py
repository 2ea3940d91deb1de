"""What each step of a recipe does to a listener: the cause it counts toward, and how much."""

from collections.abc import Iterator, Sequence
from typing import Any, NamedTuple

import numpy as np

from voxgauge.training.labels.anchors import Steps, impairment_of

# The network's outputs are in this order. Bandwidth, the fifth cause, has a cost of its own.
CAUSES = ("noise", "interruptions", "distortion", "echo")


class Fault(NamedTuple):
    cause: str
    severity: float
    """Roughly -ln of the share of the score that it leaves. It only ranks one clip's faults."""
    annoyance: float = 1
    """How much a unit of loudness disturbance costs, when this fault makes it."""


# Fitted on TCD-VoIP and the P.835 test.
_NOISE, _CLIPPING, _MNRU, _LATE_ECHO = 0.68, 0.58, 1.2, 1.6
# Good codecs keep the sound and not the waveform. Set so that G.729 meets its anchor.
_CODING = 0.35


def _transmission(step: dict[str, Any]) -> Iterator[Fault]:
    known = impairment_of(step)
    if known is None:
        severity = 7 / step["kbps"] ** 1.2
        yield Fault("distortion", severity, min(max(1.6 * severity, _CODING), 2))
    else:
        yield Fault("distortion", known / 60, _CODING)
    yield Fault("distortion", max(0, step["level_dbov"] + 14) / 25)
    yield Fault("distortion", 12 * step["bit_error_rate"] ** 0.5)
    yield Fault("interruptions", 3.5 * step["loss"] ** 0.7, 0.8)


def _faults(step: dict[str, Any], earlier: Sequence[Fault]) -> Iterator[Fault]:
    match step:
        case {"step": "noise", "snr_db": snr_db, "kind": kind}:
            annoyance = 1 if kind in ("talker", "babble") else _NOISE
            yield Fault("noise", 1.2 * 10 ** ((10 - snr_db) / 24), annoyance)
        case {"step": "suppressor" | "denoiser"}:
            noise = sum(fault.severity for fault in earlier if fault.cause == "noise")
            yield Fault("distortion", 0.7 * noise, 0.8)
        case {"step": "room", "tail_db": tail_db}:
            yield Fault("echo", 0.9 * 10 ** (tail_db / 25))
        case {"step": "echo", "delay_ms": delay_ms, "gain": gain, "feedback": feedback}:
            lateness = min(1, delay_ms / 150)
            severity = gain**0.7 * (0.7 + 2.2 * lateness) * (1 + feedback)
            yield Fault("echo", severity, _LATE_ECHO**lateness * (1 + feedback))
        case {"step": "overload", "headroom_db": headroom_db}:
            yield Fault("distortion", (max(0, 14 - headroom_db) / 26) ** 1.4, _CLIPPING)
        case {"step": "mnru", "q_db": q_db}:
            yield Fault("distortion", 1.1 * 10 ** ((18 - q_db) / 25), _MNRU)
        case {"step": "chop", "frames": frames, "per_s": per_s}:
            yield Fault("interruptions", per_s**0.7 * (0.2 + 0.08 * frames**0.7))
        case {"step": "gate", "threshold_db": threshold_db, "attack_frames": attack}:
            yield Fault("interruptions", (32 + threshold_db) / 40 + 0.06 * attack)
        case {"step": "pumping", "depth_db": depth_db}:
            yield Fault("distortion", depth_db / 45)
        case {"step": "vocoder" | "pulsevocoder"}:
            yield Fault("distortion", 0.7, 0.9)
        case {"step": "transmission"}:
            yield from _transmission(step)


def faults_of(steps: Steps) -> tuple[Fault, ...]:
    faults: list[Fault] = []
    for step in steps:
        faults += list(_faults(step, faults))
    return tuple(fault for fault in faults if fault.severity > 0)


def annoyance_of(faults: Sequence[Fault]) -> float:
    if not faults:
        return 1
    return float(np.average([f.annoyance for f in faults], weights=[f.severity**2 for f in faults]))


def cause_shares(faults: Sequence[Fault]) -> list[float]:
    """For each of CAUSES. NaN if nothing is wrong."""
    sums = [sum(fault.severity for fault in faults if fault.cause == cause) for cause in CAUSES]
    return [part / sum(sums) if faults else np.nan for part in sums]
