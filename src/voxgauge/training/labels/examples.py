"""Turns a corpus's clips into training examples: the targets for any crop of each."""

import math
from collections.abc import Collection, Sequence
from dataclasses import dataclass
from functools import partial
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from voxgauge.errors import UsageError
from voxgauge.training.labels.evidence import Evidence
from voxgauge.training.labels.faults import CAUSES
from voxgauge.training.labels.labelling import label_clips
from voxgauge.training.labels.mixing import CLEAN_MOS, RATINGS, SCALES, VOTES, mix_labels
from voxgauge.training.labels.opinions import Opinions
from voxgauge.training.rated_window import RatedWindow
from voxgauge.training.simulator.chain import MARKS, NARROW_HZ
from voxgauge.training.simulator.corpus import Clip, read_corpus

__all__ = [
    "CAUSES",
    "FRAME_TARGETS",
    "RATINGS",
    "SIDE_TARGETS",
    "SPAN_TARGETS",
    "Example",
    "labelled_examples",
    "recordings_of",
]

# What the network is taught besides the ratings, to show it where to look. A band cost is the MOS
# that the band would take from speech that is otherwise clean.
FRAME_TARGETS = (*MARKS, "symmetric", "asymmetric")
SIDE_TARGETS = (
    *(f"band_cost_{scale}" for scale in SCALES),
    *VOTES,
    "disturbance",
    "coding",
    "loss",
)
SPAN_TARGETS = (*RATINGS, *SIDE_TARGETS, *CAUSES)

_DISTURBANCE_UNITS = np.array([2, 8], np.float32)
_SLIGHT_SEVERITY = 0.1


@dataclass(frozen=True, slots=True)
class Example:
    """A clip and what is known of it. It holds no audio, so a corpus need not fit in memory.
    A crop is a slice of its 10 ms frames."""

    clip: Clip
    evidence: Evidence
    opinions: Opinions

    @property
    def held_out(self) -> bool:
        return bool(self.clip.entry["split"] == "validation")

    @property
    def frames(self) -> int:
        return len(self.evidence.disturbances)

    def frame_targets(self, crop: slice) -> NDArray[np.float32]:
        """Shape (frames, FRAME_TARGETS)."""
        disturbances = np.log1p(self.evidence.disturbances[crop] / _DISTURBANCE_UNITS)
        return np.concatenate([self.evidence.marks(crop), disturbances], axis=1, dtype=np.float32)

    def span_targets(self, crop: slice) -> NDArray[np.float32]:
        """SPAN_TARGETS, with each cause as a share. NaN where unknown."""
        damage, band_shares = self.evidence.damage(crop), self.evidence.band_shares
        if not damage:
            return np.full(len(SPAN_TARGETS), np.nan, np.float32)
        labels = mix_labels(self.opinions, damage, band_shares)
        # The labellers heard the whole clip, which says little of a crop if a fault comes and goes.
        is_uneven = self.evidence.coded_spans or any(f.spans for f in self.evidence.faults)
        side = (
            *(
                (CLEAN_MOS[s] - 1) * (1 - share)
                for s, share in zip(SCALES, band_shares, strict=True)
            ),
            *(math.nan if is_uneven else self.opinions[n] - v.clean + 1 for n, v in VOTES.items()),
            1.5 - math.sqrt(damage.disturbance),
            2 * math.sqrt(damage.coding.severity),
            2 * math.sqrt(damage.loss.severity),
        )
        return np.array([*labels.ratings, *side, *labels.cause_shares()], np.float32)

    def recording(self, crop: slice) -> RatedWindow | None:
        """A crop with its narrowband label, for the methods that hear only the telephone band.
        None if it has too little speech, or a fault that they cannot hear."""
        damage = self.evidence.damage(crop)
        if not damage or any(fault.above_hz > 0.45 * NARROW_HZ for fault in damage.faults):
            return None
        labels = mix_labels(self.opinions, damage, self.evidence.band_shares)
        return RatedWindow(
            partial(self.clip.crop, crop),
            self.clip.rate_hz,
            labels.ratings[RATINGS.index("narrowband")],
            self.evidence.marks(crop)[:, MARKS.index("muted")],
            clean=max(labels.severities) < _SLIGHT_SEVERITY,
        )


def recordings_of(examples: Sequence[Example], seed: int) -> list[RatedWindow]:
    """One crop of each example. Their lengths vary, so that no method comes to rely on one."""
    rng = np.random.default_rng(seed)
    recordings = []
    for example in examples:
        frames = min(int(rng.integers(300, 1200)), example.frames)
        start = int(rng.integers(example.frames - frames + 1))
        recordings.append(example.recording(slice(start, start + frames)))
    return [recording for recording in recordings if recording]


def labelled_examples(
    corpora: Sequence[Path],
    labels_path: Path,
    *,
    jobs: int,
    device: str = "cpu",
    clips: int | None = None,
    speech: Collection[str] = (),
) -> list[Example]:
    """The first `clips` clips with speech, or all. `speech` keeps those from the named folders.

    The labellers run on `device`, for the clips whose opinions `labels_path` does not yet hold.
    """
    chosen = [
        clip
        for corpus in corpora
        for clip in read_corpus(corpus)
        if clip.has_speech and (not speech or clip.entry["speaker"].split("/")[0] in speech)
    ][:clips]
    if not any(clip.entry["split"] == "train" for clip in chosen):
        raise UsageError("the corpus has no such speech outside the held-out speakers")
    return [Example(*found) for found in label_clips(chosen, labels_path, jobs, device)]
