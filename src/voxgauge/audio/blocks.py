"""Gives a recording whose parties share a rate as blocks of channels."""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass

import numpy as np

from voxgauge.audio.arrays import filled
from voxgauge.audio.decoded import Block
from voxgauge.audio.raw import RawForm
from voxgauge.audio.sources import Source, _name, open_recording
from voxgauge.errors import AudioError


@dataclass(frozen=True)
class Audio:
    samplerate: int
    channels: int
    blocks: Iterator[Block]
    notes: list[str]


@contextmanager
def open_audio(source: Source, raw: RawForm | None = None) -> Iterator[Audio]:
    with open_recording(source, raw) as (recording, pieces):
        notes: list[str] = []

        def blocks() -> Iterator[Block]:
            held: list[list[Block]] = [[] for _ in recording.parties]
            for party, samples in filled(recording, pieces):
                held[party] += [samples] * bool(len(samples))
                if all(held):
                    yield np.stack([own.pop(0) for own in held], 1)
            notes.extend([*recording.notes, *(missing.text for missing in recording.missing)])

        try:
            yield Audio(recording.parties[0].rate_hz, len(recording.parties), blocks(), notes)
        except AudioError as error:
            raise AudioError(
                f"{_name(source)}: " + str(error).removeprefix(f"{_name(source)}: ")
            ) from None


def first_channel(file: Audio) -> Block:
    return np.concatenate([np.zeros(0, np.float32), *(block[:, 0] for block in file.blocks)])
