"""Completes an earlier run's table, so that it ends as one unbroken run would have left it."""

import itertools
import os
from array import array
from collections.abc import Iterator, Sequence

from voxgauge.batch.earlier import Span, read_entries
from voxgauge.batch.fingerprint import Fingerprint, place_of
from voxgauge.batch.job import Job
from voxgauge.batch.output import Output
from voxgauge.batch.tally import Tally
from voxgauge.errors import TableError
from voxgauge.tables.formats import Format

_ABSENT = -1


class Resumed:
    """Drops the rows that no longer hold, takes those of the `pending` files, then sorts them in.

    Results are dropped only if their file is there and has changed. Those of files that are not
    among `files` are kept at the top.
    """

    def __init__(
        self, output: Output, form: Format, job: Job, files: Sequence[str], tally: Tally
    ) -> None:
        self._output, self._job = output, job
        # For each file, where its rows are. Arrays keep a million of them small.
        self._starts = array("q", [_ABSENT]) * len(files)
        self._ends = array("q", [_ABSENT]) * len(files)
        header, self.away_files = form.header(), 0
        others = self._find(form, files, tally)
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
        self.pending = [file for file, s in zip(files, self._starts, strict=True) if s == _ABSENT]
        self._vacant = (place for place, start in enumerate(self._starts) if start == _ABSENT)

    def _find(self, form: Format, files: Sequence[str], tally: Tally) -> list[Span]:
        """Notes the rows that still hold, and returns those of other files."""
        job, others = self._job, []
        numbers = {place_of(job.folder, file): number for number, file in enumerate(files)}
        for entry in read_entries(self._output.file, form):
            if entry.marks[0][0] == "error":  # It is tried again, since its cause may have gone.
                continue
            then = Fingerprint.parse(entry.fingerprint)
            if then.settings != job.settings:
                raise TableError(
                    "its rows were made with another model, other options or another version"
                )
            number = numbers.get(then.place)
            if is_elsewhere := number is None:  # Its folder has moved, or it is another file.
                number = numbers.get(place_of(job.folder, entry.file))
            now = None if number is None else job.fingerprint(files[number])
            if now is None or (is_elsewhere and now._replace(place=then.place) != then):
                others.append(entry.span)
            elif number is not None and now.state in (then.state, ""):
                if self._starts[number] != _ABSENT:
                    continue
                self._starts[number], self._ends[number] = entry.span
                self.away_files += not now.state
                tally.add(entry.marks)
        return others

    def _spans(self) -> Iterator[Span]:
        return (span for span in zip(self._starts, self._ends, strict=True) if span[0] != _ABSENT)

    def append(self, rows: bytes) -> None:
        """Takes the rows of the next pending file."""
        place = next(self._vacant)
        self._starts[place], self._ends[place] = self._output.append(rows)

    def finish(self) -> None:
        self._output.keep(itertools.chain([(0, self._top)], self._spans()))
