"""Workers on a Dask cluster. Importing this needs the `cluster` extra."""

import itertools
import pickle
import time
import uuid
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import CancelledError
from contextlib import contextmanager
from typing import Any

import distributed

from voxgauge._core import VERSION
from voxgauge.batch.tasks import Done, Work, WorkerDiedError, run_task
from voxgauge.errors import Error, UsageError

_COUNT_EVERY_S = 2


def _load(work: bytes, version: str) -> Any:
    if version != VERSION:
        raise UsageError(f"this is voxgauge {version}, but a worker has {VERSION}")
    return pickle.loads(work)


class Cluster:
    task_s = 0.5

    def __init__(self, work: Work, address: str) -> None:
        self._address = address
        if not address.strip():  # Dask would start a cluster of its own.
            raise UsageError("the scheduler's address is empty")
        try:
            self._client: Any = distributed.Client(address, set_as_default=False)  # type: ignore[no-untyped-call]
        except (OSError, ValueError, RuntimeError, TypeError) as error:
            raise Error(f"cannot reach a Dask scheduler at {address}: {error}") from error
        # Dask schedules tasks as a group if their keys are tuples that begin alike.
        self._keys = zip(itertools.repeat(f"voxgauge-{uuid.uuid4().hex}"), itertools.count())
        # The result of a task is copied to each worker once, and unlike scattered data it is made
        # again if every worker that holds it dies.
        self._work = self._client.submit(_load, pickle.dumps(work), VERSION, pure=False)
        self._size, self._next_count = 1, 0.0

    @contextmanager
    def _connection(self) -> Iterator[None]:
        try:
            yield
        except distributed.KilledWorker:
            raise WorkerDiedError from None
        except Error:
            raise
        except Exception as error:  # Dask has no common class for these.
            if isinstance(error, OSError | CancelledError) or self._client.status != "running":
                raise Error(f"lost the Dask scheduler at {self._address}") from error
            raise

    def size(self) -> int:
        """Workers may come and go during a run."""
        if time.monotonic() >= self._next_count:
            with self._connection():
                self._size = max(sum(self._client.nthreads().values()), 1)
            self._next_count = time.monotonic() + _COUNT_EVERY_S
        return self._size

    def submit(self, items: Sequence[Any]) -> Callable[[], Done]:
        with self._connection():
            future = self._client.submit(run_task, self._work, items, key=next(self._keys))

        def wait() -> Done:
            with self._connection():
                done: Done = future.result()
            return done

        return wait

    def close(self) -> None:
        self._client.close()
