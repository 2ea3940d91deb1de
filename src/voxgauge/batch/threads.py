"""Workers that are threads. They suit arrays, since the core scores without Python's lock."""

from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor
from typing import Any

from voxgauge.batch.tasks import Done, Work, run_task


class Threads:
    task_s = 0.02

    def __init__(self, work: Work, size: int) -> None:
        self._work, self._size = work, size
        self._threads = ThreadPoolExecutor(size, "voxgauge")

    def size(self) -> int:
        return self._size

    def submit(self, items: Sequence[Any]) -> Callable[[], Done]:
        return self._threads.submit(run_task, self._work, items).result

    def close(self) -> None:
        """It does not wait for a long array that is being scored, so Ctrl-C is answered at once."""
        self._threads.shutdown(wait=False, cancel_futures=True)
