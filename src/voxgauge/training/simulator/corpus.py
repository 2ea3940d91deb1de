"""A simulated corpus on disk. docs/simulator.md describes the folder."""

import hashlib
import io
import json
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
import soundfile
from numpy.typing import NDArray

from voxgauge.audio import read_mono
from voxgauge.errors import UsageError
from voxgauge.training.simulator.chain import Chain
from voxgauge.training.simulator.signals import FRAMES_PER_S, LEVEL_DBOV, Signal, amplitude

MANIFEST = "manifest.jsonl"
KINDS = ("clips", "references", "frames")  # Its folders.


def _flac(signal: Signal, rate_hz: int) -> bytes:
    gain = min(amplitude(LEVEL_DBOV), 0.99 / (np.abs(signal).max() + 1e-9))
    file = io.BytesIO()
    soundfile.write(file, signal * gain, rate_hz, "PCM_16", format="FLAC", compression_level=0)
    return file.getvalue()


@dataclass(frozen=True)
class Clip:
    folder: Path
    entry: dict[str, Any]
    """Its line of the manifest."""

    def path(self, kind: str, suffix: str = ".flac") -> Path:
        return self.folder / kind / f"{self.entry['number']:06}{suffix}"

    @property
    def key(self) -> str:
        """Identifies the clip by all that determines it, so that labels can be kept and reused."""
        recipe = {name: value for name, value in self.entry.items() if name != "measured"}
        return hashlib.sha256(json.dumps(recipe, sort_keys=True).encode()).hexdigest()[:12]

    @property
    def has_speech(self) -> bool:
        return bool(self.entry["speaker"])

    @property
    def rate_hz(self) -> int:
        return int(self.entry["rate_hz"])

    def signal(self) -> Signal:
        return read_mono(self.path("clips"))[0]

    def crop(self, frames: slice) -> Signal:
        """These 10 ms frames of the signal."""
        return self.signal().reshape(-1, self.rate_hz // FRAMES_PER_S)[frames].ravel()

    def reference(self) -> Signal:
        return read_mono(self.path("references"))[0]

    def frames(self) -> dict[str, NDArray[Any]]:
        """Each of the simulator's marks, and `origin`, for every 10 ms."""
        table = np.load(self.path("frames", ".npy"))
        return {name: table[name] for name in table.dtype.names}

    def write(self, chain: Chain) -> None:
        for kind in KINDS:
            (self.folder / kind).mkdir(exist_ok=True)
        clip = _flac(chain.signal, chain.rate_hz)
        undamaged = np.array_equal(chain.signal, chain.reference)
        self.path("clips").write_bytes(clip)
        reference = clip if undamaged else _flac(chain.reference, chain.rate_hz)
        self.path("references").write_bytes(reference)
        columns = {**chain.marks, "origin": chain.origins}
        table = np.empty(chain.frame_count, [(name, c.dtype) for name, c in columns.items()])
        for name, column in columns.items():
            table[name] = column
        np.save(self.path("frames", ".npy"), table)


def whole_lines(path: Path) -> Iterator[str]:
    """The lines of a log, less a last one that an interrupted run left unfinished."""
    with path.open(encoding="utf-8", newline="") as file:
        yield from (line for line in file if line.endswith("\n"))


def drop_unfinished_line(path: Path) -> None:
    """Readies a log, which need not exist, to be appended to."""
    with path.open("a+b") as file:
        file.seek(0)
        file.truncate(file.read().rfind(b"\n") + 1)


def read_manifest(folder: Path) -> list[dict[str, Any]]:
    return [json.loads(line) for line in whole_lines(folder / MANIFEST)]


def read_corpus(folder: Path) -> list[Clip]:
    if not (folder / MANIFEST).is_file():
        raise UsageError(f"{folder} has no {MANIFEST}; make a corpus with `voxgauge simulate`")
    clips = [Clip(folder, entry) for entry in read_manifest(folder)]
    if clips and "steps" not in clips[0].entry:
        raise UsageError(f"{folder} holds whole calls, which have no labels; use another --mix")
    return clips
