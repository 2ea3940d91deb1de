"""Chooses where a batch runs: here, in worker processes, or on a cluster."""

import itertools
from collections.abc import Callable, Generator, Iterable, Iterator
from contextlib import closing
from numbers import Integral
from typing import TYPE_CHECKING, Any, TypeVar

from voxgauge.batch.cores import all_cores
from voxgauge.batch.job import FoundCall, Job, Share, words_for
from voxgauge.batch.outcome import Failure, Outcome
from voxgauge.batch.pairs import Input, files_of
from voxgauge.errors import UsageError, extra
from voxgauge.tables.writing import is_descriptor

if TYPE_CHECKING:
    from voxgauge.batch.tasks import Executor, Work

T = TypeVar("T")


def check_jobs(jobs: int | None) -> int:
    if jobs is not None and not (isinstance(jobs, Integral) and jobs >= 1):
        raise UsageError(f"jobs is {jobs!r}; give 1 or more, or None for all cores")
    return jobs or all_cores()


def _is_only_open_here(share: Share) -> bool:
    return not isinstance(share, FoundCall | Failure) and any(map(is_descriptor, files_of(share)))


class _Shaped:
    def __init__(self, job: Job, shape: Callable[[Outcome], Any]) -> None:
        self._job, self._shape = job, shape

    def each(self, share: Share) -> Iterator[Any]:
        for outcome in self._job(share):
            try:
                shaped = self._shape(outcome)
            except Exception as error:  # A result that cannot be written must not end the batch.
                shaped = self._shape(Failure(outcome.file, words_for(error), outcome.fingerprint))
            yield shaped

    def __call__(self, share: Share) -> list[Any]:
        return list(self.each(share))

    def died(self, share: Share) -> list[Any]:
        return [self._shape(self._job.fail(share, "each worker that tried to read it died"))]


class Workers:
    """Where a batch runs: on `jobs` cores here, all by default, or on a Dask cluster."""

    def __init__(self, jobs: int | None = None, scheduler: str | None = None) -> None:
        self._jobs, self._scheduler = check_jobs(jobs), scheduler

    def _executor(self, work: "Work", has_several: bool) -> "Executor | None":
        if self._scheduler is not None:
            with extra("cluster", "a cluster"):
                from voxgauge.batch.cluster import Cluster
            return Cluster(work, self._scheduler)
        if not has_several:
            return None
        from voxgauge.batch.processes import Processes

        return Processes(work, self._jobs)

    def run(
        self, job: Job, inputs: Iterable[Input], shape: Callable[[Outcome], T]
    ) -> Generator[T, None, None]:
        """`shape` of each outcome. It runs in the worker, so only its result is sent."""
        work, flatten = _Shaped(job, shape), itertools.chain.from_iterable
        shares: Iterator[Share] = flatten(map(job.shares, inputs))
        first = list(itertools.islice(shares, 2 if self._jobs > 1 else 1))
        shares = itertools.chain(first, shares)
        if executor := self._executor(work, len(first) > 1):
            from voxgauge.batch.tasks import in_order

            with closing(executor):
                yield from flatten(in_order(executor, work, shares, work.died, _is_only_open_here))
        else:
            yield from flatten(map(work.each, shares))
