"""Scores many files or arrays from Python."""

import os
from collections.abc import Generator, Iterable, Iterator
from typing import TYPE_CHECKING, Any

from numpy.typing import ArrayLike

from voxgauge.audio.samples import check_rate
from voxgauge.batch.arrays import is_path, score_arrays
from voxgauge.batch.inputs import distinct, expand
from voxgauge.batch.job import Job
from voxgauge.batch.outcome import Outcome
from voxgauge.batch.pairs import Input, Pairing
from voxgauge.batch.workers import Workers, check_jobs
from voxgauge.engine.options import Options
from voxgauge.errors import UsageError
from voxgauge.model import Method, ModelSource
from voxgauge.models.devices import Device
from voxgauge.result import Scale
from voxgauge.tables.rows import detail_rows_of, rows_of

if TYPE_CHECKING:
    from voxgauge.capture.options import PayloadTypes

Path = str | os.PathLike[str]


class Results(Iterator[Outcome]):
    """A batch's results, made as they are taken. It can be gone through once."""

    def __init__(self, outcomes: Generator[Outcome, None, None]) -> None:
        self._outcomes = outcomes

    def __next__(self) -> Outcome:
        return next(self._outcomes)

    def rows(self, *, detail: bool = False) -> Iterator[dict[str, Any]]:
        """The rows of `voxgauge score`, one for each recording and channel, for `pandas.DataFrame`.

        With `detail`, windows, events and findings have rows too.
        """
        shape = detail_rows_of if detail else rows_of
        return (vars(row) for outcome in self for row in shape(outcome))

    def close(self) -> None:
        """Stops the workers early. Dropping the last reference does too."""
        self._outcomes.close()


def _unchanged(outcome: Outcome) -> Outcome:
    return outcome


def _checked_path(item: Any) -> Any:
    if not is_path(item):
        raise UsageError(
            f"an item is of type {type(item).__name__}; give paths, or arrays with their "
            "sample rate, as in score_many(clips, rate=16000)"
        )
    return item


def score_many(
    paths: Path | Iterable[Path] | Iterable[ArrayLike] | ArrayLike,
    *,
    rate: int | None = None,
    lengths: ArrayLike | None = None,
    pair: tuple[str, str] | None = None,
    jobs: int | None = None,
    scheduler: str | None = None,
    method: Method | None = None,
    scale: Scale | None = None,
    model: ModelSource = None,
    raw: str | None = None,
    channels: int | None = None,
    srmr: bool = False,
    device: Device | None = None,
    jitter_buffer: str | None = None,
    payload_types: "PayloadTypes | None" = None,
    identities: bool = False,
) -> Results:
    """Scores files or arrays lazily, and gives their results in the order of the input.

    Args:
        paths: Files, folders and patterns, or one of them. With `rate`, arrays or tensors instead:
            a list of them, or a batch of shape (batch, samples) or (batch, channels, samples).
            An iterator is read only a little ahead.
        rate: The sample rate in hertz of the arrays, or of raw audio.
        lengths: How many samples of each array are its own, and not padding.
        pair: The ends of the names of a call's two legs, such as ("-in", "-out").
        jobs: How many cores to use. The default is all.
        scheduler: The address of a Dask scheduler, whose workers then score the files.

    The other arguments are those of `score`.

    Returns:
        For each array, audio file, pair of legs, or call in a capture, a `FileResult`, which is a
        `Result` with `file`; or, if it could not be read, a `Failure`, with `file`, the status
        "error" and a `message`.
    """
    has_arrays = raw is None and (rate is not None or lengths is not None)
    options = Options.of(
        method=method,
        scale=scale,
        model=model,
        raw=raw,
        rate=None if has_arrays else rate,
        channels=channels,
        srmr=srmr,
        device=device,
        jitter_buffer=jitter_buffer,
        payload_types=payload_types,
        identities=identities,
    )
    if has_arrays:
        if pair is not None or scheduler is not None:
            raise UsageError("pair= and scheduler= are for files, but rate= is for arrays")
        return Results(score_arrays(paths, check_rate(rate), lengths, options, check_jobs(jobs)))
    if lengths is not None:
        raise UsageError("lengths= is for arrays, but raw= is for files")
    given: Any = [paths] if is_path(paths) else paths
    files = expand(map(_checked_path, given))
    pairing = None if pair is None else Pairing.of(pair)
    inputs: Iterable[Input] = pairing.join(distinct(files)) if pairing else files
    return Results(Workers(jobs, scheduler).run(Job(options, pairing), inputs, _unchanged))
