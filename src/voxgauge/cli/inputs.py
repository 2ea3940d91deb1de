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

from voxgauge.batch.fingerprint import Fingerprint
from voxgauge.batch.inputs import distinct, expand, read_list
from voxgauge.batch.job import Job
from voxgauge.batch.marks import CallMarks
from voxgauge.batch.outcome import Outcome
from voxgauge.batch.pairs import Input, Legs, Pairing, files_of
from voxgauge.batch.tally import Tally, counted
from voxgauge.batch.workers import Workers
from voxgauge.engine.options import Options
from voxgauge.errors import UsageError
from voxgauge.tables.formats import FORMATS, JSON_START
from voxgauge.tables.rows import printable
from voxgauge.tables.writing import check_not_read, names_of

ALERTED = 3  # The exit status.
KINDS_NAMED = 5
# How the tables of `score` and `features` begin, in this version and in earlier ones.
OUTPUT_STARTS = (b"file,channel,status,", JSON_START, FORMATS["table"].header()[:18], b"PAR1")

T = TypeVar("T")


def _marked(shape: Callable[[Outcome], T], outcome: Outcome) -> tuple[T, CallMarks]:
    ends_file = Fingerprint.parse(outcome.fingerprint).ends_file
    return shape(outcome), CallMarks.of(outcome, outcome.file, ends_file)


def show_alerts(alerts: Sequence[str]) -> None:
    click.echo("".join(f"Alert: {alert}\n" for alert in alerts), err=True, nl=False)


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
    write: Callable[[T], object], tally: Tally, total: int, to_stdout: bool
) -> Iterator[Callable[[T], object]]:
    """`write`, made to move a bar to the tally's count if standard error is a terminal."""
    if total < 2 or not sys.stderr.isatty():
        yield write
        return
    from tqdm import tqdm

    shares_terminal = to_stdout and sys.stdout.isatty()
    with tqdm(initial=tally.files, total=total, unit="file", leave=False, smoothing=0.05) as bar:

        def write_and_count(item: T) -> None:
            if shares_terminal:
                bar.clear()
            write(item)
            if not bar.update(tally.files - bar.n) and shares_terminal:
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
        pairing: Pairing | None = None,
        tally: Tally | None = None,
        may_be_empty: bool = False,
    ) -> None:
        if not paths and not lists:
            raise click.UsageError("give a PATH, or --list")
        self._start, self._output = time.monotonic(), output
        given = itertools.chain(paths, *map(read_list, lists))
        passed_over: list[str] = []
        found = list(expand(given, passed_over.append, may_be_empty))
        own = [str(output), *_own_names(output, found)] if output else []
        files = distinct(found, without=own)
        if not files and not may_be_empty:
            raise UsageError(f"there are no files to score in {', '.join((*paths, *lists))}")
        self.inputs: Sequence[Input] = list(pairing.join(files)) if pairing else files
        if pairing and output:  # A leg's partner is read even if it was not among the files.
            check_not_read(output, itertools.chain.from_iterable(map(files_of, self.inputs)))
        skipped = distinct(passed_over, without=[*found, *own]) if passed_over else []
        self._passed_over = Counter(os.path.splitext(file)[1].lower() for file in skipped)
        self.job, self.tally = Job(options, pairing), tally or Tally()
        self.noun = "recording" if pairing else "file"

    def run(
        self,
        workers: Workers,
        inputs: Sequence[Input],
        shape: Callable[[Outcome], T],
        write: Callable[[T], object],
        end_file: Callable[[], object] | None = None,
    ) -> None:
        """Writes `shape` of each outcome, in order. `end_file` is called after a file's last."""
        with (
            _interruptions() as heard,
            _progress(write, self.tally, len(self.inputs), not self._output) as write,
            closing(workers.run(self.job, inputs, partial(_marked, shape))) as results,
        ):
            for shaped, marks in results:
                if heard:
                    raise KeyboardInterrupt
                self.tally.add(marks)
                write(shaped)
                if end_file and marks.ends_file:
                    end_file()

    def _remarks(self) -> Iterator[str]:
        if lone := sum(isinstance(given, Legs) and len(given.files) == 1 for given in self.inputs):
            yield f"{counted(lone, 'leg')} without a partner"
        if self.noun != "file" and (others := sum(isinstance(i, str) for i in self.inputs)):
            yield f"{counted(others, 'file')} with neither suffix"
        if self._passed_over:
            kinds = [suffix or "no extension" for suffix, _ in self._passed_over.most_common()]
            named = ", ".join(kinds[:KINDS_NAMED] + ["..."] * (len(kinds) > KINDS_NAMED))
            files = counted(self._passed_over.total(), "other file")
            yield printable(f"passed over {files} ({named})")
        if alerts := self.tally.alerts:
            yield counted(len(alerts), "alert")
        yield f"took {time.monotonic() - self._start:.1f} s"

    def finish(self, *remarks: str) -> None:
        """Prints the alerts and the summary, and ends with the status that they call for."""
        show_alerts(self.tally.alerts)
        click.echo("; ".join([self.tally.summary(self.noun), *remarks, *self._remarks()]), err=True)
        if failures := self.tally.failed_files:
            error = click.ClickException(
                f"{failures} of {len(self.inputs)} {self.noun}s could not be read; see their rows"
            )
            if not self.tally.alerts:  # One bad file must not hide every alert from a script.
                raise error
            error.show()
        if self.tally.alerts:
            raise click.exceptions.Exit(ALERTED)
