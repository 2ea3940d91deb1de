"""Completes an earlier run's table, so that it ends as one unbroken run would have left it."""

import hashlib
import itertools
import os
from array import array
from collections.abc import Iterator, Sequence
from unicodedata import normalize

from voxgauge.batch.earlier import Span, read_entries
from voxgauge.batch.inputs import identity
from voxgauge.batch.job import Job
from voxgauge.batch.output import Output
from voxgauge.batch.tally import Tally
from voxgauge.errors import TableError
from voxgauge.tables.formats import Format
from voxgauge.tables.rows import as_text

_ABSENT = -1


class Resumed:
    """Drops the rows that no longer hold, takes those of the `pending` files, then sorts them in.

    Results of files that are not among `files` are never dropped. They are kept at the top.
    """

    def __init__(
        self, output: Output, form: Format, job: Job, files: Sequence[str], tally: Tally
    ) -> None:
        self._output, self._job = output, job
        # For each file, where its rows are. Arrays keep a million of them small.
        self._starts = array("q", [_ABSENT]) * len(files)
        self._ends = array("q", [_ABSENT]) * len(files)
        header = form.header()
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

    def _key(self, name: str) -> bytes:
        path = normalize("NFC", as_text(identity(self._job.folder, name)))
        return hashlib.blake2b(path.encode(), digest_size=12).digest()

    def _find(self, form: Format, files: Sequence[str], tally: Tally) -> list[Span]:
        """Notes the rows that still hold, and returns those of other files."""
        places = {self._key(file): place for place, file in enumerate(files)}
        others, lost, is_any_there = [], None, False
        for entry in read_entries(self._output.file, form):
            if entry.marks[0][0] == "error":  # It is tried again, since its cause may have gone.
                continue
            if not entry.fingerprint.startswith(f"{self._job.settings}-"):
                raise TableError(
                    "its rows were made with another model, other options or another version"
                )
            if (place := places.get(self._key(entry.file))) is None:
                others.append(entry.span)
            elif entry.fingerprint == self._job.fingerprint(files[place]):
                is_any_there = True
                if self._starts[place] == _ABSENT:
                    self._starts[place], self._ends[place] = entry.span
                    tally.add(entry.marks)
            elif os.path.exists(files[place]):
                is_any_there = True
            else:
                lost = entry.file
        if lost and not is_any_there:  # A disk that is not mounted must not cost every row.
            raise TableError(f"none of the files that it scored is there now, such as {lost}")
        return others

    def _spans(self) -> Iterator[Span]:
        return (span for span in zip(self._starts, self._ends, strict=True) if span[0] != _ABSENT)

    def append(self, rows: bytes) -> None:
        """Takes the rows of the next pending file."""
        place = next(self._vacant)
        self._starts[place], self._ends[place] = self._output.append(rows)

    def finish(self) -> None:
        self._output.keep(itertools.chain([(0, self._top)], self._spans()))
