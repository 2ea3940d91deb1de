"""Scores clips that are already in memory: a list of arrays, or a padded batch."""

import itertools
import os
from collections.abc import Generator, Iterable, Iterator, Sequence, Sized
from contextlib import closing
from functools import partial
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from voxgauge.audio.samples import MAX_CHANNELS, check_samples
from voxgauge.batch.outcome import Failure, FileResult, Outcome
from voxgauge.batch.tasks import in_order
from voxgauge.engine.options import Options
from voxgauge.errors import AudioError, UsageError
from voxgauge.result import recording_fields
from voxgauge.scoring import score_array


class _Clip(NamedTuple):
    number: int
    samples: NDArray[Any]

    @property
    def nbytes(self) -> int:
        return self.samples.nbytes


def is_path(item: object) -> bool:
    return isinstance(item, str | bytes | os.PathLike)


def _check_lengths(lengths: Any, clips: object) -> list[int]:
    array = np.asarray(lengths.tolist() if hasattr(lengths, "tolist") else lengths)
    if array.ndim != 1 or (array.size and (array.dtype.kind not in "iu" or array.min() < 0)):
        raise UsageError(
            "lengths must be whole numbers of samples, one for each clip; "
            "if they are shares of the longest, multiply them by its length and round"
        )
    if isinstance(clips, Sized) and len(clips) != len(array):
        raise UsageError(f"there are {len(clips)} clips, but {len(array)} lengths")
    return [int(length) for length in array]


def _check_batch(batch: Any) -> NDArray[Any]:
    array = check_samples(batch)
    if array.ndim not in (2, 3) or (len(array) and max(array.shape[1:]) <= MAX_CHANNELS):
        raise UsageError(
            f"the batch has shape {array.shape}; pass (batch, samples) or (batch, channels, "
            "samples), or for one recording use score"
        )
    return array


def _unpadded(samples: NDArray[Any], length: int, number: int) -> NDArray[Any]:
    """Time runs along the longer axis."""
    if length > (most := max(samples.shape, default=0)):
        raise UsageError(f"length {number} is {length}, but that clip has only {most} samples")
    is_time_last = samples.ndim == 2 and samples.shape[1] > len(samples)
    return (samples.T if is_time_last else samples)[:length] if samples.ndim else samples


def _clips(items: Iterable[Any], lengths: list[int] | None, copy: bool) -> Iterator[Any]:
    """A `_Clip` for each item, or a `Failure`."""
    for number, item in enumerate(items):
        if is_path(item):
            raise UsageError(
                f"item {number} is a path, but rate= is for arrays; raw files also need raw="
            )
        if lengths is not None and number == len(lengths):
            raise UsageError(f"there are more clips than the {len(lengths)} lengths")
        try:
            samples = check_samples(item)
        except AudioError as error:
            yield Failure(str(number), str(error), "")
            continue
        if lengths is not None:
            samples = _unpadded(samples, lengths[number], number)
        yield _Clip(number, samples.copy() if copy else samples)


def _score(rate_hz: int, options: Options, clip: _Clip | Failure) -> Outcome:
    if isinstance(clip, Failure):
        return clip
    try:
        result = score_array(clip.samples, rate_hz, options)
    except AudioError as error:
        return Failure(str(clip.number), str(error), "")
    return FileResult(**recording_fields(result), file=str(clip.number), fingerprint="")


def _outcomes(
    clips: Iterable[Any], rate_hz: int, options: Options, jobs: int
) -> Generator[Outcome, None, None]:
    work = partial(_score, rate_hz, options)
    if jobs == 1:
        yield from map(work, clips)
        return
    from voxgauge.batch.threads import Threads

    with closing(Threads(work, jobs)) as threads:
        yield from in_order(threads, work, clips, died=work)


def score_arrays(
    items: Any, rate_hz: int, lengths: Any, options: Options, jobs: int
) -> Generator[Outcome, None, None]:
    """The arguments and the first clip are checked now, and the clips are scored lazily."""
    if is_path(items):
        items = [items]
    # An array of objects, such as a column of pandas, holds clips of their own lengths.
    elif hasattr(items, "dtype") and getattr(items.dtype, "kind", "f") not in "OUS":
        items = _check_batch(items)
    if lengths is not None:
        lengths = _check_lengths(lengths, items)
    # Threads read ahead, and a generator may fill one buffer again and again.
    copy = jobs > 1 and not isinstance(items, Sequence | np.ndarray)
    clips = _clips(items, lengths, copy)
    first = list(itertools.islice(clips, 1))
    return _outcomes(itertools.chain(first, clips), rate_hz, options, jobs)
