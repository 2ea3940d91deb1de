"""Writes a call as it was heard, with a channel for each party."""

import re
import wave
from collections.abc import Iterable, Iterator
from typing import BinaryIO

import numpy as np
from numpy.typing import NDArray

from voxgauge.audio import Gap, Recording, Samples, filled
from voxgauge.errors import AudioError

_MOST_NAME_CHARACTERS = 48
_MOST_WAV_BYTES = 0xFFFF0000


def file_name(capture_name: str, number: int, call_id: str) -> str:
    """An id is whatever its sender wrote, so only its plainest characters are kept."""
    stem = re.sub(r"(\.(pcapng|pcap|cap))?(\.gz)?$", "", capture_name, count=1, flags=re.IGNORECASE)
    plain_id = re.sub(r"[^A-Za-z0-9_-]+", "_", call_id)
    return f"{stem[:_MOST_NAME_CHARACTERS]}-{number:03}-{plain_id[:_MOST_NAME_CHARACTERS]}.wav"


def _side_by_side(
    recording: Recording, pieces: Iterable[Samples | Gap]
) -> Iterator[NDArray[np.float32]]:
    waiting = [np.zeros(0, np.float32) for _ in recording.parties]
    for party, samples in filled(recording, pieces):
        waiting[party] = np.concatenate([waiting[party], samples])
        if count := min(map(len, waiting)):
            yield np.stack([own[:count] for own in waiting], axis=1)
            waiting = [own[count:] for own in waiting]
    count = max(map(len, waiting))
    yield np.stack([np.pad(own, (0, count - len(own))) for own in waiting], axis=1)


def write_wav(file: BinaryIO, recording: Recording, pieces: Iterable[Samples | Gap]) -> None:
    """As 16-bit samples, which is what the codecs give. The parties must have one rate."""
    with wave.open(file, "wb") as output:
        output.setnchannels(len(recording.parties))
        output.setsampwidth(2)
        output.setframerate(recording.parties[0].rate_hz)
        size = 0
        for block in _side_by_side(recording, pieces):
            samples = np.clip(np.rint(block * 32768), -32768, 32767).astype(np.int16)
            if (size := size + samples.nbytes) > _MOST_WAV_BYTES:
                raise AudioError("the call is too long for a WAV file, which holds 4 GB")
            output.writeframesraw(samples.tobytes())
