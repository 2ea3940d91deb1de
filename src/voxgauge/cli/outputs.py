"""Outputs that grow in place, row by row. Every other goes through `options.writer`."""

from collections.abc import Callable, Iterator
from contextlib import closing, contextmanager, suppress
from pathlib import Path

from voxgauge.batch.output import Output
from voxgauge.cli import options
from voxgauge.errors import Error
from voxgauge.tables.writing import is_plain_file, name_beside

Write = Callable[[bytes], object]


@contextmanager
def resumable_writer(path: Path, header: bytes) -> Iterator[Write]:
    """Nothing is replaced until the first row, so a run that cannot start does no harm."""
    with closing(Output(path)) as output:
        unwritten = [header]

        def write(data: bytes) -> None:
            if unwritten:
                output.file.truncate(0)
                data = unwritten.pop() + data
            output.append(data)

        yield write


@contextmanager
def live_writer(path: Path | None) -> Iterator[Write]:
    """For a pipe's rows, which are read while they are written and cannot be made again.

    An earlier file waits under another name, and is put back if the disk fills.
    """
    if path is None or not is_plain_file(path):
        with options.writer(path) as write:
            yield write
        return
    target = path.resolve()
    earlier = name_beside(target, ".old")
    try:
        with closing(Output(target)) as output:
            unbegun = [True]

            def append(data: bytes) -> None:
                if unbegun and unbegun.pop():
                    output.begin_again(earlier)
                output.append(data)

            yield append
    except OSError as error:
        if not earlier.exists():
            raise
        kept = target.replace(name_beside(target, ".part"))
        earlier.replace(target)
        raise Error(
            f"{path}: {error.strerror}; it is as it was, and new rows are in {kept}"
        ) from None
    finally:
        with suppress(OSError):
            earlier.unlink()
