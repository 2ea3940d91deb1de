"""What breaks in the speech cost. They are counted from the simulator's marks, so that a crop is
charged for those that it holds, and a break in a pause costs nothing."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

from voxgauge.training.labels.anchors import Steps
from voxgauge.training.labels.faults import MEASURED, Fault
from voxgauge.training.simulator.chain import FRAMES_PER_S, Mask, Signal

# A break's dose is 1 if it is a packet of silence in speech of the usual loudness. It grows more
# slowly than the break's length. A dose a second has this severity, which also grows slowly.
_PACKET_FRAMES, _LENGTH_EXPONENT = 2, 0.7
_SEVERITY, _DOSE_EXPONENT = 0.3, 0.9
_SKIP_DOSE = 0.65  # A skip leaves no hole.
_GATE_DOSE = 0.6  # A voice detector takes the ends of words, where a hole is less plain.
_LOUDNESS_EXPONENT = 0.2
# The labellers rate chopped speech higher when faint noise fills its holes, and listeners do not.
_TRUST = MEASURED + 0.1


def _run_lengths(marks: Mask) -> NDArray[Any]:
    """For each frame, the length of the run of marks that it is in, or 1 if it is in none."""
    runs = np.cumsum(np.diff(marks, prepend=False))
    return np.where(marks, np.bincount(runs)[runs], 1)


@dataclass(frozen=True, slots=True)
class Interruptions:
    frames: NDArray[np.int16]
    """The frames of speech that are broken or erased."""
    amounts: NDArray[np.float16]
    """For each: its dose of breaks; its weight, if erased; and that times its burst ratio."""

    @classmethod
    def of(cls, marks: Mapping[str, NDArray[Any]], powers: Signal, steps: Steps) -> "Interruptions":
        """`powers` are the frames' powers in the clean speech."""
        speech = marks["speech"]
        loudness = np.minimum(powers / (powers[speech].mean() + 1e-12), 1) ** _LOUDNESS_EXPONENT
        weights = speech * loudness / (loudness[speech].mean() + 1e-12)

        def dose(name: str) -> NDArray[Any]:
            lengths = _run_lengths(marks[name] & speech)
            return np.asarray(
                marks[name] * (lengths / _PACKET_FRAMES) ** _LENGTH_EXPONENT / lengths
            )

        is_gated = not any(step.get("mode") == "zeroed" for step in steps)
        skipped = np.maximum(np.diff(marks["origin"], prepend=marks["origin"][0]) - 1, 1)
        doses = (
            dose("muted") * (_GATE_DOSE if is_gated else 1)
            + dose("repeated")
            + marks["skipped"] * _SKIP_DOSE * (skipped / _PACKET_FRAMES) ** _LENGTH_EXPONENT
        )
        burst_ratios = np.sqrt(_run_lengths(marks["erased"]) / _PACKET_FRAMES)
        amounts = np.stack([doses, marks["erased"], marks["erased"] * burst_ratios], axis=1)
        amounts *= weights[:, None]
        frames = np.flatnonzero(amounts.any(axis=1))
        return cls(frames.astype(np.int16), amounts[frames].astype(np.float16))

    def within(self, crop: slice, speech_frames: int) -> tuple[Fault, float, float]:
        """A crop's breaks as one fault, the share of its speech erased, and that's burst ratio."""
        first, last = self.frames.searchsorted((crop.start, crop.stop))
        dose, erased, bursts = self.amounts[first:last].sum(axis=0, dtype=np.float32).tolist()
        severity = _SEVERITY * (dose * FRAMES_PER_S / speech_frames) ** _DOSE_EXPONENT
        fault = Fault("interruptions", severity, _TRUST, 0.8)
        return fault, min(1, erased / speech_frames), bursts / erased if erased else 1
