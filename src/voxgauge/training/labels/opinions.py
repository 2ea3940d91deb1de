"""Collects the labellers' opinions of a corpus. They are slow to get, so they are kept in a CSV
file that grows as they arrive."""

import csv
from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple

from voxgauge import _core
from voxgauge.errors import TableError
from voxgauge.training.labels import labellers
from voxgauge.training.simulator.chain import WIDE_HZ
from voxgauge.training.simulator.corpus import Clip, drop_unfinished_line, whole_lines
from voxgauge.training.workers import map_in_order


class Opinions(NamedTuple):
    distill_mos: float
    dnsmos: float


HEADER = ["clip", *Opinions._fields]


def _ask(clip: Clip) -> list[str]:
    signal = _core.resample(clip.signal(), clip.rate_hz, WIDE_HZ)
    return [clip.key, f"{labellers.distill_mos(signal):.2f}", f"{labellers.dnsmos(signal):.2f}"]


def _read(path: Path) -> dict[str, Opinions]:
    if not path.exists() or path.stat().st_size == 0:
        return {}
    try:
        rows = csv.reader(whole_lines(path))
        if next(rows, None) != HEADER:
            raise ValueError(f"its header is not {','.join(HEADER)}")
        return {key: Opinions(float(first), float(second)) for key, first, second in rows}
    except ValueError as error:
        raise TableError(
            f"{path} is not a label file that `voxgauge train` wrote: {error}"
        ) from error


def collect_opinions(clips: Sequence[Clip], path: Path, jobs: int) -> dict[str, Opinions]:
    """Opinions by clip key. Clips with speech that `path` lacks are labelled and added to it."""
    known = _read(path)
    wanted = [clip for clip in clips if clip.has_speech and clip.key not in known]
    if not wanted:
        return known
    drop_unfinished_line(path)
    with path.open("a", encoding="utf-8", newline="", buffering=1) as log:
        writer = csv.writer(log, lineterminator="\n")
        if log.tell() == 0:
            writer.writerow(HEADER)
        writer.writerows(map_in_order(_ask, wanted, jobs, "labelling"))
    return _read(path)
