"""Decodes what libsndfile cannot, through PyAV. Importing this needs the `ffmpeg` extra."""

import itertools
from collections.abc import Iterator
from contextlib import ExitStack
from types import SimpleNamespace
from typing import Any, BinaryIO

import av
import numpy as np
from av.container import InputContainer

from voxgauge.audio.decoded import (
    BLOCK_SAMPLES,
    CUT_OFF,
    Audio,
    Block,
    Notes,
    UnknownFormError,
    check_layout,
)
from voxgauge.audio.lookahead import Lookahead
from voxgauge.audio.raw import FFMPEG_ENCODINGS, RawForm
from voxgauge.errors import AudioError

# Others, such as playlists, would have FFmpeg open whatever files and addresses they name.
_CONTAINERS = "aac,aiff,amr,asf,au,caf,flac,matroska,mov,mp3,nistsphere,ogg,w64,wav"
# These state a length. For the rest, FFmpeg estimates one.
_TIMED_CONTAINERS = {"matroska", "mov"}
_LENGTH_TOLERANCE_S = 0.25


def _samples(frame: av.AudioFrame) -> Block:
    stored = frame.to_ndarray()
    stored = stored.T if frame.format.is_planar else stored.reshape(frame.samples, -1)
    samples: Block = stored.astype(np.float32)
    if stored.dtype.kind != "f":
        samples *= 2.0 ** (1 - 8 * stored.itemsize)
        samples -= stored.dtype.kind == "u"
    return samples


def _is_cut_off(container: InputContainer, end_s: float) -> bool:
    stream = container.streams.audio[0]
    if _TIMED_CONTAINERS.isdisjoint(container.format.name.split(",")):
        return False
    if stream.duration and stream.time_base:
        return end_s < stream.duration * stream.time_base - _LENGTH_TOLERANCE_S
    stated_s = (container.duration or 0) / av.time_base
    return len(container.streams) == 1 and end_s < stated_s - _LENGTH_TOLERANCE_S


def _frames(container: InputContainer, notes: Notes) -> Iterator[tuple[int, Block]]:
    """Each frame's rate and samples. A packet that cannot be decoded keeps its place in time."""
    rate_hz = channels = failures = 0
    end_s = 0.0
    try:
        for packet in container.demux(audio=0):
            length_s = float((packet.duration or 0) * (packet.time_base or 0))
            if packet.pts is not None:
                end_s = float(packet.pts * packet.time_base) + length_s
            try:
                frames: list[Any] = packet.decode()
            except av.FFmpegError:
                failures += 1
                if rate_hz:
                    yield rate_hz, np.zeros((round(min(length_s, 1) * rate_hz), channels), "f4")
                continue
            for frame in frames:
                rate_hz, channels = frame.sample_rate, frame.layout.nb_channels
                check_layout(rate_hz, channels)
                yield rate_hz, _samples(frame)
    except av.FFmpegError as error:
        if not rate_hz:
            raise AudioError(f"not readable as audio: {error.strerror}") from error
        notes.append(f"the file is cut off or damaged at {end_s:.1f} s: {error.strerror}")
    else:
        if _is_cut_off(container, end_s):
            notes.append(CUT_OFF)
    if failures:
        notes.append(f"{failures} of its packets could not be decoded, and count as silence")


def _blocks(
    frames: Iterator[tuple[int, Block]], rate_hz: int, channels: int, least_samples: int
) -> Iterator[Block]:
    held, size = [], 0
    for frame_rate_hz, samples in frames:
        if (frame_rate_hz, samples.shape[1]) != (rate_hz, channels):
            raise AudioError("its sample rate or its number of channels changes part of the way in")
        held.append(samples)
        if (size := size + samples.size) >= least_samples:
            yield np.concatenate(held)
            held, size = [], 0
    yield from held


def decode(
    file: BinaryIO | Lookahead, raw: RawForm | None, notes: Notes, stack: ExitStack
) -> Audio:
    """A `Lookahead` is read as a pipe: forwards, and with no frame held back."""
    is_pipe = isinstance(file, Lookahead)
    if not isinstance(file, Lookahead):
        file.seek(0)
    # FFmpeg is not told the file's name, which it would take as a hint and a base for others.
    methods = ("read",) if is_pipe else ("read", "seek", "tell")
    nameless: Any = SimpleNamespace(**{name: getattr(file, name) for name in methods})
    demuxer, options = FFMPEG_ENCODINGS[raw.encoding] if raw else (None, {})
    limits = {"format_whitelist": demuxer or _CONTAINERS, "protocol_whitelist": "none"}
    try:
        container = stack.enter_context(
            av.open(nameless, format=demuxer, container_options=options | limits)
        )
    except av.FFmpegError as error:
        raise UnknownFormError(
            "not readable as audio: its form is unknown, or it is damaged or cut off"
        ) from error
    if (tracks := len(container.streams.audio)) > 1:
        notes.append(f"only the first of its {tracks} audio tracks is scored")
    frames = _frames(container, notes)
    if not tracks or not (first := next(frames, None)):
        raise UnknownFormError("not readable as audio: it holds none that can be decoded")
    rate_hz, channels = first[0], first[1].shape[1]
    frames = itertools.chain([first], frames)
    blocks = _blocks(frames, rate_hz, channels, 1 if is_pipe else BLOCK_SAMPLES)
    return Audio(rate_hz, channels, blocks, notes)
