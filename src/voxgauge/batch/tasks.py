"""Cuts a stream of items into tasks for workers, and gives back their results in order.

The same code drives processes, threads and a cluster, which differ only in how a task reaches them.
"""

import itertools
import pickle
import time
import traceback
from collections import deque
from collections.abc import Callable, Iterable, Iterator, Sequence
from functools import partial
from typing import Any, NamedTuple, Protocol

# Enough that one long item does not leave the other workers idle while its result is awaited.
TASKS_PER_WORKER = 16
MAX_ITEMS_PER_TASK = 128
# Items that carry audio are also limited by size, so that few of them wait in memory.
MAX_BYTES_PER_TASK = 1 << 20
MIN_TASKS_PER_WORKER = 2

Work = Callable[[Any], Any]


class Done(NamedTuple):
    """What a task gives back."""

    results: list[Any]
    seconds: float
    error: Exception | None = None
    """What the next item raised, if the task ended early."""


class WorkerDiedError(Exception):
    pass


class Executor(Protocol):
    task_s: float
    """How long a task should last, for the cost of sending it not to count."""

    def size(self) -> int:
        """How many tasks can run at once."""

    def submit(self, items: Sequence[Any]) -> Callable[[], Done]:
        """Starts a task. What it returns waits for the task, or raises WorkerDiedError."""

    def close(self) -> None: ...


def _sendable(error: Exception) -> Exception:
    """Pickling drops a traceback, and fails on some exceptions."""
    trace = "".join(traceback.format_exception(error))
    try:
        copy: Exception = pickle.loads(pickle.dumps(error))
    except Exception:
        copy = RuntimeError(str(error))
    copy.add_note(f"In a worker:\n{trace}")
    return copy


def run_task(work: Work, items: Sequence[Any]) -> Done:
    start, results = time.perf_counter(), []
    try:
        for item in items:
            results.append(work(item))
    except Exception as error:
        return Done(results, time.perf_counter() - start, _sendable(error))
    return Done(results, time.perf_counter() - start)


def _results(done: Done) -> Iterator[Any]:
    yield from done.results
    if done.error:
        raise done.error


def _one_by_one(executor: Executor, items: Sequence[Any], died: Work) -> Iterator[Any]:
    """After a worker's death, tells an item that kills its worker from those that were with it."""
    for item in items:
        for _ in range(2):
            try:
                done = executor.submit([item])()
                break
            except WorkerDiedError:
                continue
        else:
            done = Done([died(item)], 0)
        yield from _results(done)


def _bytes_in(item: object) -> int:
    return getattr(item, "nbytes", 0)


def _take(items: Iterator[Any], count: int) -> list[Any]:
    taken, size = [], 0
    for item in itertools.islice(items, count):
        taken.append(item)
        if (size := size + _bytes_in(item)) >= MAX_BYTES_PER_TASK:
            break
    return taken


def _has_room(tasks: int, held_bytes: int, workers: int) -> bool:
    most = TASKS_PER_WORKER * workers
    return tasks < MIN_TASKS_PER_WORKER * workers or (
        tasks < most and held_bytes < most * MAX_BYTES_PER_TASK
    )


def in_order(
    executor: Executor,
    work: Work,
    items: Iterable[Any],
    died: Work,
    stays_here: Callable[[Any], bool] = lambda _: False,
) -> Iterator[Any]:
    """`work` of each item. The executor already has `work`.

    `died` gives the result of an item that kills every worker that tries it. An item for which
    `stays_here` holds is worked on by the calling thread, when its turn comes. An item that
    is large says so in `nbytes`.
    """
    tasks: deque[tuple[list[Any], Callable[[], Done]]] = deque()
    items, count, held_bytes = iter(items), 1, 0
    while True:
        while _has_room(len(tasks), held_bytes, executor.size()) and (taken := _take(items, count)):
            held_bytes += sum(map(_bytes_in, taken))
            for stays, group in itertools.groupby(taken, stays_here):
                some = list(group)
                tasks.append(
                    (some, partial(run_task, work, some) if stays else executor.submit(some))
                )
        if not tasks:
            return
        some, wait = tasks.popleft()
        held_bytes -= sum(map(_bytes_in, some))
        try:
            done = wait()
        except WorkerDiedError:
            yield from _one_by_one(executor, some, died)
            continue
        # It grows slowly, since a few files that fail at once say little about the rest.
        fitting = int(executor.task_s * len(some) / max(done.seconds, 1e-6))
        count = max(min(fitting, count + 1, MAX_ITEMS_PER_TASK), 1)
        yield from _results(done)
