"""Scores a whole recording."""

import io
import os
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from typing import Any, cast

from numpy.typing import ArrayLike, NDArray

from voxgauge.audio import RawForm, Source, open_audio
from voxgauge.audio.samples import check_rate, check_samples, split_channels
from voxgauge.errors import AudioError, UsageError
from voxgauge.model import Model, ModelSource, resolve_model, resolve_scale
from voxgauge.models.devices import Device
from voxgauge.result import Result, Scale, worst_channel
from voxgauge.stream import Stream


@dataclass(frozen=True)
class Options:
    """All that decides a result, but for the audio. Resuming is keyed on each field's repr."""

    model: Model
    scale: Scale
    raw: RawForm | None = None
    srmr: bool = False

    @classmethod
    def of(
        cls,
        *,
        method: str | None = None,
        scale: Scale | None = None,
        model: ModelSource = None,
        raw: str | None = None,
        rate: int | None = None,
        channels: int | None = None,
        srmr: bool = False,
        device: Device | None = None,
    ) -> "Options":
        """Checks the arguments of `score`. `rate` and `channels` are those of `raw`."""
        if raw is None and (rate, channels) != (None, None):
            name = "channels" if rate is None else "rate"
            raise UsageError(
                f"--{name} describes raw audio, so it needs --raw (in Python, {name}= needs raw=)"
            )
        model = resolve_model(method, model, device)
        form = None if raw is None else RawForm.of(raw, rate, channels)
        return cls(model, resolve_scale(scale, model), form, bool(srmr))

    def stream(self, rate_hz: int, **more: Any) -> Stream:
        return Stream(rate_hz, scale=self.scale, model=self.model, srmr=self.srmr, **more)


def finish(streams: Iterable[Stream], notes: Sequence[str] = ()) -> Result:
    """A recording's result, from a stream for each channel, with what was amiss with its file."""
    results = [stream.finish() for stream in streams]
    return worst_channel([replace(r, flags=(*r.flags, *notes)) if notes else r for r in results])


def _fed(
    options: Options, rate_hz: int, channels: int, blocks: Iterable[Sequence[NDArray[Any]]]
) -> list[Stream]:
    streams = [options.stream(rate_hz) for _ in range(channels)]
    for block in blocks:
        for stream, samples in zip(streams, block, strict=True):
            stream.push(samples)
    return streams


def score_file(source: Source, options: Options, rate: int | None = None) -> Result:
    """`rate`, if given, must be the file's."""
    with open_audio(source, options.raw) as file:
        if rate not in (None, file.samplerate):
            raise AudioError(f"the file is at {file.samplerate} Hz, but the rate given is {rate!r}")
        blocks = map(split_channels, file.blocks)
        return finish(_fed(options, file.samplerate, file.channels, blocks), file.notes)


def score(
    audio: Source | ArrayLike,
    rate: int | None = None,
    *,
    method: str | None = None,
    scale: Scale | None = None,
    model: ModelSource = None,
    raw: str | None = None,
    channels: int | None = None,
    srmr: bool = False,
    device: Device | None = None,
) -> Result:
    """Estimates how listeners would rate a recording. Each channel is scored apart.

    Args:
        audio: A path, a binary file object, or an array of shape (samples,) or (samples, channels).
            Floats have full scale at 1, and integers at the limit of their type.
        rate: The sample rate in hertz of an array or of raw audio, from 8000 to 192000.
        method: "neural", the default, "p563", "anique", "augmented", "hmm" or "gan".
        scale: "wideband", the default for "neural", or "narrowband", which the others use.
        model: A model file to use in place of the shipped weights, or a loaded `Model`.
        raw: The encoding of a file that has no header, such as "s16le", "alaw" or "ulaw".
        channels: How many channels are interleaved in raw audio. The default is 1.
        srmr: Whether to measure SRMR too, which takes about as long as the rest.
        device: "cpu", or for "gan" also "cuda".

    Returns:
        The result of the worst channel that holds speech, with all of them in `channels`. Audio
        that cannot be rated, such as silence, has a `status` that says so and no `mos`.

    Raises:
        AudioError: The file cannot be read, or the samples are not usable audio.
        DependencyError: The file's form needs the `ffmpeg` extra.
        ModelError: The model file cannot be read.
        UsageError: An argument is missing or is not one of those accepted.
    """
    options = Options.of(
        method=method,
        scale=scale,
        model=model,
        raw=raw,
        rate=None if raw is None else rate,
        channels=channels,
        srmr=srmr,
        device=device,
    )
    if isinstance(audio, bytes | bytearray):
        raise UsageError(
            "the audio is bytes; pass a file's bytes in io.BytesIO, or samples as an array"
        )
    if isinstance(audio, io.TextIOBase):
        raise UsageError("the file is open as text; open it as binary, with mode rb")
    if isinstance(audio, str | os.PathLike) or hasattr(audio, "read"):
        return score_file(cast(Source, audio), options, None if raw else rate)
    if raw:
        raise UsageError("raw describes a file, but the audio is an array; use io.BytesIO")
    columns = split_channels(check_samples(audio))
    return finish(_fed(options, check_rate(rate), len(columns), [columns]))


def features(
    audio: Source | ArrayLike,
    rate: int | None = None,
    *,
    channel: int | None = None,
    raw: str | None = None,
    channels: int | None = None,
) -> dict[str, float]:
    """The 43 P.563 parameters, then four moments of each of ANIQUE+'s 69 features, by name.

    `audio`, `rate`, `raw` and `channels` are as for `score`. A recording of several channels needs
    `channel`, counted from 0. One of several windows gets the means of their features, weighted by
    speech time.

    Raises:
        AudioError: As `score` does, and if the channel has too little speech to be measured.
    """
    results = score(audio, rate, method="augmented", raw=raw, channels=channels).channels
    if channel is None and len(results) == 1:
        channel = 0
    if channel not in range(len(results)):
        raise UsageError(
            f"the recording has {len(results)} channels; choose one, counting from channel=0"
        )
    result = results[channel or 0]
    if result.status != "ok":
        raise AudioError(f"there are no features to measure: {result.message}")
    return dict(result.parameters)
