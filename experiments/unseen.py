"""Simulated calls by the speakers that training held out, in noises that it never heard."""

import tempfile
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Any

import numpy as np
import soundfile

import voxgauge
from voxgauge.audio import find_audio, read_mono
from voxgauge.training.simulator.chain import Chain, Step
from voxgauge.training.simulator.clip import CLIP_FRAMES, degrade
from voxgauge.training.simulator.sources import Sources

STUDIO = ("vctk", "voicebank56")
GAIN = np.float32(0.05)  # -26 dBov


class Unseen:
    """The recorded noises are NOIZEUS's, and the rooms are synthetic."""

    def __init__(self, data: Path, clips: int, folders: Sequence[str] = STUDIO) -> None:
        self.data, self.clips = data, clips
        self._noises = tempfile.TemporaryDirectory()
        for folder in (data / "noizeus").glob("*_0dB"):
            pairs = zip(find_audio(folder), find_audio(data / "noizeus" / "clean"), strict=True)
            noise = np.concatenate([read_mono(a)[0] - read_mono(b)[0] for a, b in pairs])
            soundfile.write(Path(self._noises.name, f"{folder.name}.wav"), noise, 8000)
        self.sources = Sources([data / "clean" / f for f in folders], [Path(self._noises.name)])
        self._speakers = [s for s in self.sources.speakers if s.split == "validation"]

    def call(self, number: int, steps: Sequence[Step], frames: int = CLIP_FRAMES) -> Chain:
        """A number always has the same speech."""
        speaker = self._speakers[number % len(self._speakers)]
        return degrade(speaker, frames, steps, self.sources, np.random.default_rng([99, number]))

    def calls(self, steps: Sequence[Step]) -> Iterator[Chain]:
        return (self.call(number, steps) for number in range(self.clips))

    def mean(self, steps: Sequence[Step], **options: Any) -> float:
        results = (score(call, **options) for call in self.calls(steps))
        return float(np.mean([r.mos for r in results if r.mos is not None]))


def score(call: Chain, **options: Any) -> voxgauge.Result:
    return voxgauge.score(call.signal * GAIN, call.rate_hz, **options)
