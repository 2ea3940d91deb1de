"""The labellers' opinions of a corpus. They are slow to get, so they are kept in a CSV file that
grows as they arrive."""

import csv
from collections.abc import Sequence
from pathlib import Path

import numpy as np
from torch import Tensor

from voxgauge import _core
from voxgauge.errors import TableError
from voxgauge.training.labels.evidence import attended_frames
from voxgauge.training.labels.labellers import LABELLERS
from voxgauge.training.simulator.chain import FRAMES_PER_S, WIDE_HZ, Mask, Signal
from voxgauge.training.simulator.corpus import drop_unfinished_line, whole_lines

Opinions = dict[str, float]
"""By labeller."""

NAMES = tuple(labeller.name for labeller in LABELLERS)
HEADER = ["clip", *NAMES]
HEARD_SAMPLES = 122880  # 7.68 s, the length that Distill-MOS was trained on.
_LEAST_ATTENDED_SHARE = 0.8


def as_heard(signal: Signal, rate_hz: int, speech: Mask) -> Signal:
    """What the labellers are given. They mark a clip down for being mostly pause, so such a clip
    has its long pauses cut out, and the rest is repeated."""
    frames = _core.resample(signal, rate_hz, WIDE_HZ).reshape(-1, WIDE_HZ // FRAMES_PER_S)
    attended = attended_frames(speech)
    if 0 < attended.mean() < _LEAST_ATTENDED_SHARE:
        frames = frames[attended]
    return np.resize(frames, HEARD_SAMPLES)


class OpinionFile:
    """Opinions by clip key."""

    def __init__(self, path: Path) -> None:
        self._path = path
        self._appending = False
        self.known: dict[str, Opinions] = {}
        if not path.exists() or path.stat().st_size == 0:
            return
        try:
            rows = csv.reader(whole_lines(path))
            if next(rows, None) != HEADER:
                raise ValueError(f"its header is not {','.join(HEADER)}")
            self._remember(list(rows))
        except ValueError as error:
            raise TableError(
                f"{path} is not a label file that this `voxgauge train` wrote: {error}"
            ) from error

    def _remember(self, rows: Sequence[Sequence[str]]) -> None:
        for key, *scores in rows:
            self.known[key] = dict(zip(NAMES, map(float, scores), strict=True))

    def ask(self, keys: Sequence[str], signals: Tensor) -> None:
        """Has each labeller rate a batch of clips, on the device that they are on."""
        scores = [labeller(signals) for labeller in LABELLERS]
        by_clip = zip(keys, *(column.tolist() for column in scores), strict=True)
        rows = [[key, *(f"{score:.2f}" for score in opinions)] for key, *opinions in by_clip]
        if not self._appending:
            drop_unfinished_line(self._path)
            self._appending = True
        with self._path.open("a", encoding="utf-8", newline="") as log:
            header = [HEADER] if log.tell() == 0 else []
            csv.writer(log, lineterminator="\n").writerows(header + rows)
        self._remember(rows)
