"""Chooses where a batch runs: here, in worker processes, or on a cluster."""

import itertools
from collections.abc import Callable, Generator, Iterable, Sequence
from contextlib import closing
from numbers import Integral
from typing import Any, TypeVar

from voxgauge.batch.cores import all_cores
from voxgauge.batch.job import Job
from voxgauge.batch.outcome import Outcome
from voxgauge.batch.tasks import Executor, Work, in_order
from voxgauge.errors import UsageError, extra
from voxgauge.tables.writing import is_descriptor

T = TypeVar("T")


class _Shaped:
    def __init__(self, job: Job, shape: Callable[[Outcome], Any]) -> None:
        self._job, self._shape = job, shape

    def __call__(self, file: str) -> Any:
        try:
            return self._shape(self._job(file))
        except Exception as error:  # One file must never end a batch, nor every resume of it.
            return self._shape(self._job.fail(file, f"unexpected {type(error).__name__}: {error}"))

    def failed(self, file: str) -> Any:
        return self._shape(self._job.fail(file, "each worker that tried to read it died"))


class Workers:
    """Where a batch runs: on `jobs` cores here, all by default, or on a Dask cluster."""

    def __init__(self, jobs: int | None = None, scheduler: str | None = None) -> None:
        if jobs is not None and not (isinstance(jobs, Integral) and jobs >= 1):
            raise UsageError(f"jobs is {jobs!r}; give 1 or more, or None for all cores")
        self._jobs, self._scheduler = jobs or all_cores(), scheduler

    def _executor(self, work: Work, first_files: Sequence[str]) -> Executor | None:
        if self._scheduler is not None:
            with extra("cluster", "a cluster"):
                from voxgauge.batch.cluster import Cluster
            return Cluster(work, self._scheduler)
        if len(first_files) < 2:
            return None
        from voxgauge.batch.processes import Processes

        return Processes(work, self._jobs)

    def run(
        self, job: Job, files: Iterable[str], shape: Callable[[Outcome], T]
    ) -> Generator[T, None, None]:
        """`shape` of each file's outcome. It runs in the worker, so only its result is sent."""
        work, files = _Shaped(job, shape), iter(files)
        first_files = list(itertools.islice(files, 2 if self._jobs > 1 else 1))
        files = itertools.chain(first_files, files)
        if executor := self._executor(work, first_files):
            with closing(executor):
                yield from in_order(executor, work, files, work.failed, is_descriptor)
        else:
            yield from map(work, files)
