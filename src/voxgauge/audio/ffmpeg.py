"""Decodes what libsndfile cannot, through PyAV. Importing this needs the `ffmpeg` extra."""

from collections.abc import Callable, Generator
from types import SimpleNamespace
from typing import Any, BinaryIO

import av
import numpy as np
from av.container import InputContainer

from voxgauge.audio.decoded import (
    BLOCK_SAMPLES,
    CUT_OFF,
    DAMAGED,
    UNDECODABLE,
    Block,
    Decoded,
    Jump,
    Loss,
    Sound,
    UnknownFormError,
    check_layout,
    tracks_left_out,
)
from voxgauge.audio.lookahead import Lookahead
from voxgauge.audio.raw import FFMPEG_ENCODINGS
from voxgauge.audio.timestamps import Stamped, find_gaps, is_opus_silence

# Others, such as playlists, would have FFmpeg open whatever files and addresses they name.
_CONTAINERS = "aac,aiff,amr,asf,au,caf,flac,matroska,mov,mp3,nistsphere,ogg,w64,wav"
# These store timestamps and a length. For the rest, FFmpeg only counts and estimates.
_TIMED_CONTAINERS = {"asf", "matroska", "mov"}
_LENGTH_TOLERANCE_S = 0.25
# Muxers stamp the packets of these codecs loosely, since their blocks overlap by varying amounts.
_LOOSE_CODECS = ("vorbis", "wma")
_LOOSE_TIMESTAMP_S = 0.2
_TIMESTAMP_ERROR_S = 0.004  # Matroska rounds to milliseconds.
_MAX_CLUSTER_HEAD_BYTES = 96
# In these codecs, no encoder writes a packet of zeros, though the decoder may accept one.
_NEVER_ZERO = {"aac", "alac", "flac", "opus", "speex", "vorbis"}
_AMR_SILENCE_BYTES = 6


class _Reader:
    """Stands in for a file, and keeps what reading it raises.

    PyAV would print Ctrl-C and carry on. Python raises it on entering a function, before any `try`
    there, but a generator resumes inside its `try`.
    """

    def __init__(self, file: BinaryIO | Lookahead) -> None:
        self.error: BaseException | None = None
        reading = self._reading(file.read)
        next(reading)
        # FFmpeg is not told the file's name, which it would take as a hint and a base for others.
        self.file = SimpleNamespace(read=reading.send)
        if not isinstance(file, Lookahead):
            file.seek(0)
            self.file.seek, self.file.tell = file.seek, file.tell

    def _reading(self, read: Callable[[int], bytes]) -> Generator[bytes, int, None]:
        try:
            size = yield b""
            while True:
                size = yield read(size)
        except GeneratorExit:
            raise
        except BaseException as error:
            self.error = error
        while True:
            yield b""

    def check(self) -> None:
        if self.error:
            raise self.error


def _sound(frame: av.AudioFrame) -> Sound:
    stored = frame.to_ndarray()
    stored = stored.T if frame.format.is_planar else stored.reshape(frame.samples, -1)
    samples: Block = stored.astype(np.float32)
    if stored.dtype.kind != "f":
        samples *= 2.0 ** (1 - 8 * stored.itemsize)
        samples -= stored.dtype.kind == "u"
    return Sound(frame.sample_rate, samples)


class _Track:
    """The first audio track of a container."""

    def __init__(self, container: InputContainer) -> None:
        self._container, self._stream = container, container.streams.audio[0]
        self._codec: str = self._stream.codec_context.codec.canonical_name
        self._form: str = container.format.name.partition(",")[0]
        self._unit_s = float(self._stream.time_base or 0)
        self._end_s = 0.0

    def _frames(self, packet: Any) -> list[Any] | None:
        """None if the packet cannot be decoded."""
        if self._codec in _NEVER_ZERO and packet.size > 8 and not any(memoryview(packet)):
            return None
        try:
            return list(packet.decode())
        except av.FFmpegError:
            return None

    def _stamped(self) -> Generator[Stamped, None, None]:
        layout, frame_s, next_byte = None, 0.0, 0
        was_silence = skipped_bytes = False
        for packet in self._container.demux():
            if self._form == "matroska" and packet.pos is not None:
                # FFmpeg passes over what is damaged without a word.
                skipped_bytes |= 0 < next_byte < packet.pos - _MAX_CLUSTER_HEAD_BYTES
                next_byte = max(next_byte, packet.pos) + packet.size
            if packet.stream is not self._stream:
                continue
            length_s = (packet.duration or 0) * self._unit_s
            if packet.pts is not None:
                self._end_s = packet.pts * self._unit_s + length_s
            if (frames := self._frames(packet)) is None:
                seconds = min(length_s, frame_s or 1) or frame_s
                is_pause = self._codec.startswith("amr") and packet.size <= _AMR_SILENCE_BYTES
                yield Stamped(
                    Jump(seconds, True) if is_pause else Loss(UNDECODABLE, seconds), seconds
                )
            for frame in frames or ():
                if layout != (layout := (frame.sample_rate, frame.layout.nb_channels)):
                    check_layout(*layout)
                frame_s = frame.samples / frame.sample_rate
                start_s = None if frame.pts is None else frame.pts * self._unit_s
                is_damage = skipped_bytes or self._form == "asf"
                yield Stamped(_sound(frame), frame_s, start_s, was_silence, is_damage)
                skipped_bytes = False
            was_silence = self._codec == "opus" and is_opus_silence(packet.size)

    def _is_cut_off(self) -> bool:
        container, stream = self._container, self._stream
        if self._form in ("asf", "mov") and stream.duration:
            return self._end_s < stream.duration * self._unit_s - _LENGTH_TOLERANCE_S
        stated_s = (container.duration or 0) / av.time_base
        is_stated = self._form == "matroska" and len(container.streams) == 1
        return is_stated and self._end_s < stated_s - _LENGTH_TOLERANCE_S

    def decode(self) -> Decoded:
        try:
            if self._form in _TIMED_CONTAINERS:
                is_loose = self._codec.startswith(_LOOSE_CODECS) or self._form == "asf"
                error_s = _LOOSE_TIMESTAMP_S if is_loose else _TIMESTAMP_ERROR_S
                starts_at_zero = self._form == "asf" and bool(self._stream.duration)
                yield from find_gaps(self._stamped(), error_s, starts_at_zero)
            else:
                yield from (stamped.item for stamped in self._stamped())
        except av.FFmpegError:
            yield Loss(DAMAGED)
        else:
            if self._is_cut_off():
                yield Loss(CUT_OFF)


def _in_blocks(items: Decoded) -> Decoded:
    """Joins frames, since each push into the core has a cost."""
    held: list[Block] = []
    layout, size = (0, 0), 0
    for item in items:
        own = (item.rate_hz, item.samples.shape[1]) if isinstance(item, Sound) else None
        if held and (own != layout or size >= BLOCK_SAMPLES):
            yield Sound(layout[0], np.concatenate(held))
            held, size = [], 0
        if own and isinstance(item, Sound):
            held.append(item.samples)
            layout, size = own, size + item.samples.size
        else:
            yield item
    if held:
        yield Sound(layout[0], np.concatenate(held))


def decode(file: BinaryIO | Lookahead, encoding: str | None, is_pipe: bool) -> Decoded:
    reader = _Reader(file)
    demuxer, options = FFMPEG_ENCODINGS.get(encoding or "", (encoding, {}))
    limits = {"format_whitelist": demuxer or _CONTAINERS, "protocol_whitelist": "none"}
    source: Any = reader.file
    try:
        container = av.open(source, format=demuxer, container_options=options | limits)
    except av.FFmpegError as error:
        reader.check()
        raise UnknownFormError(
            "not readable as audio: its form is unknown, or it is damaged or cut off"
        ) from error
    with container:
        reader.check()
        tracks = container.streams.audio
        if not tracks or tracks[0].codec_context is None:
            raise UnknownFormError("not readable as audio: it holds none that can be decoded")
        if len(tracks) > 1:
            yield tracks_left_out(len(tracks))
        items = _Track(container).decode()
        for item in items if is_pipe else _in_blocks(items):
            reader.check()
            yield item
        reader.check()
