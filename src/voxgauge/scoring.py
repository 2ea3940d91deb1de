"""Scores a whole recording."""

import io
import os
from collections.abc import Iterable, Sequence
from typing import Any, BinaryIO, cast

from numpy.typing import ArrayLike, NDArray

from voxgauge.audio import Source, open_audio, read_blocks
from voxgauge.errors import AudioError, UsageError
from voxgauge.model import ModelSource, resolve_model
from voxgauge.result import Result, Scale, worst_channel
from voxgauge.samples import MAX_CHANNELS, check_rate, check_samples, split_channels
from voxgauge.stream import Stream


def score(
    audio: Source | ArrayLike,
    rate: int | None = None,
    *,
    method: str | None = None,
    scale: Scale | None = None,
    model: ModelSource = None,
) -> Result:
    """Estimates how listeners would rate a recording. Each channel is scored apart.

    Args:
        audio: A path, a binary file object, or an array of shape (samples,) or (samples, channels).
            Floats have full scale at 1, and integers at the limit of their type.
        rate: The array's sample rate in hertz, from 8000 to 192000. A file states its own.
        method: "neural", the default, "p563", "anique", "augmented" or "hmm".
        scale: "wideband", the default for "neural", or "narrowband", which the others use.
        model: A model file to use in place of the shipped weights, or a loaded `Model`.

    Returns:
        The result of the worst channel that holds speech, with all of them in `channels`. Audio
        that cannot be rated, such as silence, has a `status` that says so and no `mos`.

    Raises:
        AudioError: The file cannot be read, or the samples are not usable audio.
        ModelError: The model file cannot be read.
        UsageError: An argument is missing or is not one of those accepted.
    """
    model = resolve_model(method, model)

    def run(rate_hz: int, channels: int, blocks: Iterable[Sequence[NDArray[Any]]]) -> Result:
        streams = [Stream(rate_hz, scale=scale, model=model) for _ in range(channels)]
        for block in blocks:
            for stream, samples in zip(streams, block, strict=True):
                stream.push(samples)
        return worst_channel([stream.finish() for stream in streams])

    if isinstance(audio, bytes | bytearray):
        raise UsageError(
            "the audio is bytes; pass a file's bytes in io.BytesIO, or samples as an array"
        )
    if isinstance(audio, io.TextIOBase):
        raise UsageError("the file is open as text; open it as binary, with mode rb")
    if not (isinstance(audio, str | os.PathLike) or hasattr(audio, "read")):
        columns = split_channels(check_samples(audio))
        return run(check_rate(rate), len(columns), [columns])
    with open_audio(cast(str | BinaryIO, audio)) as file:
        if rate not in (None, file.samplerate):
            raise AudioError(f"the file is at {file.samplerate} Hz, but the rate given is {rate!r}")
        if file.channels > MAX_CHANNELS:
            raise AudioError(
                f"it has {file.channels} channels; at most {MAX_CHANNELS} are accepted"
            )
        return run(file.samplerate, file.channels, map(split_channels, read_blocks(file)))
