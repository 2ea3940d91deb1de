"""The work that a batch does on one of its inputs, wherever it runs."""

import os
from collections.abc import Iterable, Iterator
from contextlib import suppress
from dataclasses import dataclass, replace
from typing import TYPE_CHECKING, TypeVar

from voxgauge._core import VERSION
from voxgauge.audio import is_capture
from voxgauge.audio.lookahead import pieces_of
from voxgauge.batch.fingerprint import Fingerprint, digest, take_fingerprint
from voxgauge.batch.outcome import Failure, FileResult, Outcome
from voxgauge.batch.pairs import Input, Legs, files_of
from voxgauge.batch.patterns import is_pattern
from voxgauge.engine.feeding import feed
from voxgauge.engine.options import Options
from voxgauge.errors import Error
from voxgauge.result import CallSummary, Result, combine, recording_fields
from voxgauge.scoring import score_file, score_legs, score_source
from voxgauge.tables.rows import as_text

if TYPE_CHECKING:
    from voxgauge.capture.calls import CapturedCall

# A smaller capture is scored before workers could start, so one of them takes it whole.
LARGE_CAPTURE_BYTES = 4 << 20

T = TypeVar("T")


@dataclass(frozen=True)
class FoundCall:
    """One call of a capture, not yet played."""

    file: str
    fingerprint: str
    call: "CapturedCall"

    @property
    def nbytes(self) -> int:
        return self.call.nbytes


Share = Input | FoundCall | Failure
"""The least that is sent to a worker."""


def words_for(error: Exception) -> str:
    if isinstance(error, OSError) and error.strerror:
        return error.strerror
    return str(error) if isinstance(error, Error) else f"unexpected {type(error).__name__}: {error}"


def _explain(path: str, file: str) -> str | None:
    """Why a folder or a pattern gave no files."""
    if file and os.path.isdir(path):
        try:
            os.listdir(path)
        except OSError as error:
            return error.strerror
        return "the folder holds no audio files"
    if is_pattern(file) and not os.path.lexists(path):
        return "no file has this name, or matches it as a pattern"
    return None


def _then_error(items: Iterable[T]) -> Iterator[T | Exception]:
    """One file must never end a batch, nor every resume of it, whatever it raises."""
    try:
        yield from items
    except Exception as error:
        yield error


def _numbered(items: Iterable[T], whole: Fingerprint) -> Iterator[tuple[T | Exception, str]]:
    """Each of a file's calls with its fingerprint. An error counts as the last."""
    calls, number = _then_error(items), 0
    held = next(calls, Error("it holds no call"))
    for number, call in enumerate(calls, 1):
        yield held, str(whole.of_call(number, is_last=False))
        held = call
    yield held, str(whole.of_call(number + 1, is_last=True))


def _of_call(result: Result, call: str, *notes: str) -> Result:
    summary = replace(result.call or CallSummary(), id=as_text(call))
    parties = [replace(p, call=summary, notes=(*p.notes, *notes)) for p in result.channels]
    return combine(parties)


def _outcome(result: Result, file: str, fingerprint: str, legs: tuple[str, ...] = ()) -> FileResult:
    return FileResult(**recording_fields(result), file=file, fingerprint=fingerprint, legs=legs)


class Job:
    """It is sent to each worker once, with its model."""

    def __init__(self, options: Options, *more_settings: object) -> None:
        """`more_settings` are whatever else decides the rows."""
        self.options = options
        self.folder = os.getcwd()  # A worker's own may be another.
        settings = repr((VERSION, options, *more_settings)).encode()
        self.settings = digest(settings + options.model._data, 8)

    def _path(self, file: str) -> str:
        return file and os.path.join(self.folder, file)

    def fingerprint(self, given: Input) -> Fingerprint:
        return take_fingerprint(self.settings, self.folder, files_of(given))

    def fail(self, share: Share, message: str) -> Failure:
        if isinstance(share, FoundCall):
            return Failure(share.file, f"call {share.call.id}: {message}", share.fingerprint)
        if isinstance(share, Failure):
            return share
        return Failure(files_of(share)[0], message, str(self.fingerprint(share)))

    def _failure(self, file: str, error: Exception, fingerprint: str) -> Failure:
        path = self._path(file)
        message = _explain(path, file) or words_for(error).removeprefix(f"{path}: ")
        return Failure(file, message, fingerprint)

    def _captured_calls(self, file: str) -> Iterator["CapturedCall"]:
        from voxgauge.capture.calls import find_calls

        with open(self._path(file), "rb", buffering=0) as capture:
            yield from find_calls(pieces_of(capture), self.options.capture)

    def _found_calls(self, file: str) -> Iterator[FoundCall | Failure]:
        for call, fingerprint in _numbered(self._captured_calls(file), self.fingerprint(file)):
            if isinstance(call, Exception):
                yield self._failure(file, call, fingerprint)
            else:
                yield FoundCall(file, fingerprint, call)

    def shares(self, given: Input) -> Iterable[Share]:
        """The calls of a large capture, for workers to share. Anything else stays whole."""
        if isinstance(given, str):
            path = self._path(given)
            with suppress(OSError, ValueError):
                if os.path.getsize(path) >= LARGE_CAPTURE_BYTES and is_capture(path):
                    return self._found_calls(given)
        return [given]

    def _play(self, found: FoundCall) -> Outcome:
        try:
            (result,) = feed(found.call.pieces(), self.options)
        except Exception as error:
            return self.fail(found, words_for(error))
        return _outcome(result, found.file, found.fingerprint)

    def _score_legs(self, legs: Legs) -> Iterator[Outcome]:
        """If they cannot be scored together, each is scored alone, so neither is lost."""
        whole, paths = self.fingerprint(legs), [self._path(file) for file in legs.files]
        if len(paths) == 1:
            (absent,) = {*legs.names} - {*legs.files}
            note = f"its other leg, {as_text(os.path.basename(absent))}, was not found"
        else:
            try:
                result = _of_call(score_legs(paths, self.options), legs.call)
            except Exception as error:
                reason = words_for(error).replace(os.path.join(self.folder, ""), "", 1)
                note = f"scored without its other leg: {as_text(reason)}"
            else:
                yield _outcome(result, legs.files[0], str(whole), legs.files)
                return
        for number, (file, path) in enumerate(zip(legs.files, paths, strict=True), 1):
            fingerprint = str(whole.of_call(number, is_last=number == len(paths)))
            try:
                result = _of_call(score_file(path, self.options), legs.call, note)
            except Exception as error:
                yield self._failure(file, error, fingerprint)
            else:
                yield _outcome(result, file, fingerprint)

    def _score_file(self, file: str) -> Iterator[Outcome]:
        whole = self.fingerprint(file)  # First, so that a change while the file is read shows.
        for result, fingerprint in _numbered(score_source(self._path(file), self.options), whole):
            if isinstance(result, Exception):
                yield self._failure(file, result, fingerprint)
            else:
                yield _outcome(result, file, fingerprint)

    def __call__(self, share: Share) -> Iterator[Outcome]:
        """An outcome for each recording. Whatever goes wrong with one gives a `Failure`."""
        if isinstance(share, Failure):
            yield share
        elif isinstance(share, FoundCall):
            yield self._play(share)
        elif isinstance(share, Legs):
            yield from self._score_legs(share)
        else:
            yield from self._score_file(share)
