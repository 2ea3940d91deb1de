"""Turns a corpus's clips into training examples: audio in memory, and targets for any crop."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
from numpy.typing import NDArray

from voxgauge import _core
from voxgauge.training.anchors import Anchor
from voxgauge.training.corpus import Clip
from voxgauge.training.labels import mix_labels, share_left
from voxgauge.training.opinions import Opinions
from voxgauge.training.recording import Recording
from voxgauge.training.simulator.call import FRAMES_PER_S, MARKS, NARROW_HZ, Signal
from voxgauge.training.workers import map_in_order

COMPARISON_HOP_S = 0.016
# A crop is rated if it has this much speech. With less, but some, it is neither speech nor not.
LEAST_SPEECH_FRAMES = 35
# What the network is taught besides the labels, to show it where to look.
FRAME_TARGETS = (*MARKS, "symmetric", "asymmetric")
SIDE_TARGETS = ("distill_mos", "dnsmos", "share_left", "impairment", "loss")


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

    def share_left(self, crop: slice) -> float:
        """The pooled values, scaled by how much more disturbed the crop is than the whole."""
        cubes = self.frames**3 + 1e-9
        return share_left(*self.pooled * np.cbrt(cubes[crop].mean(0) / cubes.mean(0)))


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
    voices_behind: bool
    """Whether speech can be heard even in the talker's pauses."""
    clean: bool
    opinions: Opinions | None = None

    def frame_targets(self, crop: slice) -> NDArray[np.float32]:
        disturbance = np.log1p(self.wide.frames[crop] / (2, 8)) * (self.opinions is not None)
        return np.concatenate([self.marks[crop], disturbance], axis=1, dtype=np.float32)

    def clip_targets(self, crop: slice) -> NDArray[np.float32]:
        """The two labels, whether there is speech, then SIDE_TARGETS. NaN where unknown."""
        targets = np.full(3 + len(SIDE_TARGETS), np.nan, np.float32)
        speech, erased = (self.marks[crop, MARKS.index(m)].sum() for m in ("speech", "erased"))
        if self.opinions and speech >= LEAST_SPEECH_FRAMES:
            loss = erased / speech
            shares = self.wide.share_left(crop), self.narrow.share_left(crop)
            targets[:2] = mix_labels(self.opinions, shares, self.anchor, loss)
            targets[2] = 1
            side = (*self.opinions, 3 * shares[0], self.anchor.impairment / 20, 4 * loss**0.5)
            targets[3:] = np.subtract(side, (3, 3, 1.5, 0, 0))
        elif speech == 0 and not self.voices_behind:
            targets[2] = 0
        return targets

    def recording(self, crop: slice) -> Recording | None:
        """A crop with its narrowband label, if it has one. The label takes the comparison over the
        whole band, as its constants were fitted: the telephone-band methods agree better so."""
        mos = float(replace(self, narrow=self.wide).clip_targets(crop)[1])
        size = self.rate_hz // FRAMES_PER_S
        pcm = self.pcm[crop.start * size : crop.stop * size]
        muted = self.marks[crop, MARKS.index("muted")]
        return None if np.isnan(mos) else Recording(pcm, self.rate_hz, mos, muted, self.clean)


def recordings_of(examples: Sequence[Example], seed: int) -> list[Recording]:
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
        clean=clip.entry["family"] == "clean",
        wide=wide,
        narrow=narrow,
        voices_behind=any(
            s["step"] == "echo" or s.get("kind") in ("talker", "babble") for s in steps
        ),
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
