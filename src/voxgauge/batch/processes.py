"""Workers that are processes on this machine.

They are not multiprocessing's, which import the user's script again, outlive a parent that is
killed, and all fail when one dies.
"""

import os
import pickle
import queue
import subprocess
import sys
import threading
import traceback
from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from typing import Any, BinaryIO

from voxgauge.batch.tasks import Done, Work, WorkerDiedError, run_task
from voxgauge.errors import Error

_PROGRAM = "import sys; sys.path[:] = sys.argv[1:]; import voxgauge.batch.processes as p; p.serve()"
_ONE_THREAD = dict.fromkeys(["OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS", "MKL_NUM_THREADS"], "1")
_SIGNAL_EXITS = range(-64, 0)


def _listen(requests: BinaryIO, inbox: queue.SimpleQueue[Any]) -> None:
    """The pipe closes when the parent ends, however it ends, and then so does this process."""
    try:
        while True:
            inbox.put(pickle.load(requests))
    except (EOFError, pickle.UnpicklingError):
        pass
    except Exception:  # A task holds something that cannot be made here.
        traceback.print_exc()
        os._exit(1)
    finally:
        os._exit(0)


def serve() -> None:
    """A worker's life: it takes the work, then one task after another."""
    requests, replies = open(os.dup(0), "rb"), open(os.dup(1), "wb")  # noqa: SIM115
    # Nothing else may read or write those pipes, as a decoder that prints would.
    os.dup2(os.open(os.devnull, os.O_RDONLY), 0)
    os.dup2(2, 1)
    if prepare := pickle.load(requests):
        prepare()
    work = pickle.load(requests)
    inbox: queue.SimpleQueue[list[Any]] = queue.SimpleQueue()
    threading.Thread(target=_listen, args=(requests, inbox), daemon=True).start()
    with suppress(BrokenPipeError):
        while True:
            replies.write(pickle.dumps(run_task(work, inbox.get())))
            sys.stdout.flush()  # What the work printed would be lost when the worker is ended.
            replies.flush()
    os._exit(0)


class _Process:
    def __init__(self, work: bytes) -> None:
        self._unsent = work
        # In a session of its own, it does not hear Ctrl-C. The parent does, and ends it.
        self.child = subprocess.Popen(
            [sys.executable, "-c", _PROGRAM, *map(str, sys.path)],
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            stderr=None if sys.__stderr__ else subprocess.DEVNULL,  # Ours may be closed.
            env=os.environ | _ONE_THREAD,
            start_new_session=True,
        )

    def run(self, items: Sequence[Any]) -> Done:
        assert self.child.stdin
        assert self.child.stdout
        try:
            self.child.stdin.write(self._unsent + pickle.dumps(items))
            self.child.stdin.flush()
            self._unsent = b""
            done: Done = pickle.load(self.child.stdout)
        except (OSError, EOFError, pickle.UnpicklingError):
            if (status := self.child.wait()) in _SIGNAL_EXITS:
                raise WorkerDiedError from None
            raise Error(f"a worker failed with status {status}; its error is above") from None
        return done

    def close(self) -> None:
        with suppress(OSError), self.child:
            self.child.kill()


class Processes:
    """Each process has a thread here that waits for it. They start as they are needed."""

    task_s = 0.1

    def __init__(self, work: Work, size: int, prepare: Callable[[], None] | None = None) -> None:
        """`prepare` runs in each worker before `work` is unpickled there."""
        self._work, self._size = pickle.dumps(prepare) + pickle.dumps(work), size
        self._threads = ThreadPoolExecutor(size)
        self._processes: dict[int, _Process] = {}  # By thread.
        self._lock = threading.Lock()
        self._is_closed = False

    def _run(self, items: Sequence[Any]) -> Done:
        thread = threading.get_ident()
        with self._lock:
            if self._is_closed:
                raise WorkerDiedError
            if thread not in self._processes:
                self._processes[thread] = _Process(self._work)
        try:
            return self._processes[thread].run(items)
        except WorkerDiedError:
            with self._lock:
                self._processes.pop(thread).close()
            raise

    def size(self) -> int:
        return self._size

    def submit(self, items: Sequence[Any]) -> Callable[[], Done]:
        return self._threads.submit(self._run, items).result

    def close(self) -> None:
        with self._lock:
            self._is_closed = True
            for process in self._processes.values():
                process.child.kill()
        self._threads.shutdown(cancel_futures=True)
        for process in self._processes.values():
            process.close()
