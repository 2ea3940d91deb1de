"""All that a clip's recipe, marks and clean reference say about it, small enough to keep."""

import math
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray
from scipy import ndimage

from voxgauge import _core
from voxgauge.training.labels.anchors import Anchor, Steps, share_left
from voxgauge.training.labels.background import Background, frame_powers
from voxgauge.training.labels.band import Band
from voxgauge.training.labels.faults import (
    ESTIMATED,
    MEASURED,
    Fault,
    Findings,
    Spans,
    faults_of,
    spans_of,
    within,
)
from voxgauge.training.labels.interruptions import Interruptions
from voxgauge.training.simulator.chain import FRAMES_PER_S, MARKS, NARROW_HZ, WIDE_HZ, Mask, Signal

Marks = Mapping[str, NDArray[Any]]

LEAST_SPEECH_FRAMES = 35  # A crop with less is not rated.
_ATTENTION_FRAMES = 30  # Listeners judge the speech, and this much of the pause on each side.
_COMPARISON_HOP_S = 0.016
_NEAR_FULL_SCALE, _LEAST_GAIN = 0.98, 0.03
# Fitted: the weights of the symmetric and the asymmetric loudness disturbance.
_DISTURBANCE_WEIGHTS = (0.2, 0.02)
# Good codecs keep the sound and not the waveform, so the comparison overrates their damage.
_CODING_ANNOYANCE = 0.35


def attended_frames(speech: Mask) -> Mask:
    return np.asarray(ndimage.maximum_filter1d(speech, 2 * _ATTENTION_FRAMES + 1))


def aligned(reference: Signal, rate_hz: int, marks: Marks) -> Signal:
    """The reference, with the frames that the signal skipped or stretched treated likewise."""
    frames = reference.reshape(-1, rate_hz // FRAMES_PER_S)
    return frames.take(marks["origin"], axis=0, mode="clip").ravel()


def _at_level_of(reference: Signal, signal: Signal) -> Signal:
    """A corpus stores both at one level, unless loud noise made it turn the signal down to fit."""
    if max(signal.max(), -signal.min()) < _NEAR_FULL_SCALE:
        return signal
    gain = abs(float(signal @ reference)) / float(reference @ reference)
    return np.asarray(signal / min(max(gain, _LEAST_GAIN), 1), np.float32)


def _compare(
    signal: Signal, reference: Signal, rate_hz: int, origins: NDArray[Any]
) -> tuple[NDArray[Any], NDArray[Any]]:
    """The symmetric and asymmetric loudness disturbance: pooled, and in each frame."""
    hops = len(signal) // round(_COMPARISON_HOP_S * rate_hz)
    centres = (np.arange(hops) + 0.5) * _COMPARISON_HOP_S * FRAMES_PER_S
    frames = np.arange(len(origins))
    lags = (origins - frames)[centres.astype(int)] * (rate_hz // FRAMES_PER_S)
    result = _core.compare_loudness(reference, signal, rate_hz, lags.astype(np.int32))
    kinds = result.symmetric, result.asymmetric
    per_frame = [np.interp(frames + 0.5, centres, kind.frames) for kind in kinds]
    return np.array([kind.pooled for kind in kinds]), np.stack(per_frame, axis=1)


def _transmissions(steps: Steps, rate_hz: int) -> Iterator[tuple[dict[str, Any], int]]:
    """Each transmission step, with the sample rate at that point of a chain that ends at `rate_hz`.
    A chain that changes its rate starts from wideband speech."""
    if any(step["step"] in ("telephone", "resample") for step in steps):
        rate_hz = WIDE_HZ
    for step in steps:
        match step:
            case {"step": "telephone"}:
                rate_hz = NARROW_HZ
            case {"step": "resample"}:
                rate_hz = step["rate_hz"]
            case {"step": "transmission"}:
                yield step, rate_hz


class Damage(NamedTuple):
    """What is wrong with one crop."""

    faults: list[Fault]
    """All but the two that follow."""
    coding: Fault
    loss: Fault
    disturbance: float
    """Of the loudness comparison."""
    usual_disturbance: float
    """The same, over the whole clip."""


@dataclass(frozen=True, slots=True)
class Evidence:
    band: Band
    band_shares: tuple[float, float, float]
    anchor: Anchor
    coded_spans: Spans
    faults: tuple[Fault, ...]
    interruptions: Interruptions
    packed_marks: NDArray[np.uint8]
    """For each frame, a bit for each of MARKS and one for whether a listener attends to it."""
    disturbances: NDArray[np.float16]
    """Shape (frames, 2): symmetric and asymmetric."""
    disturbance_scales: tuple[float, float]
    """What turns the cubic mean of each into its part of the pooled disturbance."""
    usual_disturbance: float

    @classmethod
    def gather(
        cls, signal: Signal, reference: Signal, marks: Marks, entry: Mapping[str, Any]
    ) -> "Evidence":
        """`entry` is the clip's line of the manifest. The clip must have some speech."""
        rate_hz, steps = entry["rate_hz"], entry["steps"]
        measured = entry["measured"]
        band = Band.of(measured, steps, rate_hz)
        speech, in_step = marks["speech"], aligned(reference, rate_hz, marks)
        intact = ~(marks["muted"] | marks["erased"] | marks["suppressed"])
        background = Background(_at_level_of(in_step, signal), in_step, rate_hz, speech, intact)

        # A band that a codec dropped is charged as band, so the comparison must not look there.
        compared_hz = min(rate_hz, NARROW_HZ if band.is_narrow else WIDE_HZ)
        heard, clean = (_core.resample(x, rate_hz, compared_hz) for x in (signal, reference))
        pooled, frames = _compare(heard, clean, compared_hz, marks["origin"])
        attended = attended_frames(speech)
        scales = _DISTURBANCE_WEIGHTS * pooled / _cubic_mean(frames)
        columns = [marks[name] & speech for name in MARKS]
        transmissions = list(_transmissions(steps, rate_hz))
        return cls(
            band,
            band.shares(),
            Anchor.of(transmissions),
            spans_of(transmissions[0][0]) if len(transmissions) == 1 else (),
            faults_of(steps, Findings(band, background, measured["high_error_db"])),
            Interruptions.of(marks, frame_powers(in_step, rate_hz), steps),
            np.packbits(np.stack([*columns, attended], axis=1), axis=1),
            frames.astype(np.float16),
            (float(scales[0]), float(scales[1])),
            float(scales @ _cubic_mean(frames[attended])),
        )

    def marks(self, crop: slice) -> Mask:
        """Shape (frames, MARKS). Faults are marked only where they hit speech."""
        return self._bits(crop)[:, :-1]

    def _bits(self, crop: slice) -> Mask:
        return np.unpackbits(self.packed_marks[crop], axis=1, count=len(MARKS) + 1).view(np.bool_)

    def damage(self, crop: slice) -> Damage | None:
        """None if the crop has too little speech to be rated."""
        crop = slice(*crop.indices(len(self.packed_marks))[:2])
        bits = self._bits(crop)
        speech_frames, attended = int(bits[:, MARKS.index("speech")].sum()), bits[:, -1]
        if speech_frames < LEAST_SPEECH_FRAMES:
            return None
        breaks, loss, burst_ratio = self.interruptions.within(crop, speech_frames)
        coded = -math.log(share_left(self.anchor.impairment))
        lossy = -math.log(share_left(self.anchor.with_loss(loss, burst_ratio)))
        trust = ESTIMATED + (MEASURED - ESTIMATED) * self.anchor.published
        frames = self.disturbances[crop][attended].astype(np.float32)
        annoyance = min(max(1.6 * coded, _CODING_ANNOYANCE), 1)
        coding = Fault("distortion", coded, trust, annoyance, self.coded_spans)
        return Damage(
            [*(within(fault, crop, attended) for fault in self.faults), breaks],
            within(coding, crop, attended),
            Fault("interruptions", lossy - coded, MEASURED, 0.8),
            float(_cubic_mean(frames) @ self.disturbance_scales),
            self.usual_disturbance,
        )


def _cubic_mean(frames: NDArray[Any]) -> NDArray[Any]:
    return np.asarray(
        np.cbrt(np.einsum("ij,ij,ij->j", frames, frames, frames) / len(frames) + 1e-9)
    )
