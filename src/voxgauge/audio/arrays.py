"""Gives a recording as plain samples at their true times, with silence in its gaps."""

from collections.abc import Iterable, Iterator

import numpy as np

from voxgauge.audio.decoded import BLOCK_SAMPLES, Block
from voxgauge.audio.raw import RawForm
from voxgauge.audio.recording import Gap, Recording, Samples
from voxgauge.audio.sources import Source, open_recording

_INT16_STEP = np.float32(2**-15)


def filled(recording: Recording, pieces: Iterable[Samples | Gap]) -> Iterator[Samples]:
    """Every piece as float32 samples, in fixed memory however long a gap is."""
    owed = [0.0] * len(recording.parties)  # Fractions of a sample add up over many gaps.
    for piece in pieces:
        if isinstance(piece, Samples):
            is_float = piece.samples.dtype.kind == "f"
            yield piece if is_float else Samples(piece.party, piece.samples * _INT16_STEP)
            continue
        owed[piece.party] += piece.seconds * recording.parties[piece.party].rate_hz
        while (count := min(round(owed[piece.party]), BLOCK_SAMPLES)) > 0:
            owed[piece.party] -= count
            yield Samples(piece.party, np.zeros(count, np.float32))


def read_parties(source: Source, raw: RawForm | None = None) -> list[tuple[Block, int]]:
    """The whole of each party's audio, and its rate."""
    with open_recording(source, raw) as (recording, pieces):
        blocks = [[np.zeros(0, np.float32)] for _ in recording.parties]
        for party, samples in filled(recording, pieces):
            blocks[party].append(samples.copy())
    return [
        (np.concatenate(own), party.rate_hz)
        for own, party in zip(blocks, recording.parties, strict=True)
    ]


def read_mono(source: Source) -> tuple[Block, int]:
    """The whole of a file's first channel, and its rate."""
    return read_parties(source)[0]
