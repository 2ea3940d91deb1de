"""Spreads independent work over processes."""

import multiprocessing
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import ProcessPoolExecutor
from typing import Any, TypeVar

from threadpoolctl import threadpool_limits
from tqdm import tqdm

Item = TypeVar("Item")
Out = TypeVar("Out")

_work: Callable[[Any], Any]


def _start(work: Callable[[Any], Any]) -> None:
    global _work
    _work = work
    threadpool_limits(1)


def _run(item: Any) -> Any:
    return _work(item)


def map_in_order(
    work: Callable[[Item], Out], items: Sequence[Item], jobs: int, description: str
) -> Iterator[Out]:
    """`work` of each item, with a progress bar on a terminal. `work` is sent to a worker once."""
    progress = {"desc": description, "total": len(items), "unit": "clip", "disable": None}
    if jobs == 1:
        yield from tqdm(map(work, items), **progress)
        return
    pool = ProcessPoolExecutor(jobs, multiprocessing.get_context("spawn"), _start, (work,))
    try:
        yield from tqdm(pool.map(_run, items, chunksize=8), **progress)
    finally:
        pool.shutdown(cancel_futures=True)
