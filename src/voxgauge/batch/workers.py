"""Spreads files over workers, and gives back their results in order.

The same code drives local processes and a cluster, which differ only in how a task reaches them.
"""

import itertools
import os
import time
from collections import deque
from collections.abc import Callable, Generator, Iterable, Iterator, Sequence
from contextlib import closing
from numbers import Integral
from typing import Any, Protocol, TypeVar

from voxgauge.batch.job import Job
from voxgauge.batch.outcome import Outcome
from voxgauge.errors import UsageError, extra

# Enough that one long file does not leave the other workers idle while its result is awaited.
TASKS_PER_WORKER = 16
MAX_FILES_PER_TASK = 128

T = TypeVar("T")
Work = Callable[[str], Any]
Done = tuple[list[Any], float]  # A task's results, and the seconds that they took.


class WorkerDiedError(Exception):
    pass


class Pool(Protocol):
    task_s: float
    """How long a task should last, for the cost of sending it not to count."""

    def size(self) -> int: ...

    def submit(self, files: Sequence[str]) -> Callable[[], Done]:
        """Starts a task. What it returns waits for the task, or raises WorkerDiedError."""

    def close(self) -> None: ...


def all_cores() -> int:
    """Those that this process may run on."""
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1


def run_task(work: Work, files: Sequence[str]) -> Done:
    start = time.perf_counter()
    return [work(file) for file in files], time.perf_counter() - start


def _one_by_one(pool: Pool, files: Sequence[str], failed: Work) -> Iterator[Any]:
    """After a worker's death, tells a file that kills its reader from those that were with it."""
    for file in files:
        for _ in range(2):
            try:
                results, _ = pool.submit([file])()
                break
            except WorkerDiedError:
                continue
        else:
            results = [failed(file)]
        yield from results


def _in_order(pool: Pool, files: Iterator[str], failed: Work) -> Iterator[Any]:
    tasks: deque[tuple[list[str], Callable[[], Done]]] = deque()
    count = 1
    while True:
        limit = TASKS_PER_WORKER * pool.size()
        while len(tasks) < limit and (some := list(itertools.islice(files, count))):
            tasks.append((some, pool.submit(some)))
        if not tasks:
            return
        some, wait = tasks.popleft()
        try:
            results, seconds = wait()
        except WorkerDiedError:
            yield from _one_by_one(pool, some, failed)
            continue
        # It grows slowly, since a few files that fail at once say little about the rest.
        fitting = int(pool.task_s * len(some) / max(seconds, 1e-6))
        count = max(min(fitting, count + 1, MAX_FILES_PER_TASK), 1)
        yield from results


class _Shaped:
    def __init__(self, job: Job, shape: Callable[[Outcome], Any]) -> None:
        self._job, self._shape = job, shape

    def __call__(self, file: str) -> Any:
        return self._shape(self._job(file))

    def failed(self, file: str) -> Any:
        return self._shape(self._job.fail(file, "each worker that tried to read it died"))


class Workers:
    """Where a batch runs: on `jobs` cores here, all by default, or on a Dask cluster."""

    def __init__(self, jobs: int | None = None, scheduler: str | None = None) -> None:
        if jobs is not None and not (isinstance(jobs, Integral) and jobs >= 1):
            raise UsageError(f"jobs is {jobs!r}; give 1 or more, or None for all cores")
        self._jobs, self._scheduler = jobs or all_cores(), scheduler

    def _pool(self, work: Work, first_files: Sequence[str]) -> Pool | None:
        if self._scheduler is not None:
            with extra("cluster", "a cluster"):
                from voxgauge.batch.cluster import ClusterPool
            return ClusterPool(work, self._scheduler)
        # The pipes of a shell's `<(command)` are open only in this process.
        if len(first_files) < 2 or first_files[0].startswith(("/dev/fd/", "/dev/stdin")):
            return None
        from voxgauge.batch.processes import ProcessPool

        return ProcessPool(work, self._jobs)

    def run(
        self, job: Job, files: Iterable[str], shape: Callable[[Outcome], T]
    ) -> Generator[T, None, None]:
        """`shape` of each file's outcome. It runs in the worker, so only its result is sent."""
        work, files = _Shaped(job, shape), iter(files)
        first_files = list(itertools.islice(files, 2 if self._jobs > 1 else 1))
        files = itertools.chain(first_files, files)
        if pool := self._pool(work, first_files):
            with closing(pool):
                yield from _in_order(pool, files, work.failed)
        else:
            yield from map(work, files)
