"""Turns a corpus's clips into training examples: audio in memory, and targets for any crop."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
from numpy.typing import NDArray

from voxgauge import _core
from voxgauge.training.labels.anchors import Anchor
from voxgauge.training.labels.faults import CAUSES, Fault, annoyance_of, cause_shares, faults_of
from voxgauge.training.labels.mixing import band_cost, disturbance_of, mix_labels
from voxgauge.training.labels.opinions import Opinions
from voxgauge.training.rated_window import RatedWindow
from voxgauge.training.simulator.chain import FRAMES_PER_S, MARKS, NARROW_HZ, Signal
from voxgauge.training.simulator.corpus import Clip
from voxgauge.training.workers import map_in_order

COMPARISON_HOP_S = 0.016
LEAST_SPEECH_FRAMES = 35  # A crop with less is not rated.
# What the network is taught besides the labels, to show it where to look.
FRAME_TARGETS = (*MARKS, "symmetric", "asymmetric")
SIDE_TARGETS = ("band_cost", "distill_mos", "dnsmos", "disturbance", "impairment", "loss")
_BREAKS = [MARKS.index(name) for name in ("erased", "muted", "repeated", "skipped")]


@dataclass(frozen=True)
class Disturbances:
    """The loudness comparison of a clip: symmetric, then asymmetric."""

    pooled: NDArray[Any]
    frames: NDArray[Any]
    """Shape (frames, 2), every 10 ms."""

    @classmethod
    def between(
        cls, reference: Signal, signal: Signal, rate_hz: int, origins: NDArray[Any]
    ) -> "Disturbances":
        hops = len(signal) // round(COMPARISON_HOP_S * rate_hz)
        centres = (np.arange(hops) + 0.5) * COMPARISON_HOP_S * FRAMES_PER_S
        frames = np.arange(len(origins))
        lags = (origins - frames)[centres.astype(int)] * (rate_hz // FRAMES_PER_S)
        result = _core.compare_loudness(reference, signal, rate_hz, lags.astype(np.int32))
        kinds = result.symmetric, result.asymmetric
        per_frame = [np.interp(frames + 0.5, centres, kind.frames) for kind in kinds]
        return cls(np.array([k.pooled for k in kinds]), np.stack(per_frame, 1, dtype=np.float32))

    def of(self, crop: slice) -> float:
        """The pooled values, scaled by how much more disturbed the crop is than the whole."""
        cubes = self.frames**3 + 1e-9
        return disturbance_of(*self.pooled * np.cbrt(cubes[crop].mean(0) / cubes.mean(0)))


@dataclass(frozen=True)
class Example:
    pcm: NDArray[np.int16]
    rate_hz: int
    held_out: bool
    marks: NDArray[np.bool_]
    """Shape (frames, MARKS). Faults are marked only where they hit speech."""
    anchor: Anchor
    wide: Disturbances
    narrow: Disturbances
    faults: tuple[Fault, ...]
    opinions: Opinions | None = None

    def frame_targets(self, crop: slice) -> NDArray[np.float32]:
        disturbance = np.log1p(self.wide.frames[crop] / (2, 8))
        return np.concatenate([self.marks[crop], disturbance], axis=1, dtype=np.float32)

    def _loss(self, crop: slice) -> float:
        speech, erased = (self.marks[crop, MARKS.index(m)].sum() for m in ("speech", "erased"))
        return float(erased / speech)

    def _faults(self, crop: slice) -> list[Fault]:
        broken = self.marks[crop][:, _BREAKS].any()
        return [fault for fault in self.faults if broken or fault.cause != "interruptions"]

    def labels(self, crop: slice, narrow: Disturbances) -> tuple[float, float] | None:
        if not self.opinions or self.marks[crop, MARKS.index("speech")].sum() < LEAST_SPEECH_FRAMES:
            return None
        annoyance = annoyance_of(self._faults(crop))
        disturbances = annoyance * self.wide.of(crop), annoyance * narrow.of(crop)
        return mix_labels(self.opinions, disturbances, self.anchor, self._loss(crop))

    def clip_targets(self, crop: slice) -> NDArray[np.float32]:
        """The two labels, SIDE_TARGETS, then the share of each of CAUSES. NaN where unknown."""
        if not (self.opinions and (labels := self.labels(crop, self.narrow))):
            return np.full(2 + len(SIDE_TARGETS) + len(CAUSES), np.nan, np.float32)
        side = (
            band_cost(self.anchor),
            *np.subtract(self.opinions, 3),
            1.5 - self.wide.of(crop) ** 0.5,
            self.anchor.impairment / 20,
            4 * self._loss(crop) ** 0.5,
        )
        return np.array([*labels, *side, *cause_shares(self._faults(crop))], np.float32)

    def recording(self, crop: slice) -> RatedWindow | None:
        """A crop with its narrowband label, if it has one. The label takes the comparison over the
        whole band, as its constants were fitted: the telephone-band methods agree better so."""
        if not (labels := self.labels(crop, self.wide)):
            return None
        size = self.rate_hz // FRAMES_PER_S
        pcm = self.pcm[crop.start * size : crop.stop * size]
        muted = self.marks[crop, MARKS.index("muted")]
        return RatedWindow(pcm, self.rate_hz, labels[1], muted, clean=not self.faults)


def recordings_of(examples: Sequence[Example], seed: int) -> list[RatedWindow]:
    """One crop of each example. Their lengths vary, so that no method comes to rely on one."""
    rng = np.random.default_rng(seed)
    recordings = []
    for example in examples:
        frames = min(int(rng.integers(300, 1200)), len(example.marks))
        start = int(rng.integers(len(example.marks) - frames + 1))
        recordings.append(example.recording(slice(start, start + frames)))
    return [recording for recording in recordings if recording]


def _prepare(clip: Clip) -> Example:
    signal, reference, frames = clip.signal(), clip.reference(), clip.frames()
    wide = narrow = Disturbances.between(reference, signal, clip.rate_hz, frames["origin"])
    if clip.rate_hz != NARROW_HZ:
        low_reference, low = (
            _core.resample(x, clip.rate_hz, NARROW_HZ) for x in (reference, signal)
        )
        narrow = Disturbances.between(low_reference, low, NARROW_HZ, frames["origin"])
    steps = clip.entry["steps"]
    return Example(
        pcm=np.rint(signal * 32768).astype(np.int16),
        rate_hz=clip.rate_hz,
        held_out=clip.entry["split"] == "validation",
        marks=np.stack([frames[name] & frames["speech"] for name in MARKS], axis=1),
        anchor=Anchor.of(steps),
        wide=wide,
        narrow=narrow,
        faults=faults_of(steps),
    )


def _without_pause_bias(examples: list[Example]) -> list[Example]:
    """The labellers mark a clip down for being mostly pause. The layout of a clip is independent
    of its damage, so a regression on the share of pause finds that bias, and it is removed."""
    rated = {i: example.opinions for i, example in enumerate(examples) if example.opinions}
    if len(rated) < 200:  # Too few for the regression to do more good than harm.
        return examples
    speech = np.array([examples[i].marks[:, MARKS.index("speech")].mean() for i in rated])
    shortfall, votes = np.maximum(0.55 - speech, 0), np.array(list(rated.values()))
    slopes = np.linalg.lstsq(np.c_[shortfall, np.ones(len(rated))], votes)[0][0]
    corrected = dict(zip(rated, (votes - np.outer(shortfall, slopes)).tolist(), strict=True))
    return [
        replace(example, opinions=Opinions(*corrected[i])) if i in corrected else example
        for i, example in enumerate(examples)
    ]


def prepare_examples(
    clips: Sequence[Clip], opinions: dict[str, Opinions], jobs: int
) -> list[Example]:
    prepared = zip(clips, map_in_order(_prepare, clips, jobs, "comparing"), strict=True)
    return _without_pause_bias([replace(e, opinions=opinions.get(c.key)) for c, e in prepared])
