"""Takes a command's paths through scoring, with a progress bar and a closing summary."""

import itertools
import os
import signal
import sys
import threading
import time
from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from contextlib import ExitStack, closing, contextmanager
from functools import partial
from pathlib import Path
from typing import TypeVar

import click

from voxgauge.batch.inputs import distinct, expand, read_list
from voxgauge.batch.job import Job
from voxgauge.batch.outcome import Outcome
from voxgauge.batch.tally import Marks, Tally, counted
from voxgauge.batch.workers import Workers
from voxgauge.errors import UsageError
from voxgauge.scoring import Options
from voxgauge.tables.formats import FORMATS, JSON_START
from voxgauge.tables.rows import printable
from voxgauge.tables.writing import check_not_read, names_of

KINDS_NAMED = 5
# How the tables of `score` and `features` begin, in this version and in earlier ones.
OUTPUT_STARTS = (b"file,channel,status,", JSON_START, FORMATS["table"].header()[:18])

T = TypeVar("T")


def _marked(shape: Callable[[Outcome], T], outcome: Outcome) -> tuple[T, Marks]:
    return shape(outcome), [(r.status, r.mos) for r in outcome.channels or [outcome]]


@contextmanager
def _interruptions() -> Iterator[list[int]]:
    """Remembers Ctrl-C, since a decoder that calls back into Python may swallow the exception."""
    heard: list[int] = []

    def hear(number: int, _: object) -> None:
        heard.append(number)
        raise KeyboardInterrupt

    with ExitStack() as stack:
        is_usual = signal.getsignal(signal.SIGINT) is signal.default_int_handler
        if is_usual and threading.current_thread() is threading.main_thread():
            stack.callback(signal.signal, signal.SIGINT, signal.signal(signal.SIGINT, hear))
        yield heard


@contextmanager
def _progress(
    write: Callable[[T], object], done: int, total: int, to_stdout: bool
) -> Iterator[Callable[[T], object]]:
    """`write`, made to move a bar if standard error is a terminal."""
    if total < 2 or not sys.stderr.isatty():
        yield write
        return
    from tqdm import tqdm

    shares_terminal = to_stdout and sys.stdout.isatty()
    with tqdm(initial=done, total=total, unit="file", leave=False, smoothing=0.05) as bar:

        def write_and_count(item: T) -> None:
            if shares_terminal:
                bar.clear()
            write(item)
            if not bar.update() and shares_terminal:
                bar.refresh()

        yield write_and_count


def _own_names(output: Path, found: Sequence[str]) -> list[str]:
    """The names under which a folder, a pattern or a list gave the output as an input.

    The output of an earlier run is passed over. Anything else is the user's, and stops this run.
    """
    names = list(names_of(output, found))
    if names:
        with output.open("rb") as file:
            head = file.read(max(map(len, OUTPUT_STARTS)))
        if head and not head.startswith(OUTPUT_STARTS):
            check_not_read(output, names)
    return names


class Batch:
    def __init__(
        self,
        paths: Sequence[str],
        lists: Sequence[str],
        output: Path | None,
        options: Options,
        may_be_empty: bool = False,
    ) -> None:
        if not paths and not lists:
            raise click.UsageError("give a PATH, or --list")
        self._start, self._output = time.monotonic(), output
        given = itertools.chain(paths, *map(read_list, lists))
        passed_over: list[str] = []
        found = list(expand(given, passed_over.append, may_be_empty))
        own = [str(output), *_own_names(output, found)] if output else []
        self.files = distinct(found, without=own)
        if not self.files and not may_be_empty:
            raise UsageError(f"there are no files to score in {', '.join((*paths, *lists))}")
        skipped = distinct(passed_over, without=[*found, *own]) if passed_over else []
        self._passed_over = Counter(os.path.splitext(file)[1].lower() for file in skipped)
        self.job, self.tally = Job(options), Tally()

    def run(
        self,
        workers: Workers,
        files: Sequence[str],
        shape: Callable[[Outcome], T],
        write: Callable[[T], object],
    ) -> None:
        """Writes `shape` of each file's outcome, in order."""
        with (
            _interruptions() as heard,
            _progress(write, self.tally.files, len(self.files), not self._output) as write,
            closing(workers.run(self.job, files, partial(_marked, shape))) as results,
        ):
            for shaped, marks in results:
                if heard:
                    raise KeyboardInterrupt
                write(shaped)
                self.tally.add(marks)

    def finish(self, *remarks: str) -> None:
        took = f"took {time.monotonic() - self._start:.1f} s"
        if self._passed_over:
            kinds = [suffix or "no extension" for suffix, _ in self._passed_over.most_common()]
            named = ", ".join(kinds[:KINDS_NAMED] + ["..."] * (len(kinds) > KINDS_NAMED))
            files = counted(self._passed_over.total(), "other file")
            remarks = (*remarks, printable(f"passed over {files} ({named})"))
        click.echo("; ".join([str(self.tally), *remarks, took]), err=True)
        if failures := self.tally.statuses["error"]:
            raise click.ClickException(
                f"{failures} of {len(self.files)} files could not be read; see their rows"
            )
