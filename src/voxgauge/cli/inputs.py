"""Takes a command's paths through scoring, one file after another."""

from collections.abc import Iterator, Sequence
from pathlib import Path

import click

import voxgauge
from voxgauge.audio import find_audio
from voxgauge.result import Scale


def _is_folder(path: str) -> bool:
    return bool(path) and Path(path).is_dir()


class Batch:
    def __init__(self, paths: Sequence[str]) -> None:
        self._files: list[str] = []
        for path in paths:
            found = [str(file) for file in find_audio(Path(path))] if _is_folder(path) else []
            self._files += found or [path]
        self._failures = 0

    def score(
        self, model: voxgauge.Model, scale: Scale | None
    ) -> Iterator[tuple[str, voxgauge.Result | str]]:
        """Each file with its result, or with the reason why it could not be read."""
        for file in self._files:
            try:
                if _is_folder(file):
                    raise voxgauge.AudioError("the folder holds no audio files")
                yield file, voxgauge.score(file, model=model, scale=scale)
            except voxgauge.AudioError as error:
                self._failures += 1
                yield file, str(error).removeprefix(f"{file}: ")

    def finish(self) -> None:
        if self._failures:
            raise click.ClickException(
                f"{self._failures} of {len(self._files)} files could not be read; see their rows"
            )
