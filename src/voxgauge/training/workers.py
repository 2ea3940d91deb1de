"""Spreads independent work over processes, with a progress bar."""

import pickle
import sys
from collections.abc import Callable, Iterator, Sequence
from contextlib import closing
from functools import partial
from multiprocessing.spawn import import_main_path
from typing import NoReturn, TypeVar

from tqdm import tqdm

from voxgauge.batch.processes import Processes
from voxgauge.batch.tasks import in_order
from voxgauge.errors import Error, UsageError

Item = TypeVar("Item")
Out = TypeVar("Out")

_is_importing_script = False


def _import_script(path: str) -> None:
    """Runs in a worker, whose work is defined in the script that the user started."""
    global _is_importing_script
    _is_importing_script = True
    import_main_path(path)
    _is_importing_script = False


def _died(item: object) -> NoReturn:
    raise Error(f"each worker died on {item!r:.200}; it may have run out of memory")


def map_in_order(
    work: Callable[[Item], Out], items: Sequence[Item], jobs: int, description: str
) -> Iterator[Out]:
    """`work` of each item, with a progress bar on a terminal. `work` is sent to a worker once.

    Workers are new interpreters with one thread each, so they can use a GPU.
    """
    progress = {"desc": description, "total": len(items), "unit": "clip", "disable": None}
    if jobs == 1 or not items:
        yield from tqdm(map(work, items), **progress)
        return
    if _is_importing_script:
        raise UsageError('a script that defines its own work needs `if __name__ == "__main__":`')
    script = getattr(sys.modules["__main__"], "__file__", None)
    needs_script = script and b"__main__" in pickle.dumps((work, items[0]))
    prepare = partial(_import_script, str(script)) if needs_script else None
    with closing(Processes(work, jobs, prepare)) as processes:
        yield from tqdm(in_order(processes, work, items, _died), **progress)
