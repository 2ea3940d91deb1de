"""The work that a batch does on one file, wherever it runs."""

import os

import voxgauge
from voxgauge.batch.fingerprint import Fingerprint, digest, take_fingerprint
from voxgauge.batch.outcome import Failure, FileResult, Outcome
from voxgauge.batch.patterns import is_pattern
from voxgauge.errors import Error
from voxgauge.result import recording_fields
from voxgauge.scoring import Options, score_file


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


class Job:
    """It is sent to each worker once, with its model."""

    def __init__(self, options: Options) -> None:
        self.options = options
        self.folder = os.getcwd()  # A worker's own may be another.
        settings = repr((voxgauge.__version__, options)).encode()
        self.settings = digest(settings + options.model._data, 8)

    def _path(self, file: str) -> str:
        return file and os.path.join(self.folder, file)

    def fingerprint(self, file: str) -> Fingerprint:
        return take_fingerprint(self.settings, self.folder, file)

    def fail(self, file: str, message: str) -> Failure:
        return Failure(file, message, str(self.fingerprint(file)))

    def __call__(self, file: str) -> Outcome:
        path = self._path(file)
        fingerprint = str(self.fingerprint(file))  # First, so that a change while it is read shows.
        try:
            result = score_file(path, self.options)
        except Error as error:
            return self.fail(file, _explain(path, file) or str(error).removeprefix(f"{path}: "))
        return FileResult(**recording_fields(result), file=file, fingerprint=fingerprint)
