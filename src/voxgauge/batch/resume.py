"""Completes an earlier run's table, so that it ends as one unbroken run would have left it."""

import itertools
import os
from array import array
from collections.abc import Iterable, Iterator, Sequence

from voxgauge.batch.earlier import Entry, Span, read_entries
from voxgauge.batch.fingerprint import place_of
from voxgauge.batch.job import Job
from voxgauge.batch.output import Output
from voxgauge.batch.pairs import Input
from voxgauge.batch.tally import Tally
from voxgauge.errors import TableError
from voxgauge.tables.formats import Format
from voxgauge.tables.rows import Row

_ABSENT = -1


class Resumed:
    """Drops the rows that no longer hold, takes those of the `pending` files, then sorts them in.

    Results are dropped only if their file is there and has changed. Those of files that are not
    among `inputs` are kept at the top.
    """

    def __init__(
        self,
        output: Output,
        form: Format,
        kind: type[Row],
        job: Job,
        inputs: Sequence[Input],
        tally: Tally,
    ) -> None:
        self._output, self._job = output, job
        # For each file, where its rows are. Arrays keep a million of them small.
        self._starts = array("q", [_ABSENT]) * len(inputs)
        self._ends = array("q", [_ABSENT]) * len(inputs)
        header, self.away_files = form.header(kind), 0
        self._open_span: Span | None = None
        others = self._find(read_entries(output.file, form, kind), inputs, tally)
        self.other_files = len(others)
        has_header = output.file.seek(0, os.SEEK_END) >= len(header)
        output.keep(itertools.chain([(0, len(header) * has_header)], others, self._spans()))
        if not has_header:
            output.append(header)
        self._top = end = len(header) + sum(end - start for start, end in others)
        for place, start in enumerate(self._starts):
            if start != _ABSENT:
                self._starts[place], end = end, end + self._ends[place] - start
                self._ends[place] = end
        self.pending = [file for file, s in zip(inputs, self._starts, strict=True) if s == _ABSENT]
        self._vacant = (place for place, start in enumerate(self._starts) if start == _ABSENT)

    def _find(self, entries: Iterable[Entry], inputs: Sequence[Input], tally: Tally) -> list[Span]:
        """Notes the rows that still hold, and returns those of other files."""
        job, others = self._job, []
        # A call is found by either leg, since one may have come or gone.
        numbers = {
            place_of(job.folder, name): number
            for number, given in enumerate(inputs)
            for name in ((given,) if isinstance(given, str) else given.names)
        }
        for entry in entries:
            failures = [marks.has_failed for marks in entry.calls]
            if all(failures):  # It is tried again, since its cause may have gone.
                continue
            then = entry.fingerprint
            if then.settings != job.settings:
                raise TableError(
                    "its rows were made with another model, other options or another version"
                )
            number = numbers.get(then.place)
            is_elsewhere = number is None  # Its folder has moved, or it is another file.
            if is_elsewhere:
                number = numbers.get(place_of(job.folder, entry.file))
            if number is None:
                others.append(entry.span)
                continue
            now = job.fingerprint(inputs[number])
            if is_elsewhere and (now.states, now.inode) != (then.states, then.inode):
                others.append(entry.span)
            elif now.is_changed_from(then) or (now.states and any(failures)):
                continue
            elif self._starts[number] == _ABSENT:
                self._starts[number], self._ends[number] = entry.span
                self.away_files += not now.states
                for marks in entry.calls:
                    tally.add(marks)
        return others

    def _spans(self) -> Iterator[Span]:
        return (span for span in zip(self._starts, self._ends, strict=True) if span[0] != _ABSENT)

    def append(self, rows: bytes) -> None:
        """Takes the rows of the next call."""
        start, end = self._output.append(rows)
        self._open_span = (self._open_span or (start, end))[0], end

    def end_file(self) -> None:
        """Those taken since the last time are all the rows of the next pending file."""
        assert self._open_span
        place = next(self._vacant)
        (self._starts[place], self._ends[place]), self._open_span = self._open_span, None

    def finish(self) -> None:
        self._output.keep(itertools.chain([(0, self._top)], self._spans()))
