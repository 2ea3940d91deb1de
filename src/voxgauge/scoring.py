"""Scores a whole recording."""

import io
import os
from collections.abc import Iterator, Sequence
from contextlib import ExitStack, contextmanager
from typing import TYPE_CHECKING, Any, cast

import numpy as np
from numpy.typing import ArrayLike

from voxgauge.audio import RawForm, Source, open_recording, open_source
from voxgauge.audio.legs import Opened, join_legs, open_arrays
from voxgauge.audio.samples import MAX_CHANNELS, check_rate, check_samples, split_channels
from voxgauge.engine.feeding import SampleError, feed, feed_one
from voxgauge.engine.options import Options as Options
from voxgauge.errors import AudioError, UsageError
from voxgauge.model import Method, ModelSource
from voxgauge.models.devices import Device
from voxgauge.result import Result, Scale

if TYPE_CHECKING:
    from voxgauge.capture.options import PayloadTypes

Audio = Source | bytes | bytearray | ArrayLike


def _is_file(audio: object) -> bool:
    return isinstance(audio, str | os.PathLike | bytes | bytearray) or hasattr(audio, "read")


def _named(audio: object, message: str) -> AudioError:
    name = audio if isinstance(audio, str | os.PathLike) else getattr(audio, "name", None)
    return AudioError(f"{name}: {message}" if name and _is_file(audio) else message)


@contextmanager
def _naming(*sources: object) -> Iterator[None]:
    """There is one source, or one for each party."""
    try:
        yield
    except SampleError as error:
        raise _named(sources[error.party % len(sources)], str(error)) from None


@contextmanager
def open_any(
    audio: Audio, rate: int | None, raw: RawForm | None = None, capture: Any = None
) -> Iterator[Opened]:
    """The one recording in a file, a file's bytes or an array. A file's `rate` is optional."""
    if isinstance(audio, io.TextIOBase):
        raise UsageError("the file is open as text; open it as binary, with mode rb")
    if not _is_file(audio):
        if raw:
            raise UsageError("raw describes a file, but the audio is an array; pass its bytes")
        yield open_arrays(split_channels(check_samples(audio)), check_rate(rate))
        return
    source = io.BytesIO(audio) if isinstance(audio, bytes | bytearray) else cast(Source, audio)
    with open_recording(source, raw, capture) as opened:
        if rate not in (None, own := opened[0].parties[0].rate_hz) and not raw:
            raise _named(source, f"the file is at {own} Hz, but the rate given is {rate!r}")
        yield opened


def score_source(source: Source, options: Options) -> Iterator[Result]:
    """A result for each recording in a file: one, unless it is a capture."""
    with _naming(source), open_source(source, options.raw, options.capture) as pieces:
        yield from feed(pieces, options)


def score_file(audio: Audio, options: Options, rate: int | None = None) -> Result:
    """As `score`, with its settings already checked."""
    with _naming(audio), open_any(audio, rate, options.raw, options.capture) as opened:
        return feed_one(*opened, options)


def score_array(samples: ArrayLike, rate: int, options: Options) -> Result:
    return score_file(samples, options, rate)


def score_legs(
    legs: Sequence[Audio], options: Options, rate: int | Sequence[int | None] | None = None
) -> Result:
    """As `score_call`, with its settings already checked."""
    if _is_file(legs) or not hasattr(legs, "__len__") or not 1 <= len(legs) <= MAX_CHANNELS:
        raise UsageError(
            f"the legs must be a list of 1 to {MAX_CHANNELS} files or arrays, one for each party"
        )
    rates: list[Any] = list(cast(Any, rate)) if np.ndim(cast(Any, rate)) else [rate] * len(legs)
    if len(rates) != len(legs):
        raise UsageError(f"there are {len(legs)} legs, but {len(rates)} rates were given")
    with _naming(*legs), ExitStack() as stack:
        opened = [
            stack.enter_context(open_any(leg, own_rate, options.raw))
            for leg, own_rate in zip(legs, rates, strict=True)
        ]
        for number, (recording, _) in enumerate(opened):
            if (count := len(recording.parties)) > 1:
                raise _named(legs[number], f"leg {number} has {count} channels, but a leg has one")
        return feed_one(*join_legs(opened), options)


def score(
    audio: Audio,
    rate: int | None = None,
    *,
    method: Method | None = None,
    scale: Scale | None = None,
    model: ModelSource = None,
    raw: str | None = None,
    channels: int | None = None,
    srmr: bool = False,
    device: Device | None = None,
    jitter_buffer: str | None = None,
    payload_types: "PayloadTypes | None" = None,
    identities: bool = False,
) -> Result:
    """Estimates how listeners would rate a recording. Each channel gets its own score.

    Args:
        audio: A path, a binary file object, a file's bytes, or an array or tensor of shape
            (samples,), (samples, channels) or (channels, samples). Floats have full scale at 1, and
            integers at the limit of their type. Two channels are the two parties of a call.
        rate: The sample rate in hertz of an array or of raw audio, from 8000 to 192000.
        method: "neural", the default, "p563", "anique", "augmented", "hmm" or "gan".
        scale: "wideband", the default for "neural", or "narrowband", which the others use. A
            model trained on a corpus also has "fullband".
        model: A model file to use in place of the shipped weights, or a loaded `Model`.
        raw: The encoding of a file that has no header, such as "s16le", "alaw" or "ulaw".
        channels: How many channels are interleaved in raw audio. The default is 1.
        srmr: Whether to measure SRMR too, which takes about as long as the rest.
        device: "cpu", or for "gan" also "cuda".
        jitter_buffer: For a capture, the listener's buffer, such as "adaptive" or "fixed:60".
        payload_types: For a capture without its signalling, such as {96: "opus"}.
        identities: For a capture, whether `call` says who called whom.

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
        jitter_buffer=jitter_buffer,
        payload_types=payload_types,
        identities=identities,
    )
    return score_file(audio, options, rate)


def score_call(
    legs: Sequence[Audio],
    rate: int | Sequence[int | None] | None = None,
    *,
    method: Method | None = None,
    scale: Scale | None = None,
    model: ModelSource = None,
    raw: str | None = None,
    srmr: bool = False,
    device: Device | None = None,
) -> Result:
    """Scores a call whose parties were stored apart, as `score` does a file that holds them all.

    Args:
        legs: A file or an array for each party. They start at the same time, and may differ in
            rate and length.
        rate: The sample rate of arrays or of raw audio, or a list with one for each leg.

    The other arguments, the result and the errors are those of `score`.
    """
    if raw and not isinstance(rate, int | None):
        raise UsageError("raw legs share one rate, but a list of rates was given")
    options = Options.of(
        method=method,
        scale=scale,
        model=model,
        raw=raw,
        rate=cast(int | None, rate) if raw else None,
        srmr=srmr,
        device=device,
    )
    return score_legs(legs, options, rate)


def features(
    audio: Audio,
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
