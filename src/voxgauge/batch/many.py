"""Scores many files from Python."""

import os
from collections.abc import Generator, Iterable, Iterator
from typing import Any

from voxgauge.batch.inputs import expand
from voxgauge.batch.job import Job
from voxgauge.batch.outcome import Outcome
from voxgauge.batch.workers import Workers
from voxgauge.model import ModelSource
from voxgauge.models.devices import Device
from voxgauge.result import Scale
from voxgauge.scoring import Options
from voxgauge.tables.rows import rows_of


class Results(Iterator[Outcome]):
    """A batch's results, made as they are taken. It can be gone through once."""

    def __init__(self, outcomes: Generator[Outcome, None, None]) -> None:
        self._outcomes = outcomes

    def __next__(self) -> Outcome:
        return next(self._outcomes)

    def rows(self) -> Iterator[dict[str, Any]]:
        """The rows of `voxgauge score`, one for each file and channel, for `pandas.DataFrame`."""
        return (vars(row) for outcome in self for row in rows_of(outcome))

    def close(self) -> None:
        """Stops the workers early. Dropping the last reference does too."""
        self._outcomes.close()


def _unchanged(outcome: Outcome) -> Outcome:
    return outcome


def score_many(
    paths: Iterable[str | os.PathLike[str]] | str | os.PathLike[str],
    *,
    jobs: int | None = None,
    scheduler: str | None = None,
    method: str | None = None,
    scale: Scale | None = None,
    model: ModelSource = None,
    raw: str | None = None,
    rate: int | None = None,
    channels: int | None = None,
    srmr: bool = False,
    device: Device | None = None,
) -> Results:
    """Scores files lazily, and gives their results in the order of the input.

    Args:
        paths: Files, folders and patterns, or one of them. An iterator is read only a little ahead.
        jobs: How many cores to use. The default is all.
        scheduler: The address of a Dask scheduler, whose workers are then used instead.

    The other arguments are those of `score`.

    Returns:
        For each file a `FileResult`, which is a `Result` with `file`; or, if it could not be read,
        a `Failure`, with `file`, the status "error" and a `message`.
    """
    options = Options.of(
        method=method,
        scale=scale,
        model=model,
        raw=raw,
        rate=rate,
        channels=channels,
        srmr=srmr,
        device=device,
    )
    files = expand([paths] if isinstance(paths, str | bytes | os.PathLike) else paths)
    return Results(Workers(jobs, scheduler).run(Job(options), files, _unchanged))
