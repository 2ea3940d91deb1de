"""Makes audio files of every supported form, and reads them back by each route."""

import io
import struct
import sys
from contextlib import contextmanager
from fractions import Fraction
from pathlib import Path
from typing import NamedTuple

import av
import numpy as np
import pytest
import soundfile

import voxgauge.audio
from voxgauge.audio import Gap, filled, open_recording

FORMS = Path(__file__).parent / "forms"


class Pipe(io.RawIOBase):
    """Cannot seek, and gives a few bytes at a time."""

    def __init__(self, data, piece=997):
        self._data, self._piece = io.BytesIO(data), piece

    def read(self, size=-1):
        return self._data.read(min(size, self._piece))


def encoded(samples, rate, kind, subtype=None, **more):
    soundfile.write(file := io.BytesIO(), samples, rate, subtype, format=kind, **more)
    return file.getvalue()


def decoded(data, **form):
    with soundfile.SoundFile(io.BytesIO(data), **form) as file:
        return file.read(file.frames, "float32"), file.samplerate


def muxed(
    samples,
    rate,
    kind,
    codec,
    bit_rate=None,
    options=None,
    *,
    edit=None,
    tracks=1,
    path=None,
    **more,
):
    """Through FFmpeg. `edit` takes each packet and its time, and gives a new time or None.

    Some options of a muxer need a real file, for which `path` is used.
    """
    file, samples = io.BytesIO(), np.atleast_2d(np.asarray(samples, np.float32).T)
    layout = "mono" if len(samples) == 1 else "stereo"
    with av.open(
        str(path) if path else file, "w", format=kind, container_options=options
    ) as container:
        streams = [container.add_stream(codec, rate, more, layout=layout) for _ in range(tracks)]
        for stream in streams:
            if bit_rate:
                stream.codec_context.bit_rate = bit_rate
        for stream in streams:
            packets = []
            for at in range(0, samples.shape[1], 1024):
                frame = av.AudioFrame.from_ndarray(
                    samples[:, at : at + 1024].copy(), "fltp", layout
                )
                frame.sample_rate, frame.pts, frame.time_base = rate, at, Fraction(1, rate)
                packets += stream.encode(frame)
            for packet in packets + stream.encode(None):
                if edit:
                    if (time_s := edit(packet, float(packet.pts * packet.time_base))) is None:
                        continue
                    packet.pts = packet.dts = round(time_s / packet.time_base)
                container.mux(packet)
    return path.read_bytes() if path else file.getvalue()


def outage(start_s, end_s):
    return lambda packet, time_s: None if start_s <= time_s < end_s else time_s


def as_asterisk_writes(g723):
    return b"".join(
        struct.pack(">IH", 0, 24) + g723[at : at + 24] for at in range(0, len(g723), 24)
    )


def _sndfile(kind, subtype, **more):
    return lambda samples, rate, **_: encoded(samples, rate, kind, subtype, **more)


def _ffmpeg(*form, **options):
    return lambda samples, rate, **more: muxed(samples, rate, *form, **options, **more)


def _stored(name):
    return lambda samples, rate, **_: (FORMS / name).read_bytes()


class Form(NamedTuple):
    encode: object
    rate: int = 16000
    needs_extra: bool = False
    has_timestamps: bool = False
    states_length: bool = True
    slack_s: float = 0.03
    """How exactly it keeps time."""


_RAW = {"rate": 8000, "states_length": False}
_TIMED = {"needs_extra": True, "has_timestamps": True}
EVERY_FORM = {
    "pcm.wav": Form(_sndfile("WAV", "PCM_16")),
    "ulaw.wav": Form(_sndfile("WAV", "ULAW"), 8000),
    "rifx.wav": Form(_sndfile("WAV", "PCM_24", endian="BIG")),
    "ima.wav": Form(_sndfile("WAV", "IMA_ADPCM")),
    "ms.wav": Form(_sndfile("WAV", "MS_ADPCM")),
    "gsm.wav": Form(_sndfile("WAV", "GSM610"), 8000),
    "mp3.wav": Form(_ffmpeg("wav", "libmp3lame")),
    "g722.wav": Form(_ffmpeg("wav", "g722"), needs_extra=True),
    "pcm.rf64": Form(_sndfile("RF64", "PCM_16")),
    "pcm.w64": Form(_sndfile("W64", "PCM_16")),
    "ima.w64": Form(_sndfile("W64", "IMA_ADPCM")),
    "pcm.aiff": Form(_sndfile("AIFF", "PCM_16")),
    "ima.aifc": Form(_sndfile("AIFF", "IMA_ADPCM")),
    "ulaw.au": Form(_sndfile("AU", "ULAW"), 8000),
    "g721.au": Form(_sndfile("AU", "G721_32"), 8000),
    "pcm.caf": Form(_sndfile("CAF", "PCM_16")),
    "alac.caf": Form(_sndfile("CAF", "ALAC_16")),
    "pcm.sph": Form(_sndfile("NIST", "PCM_16")),
    "a.flac": Form(_sndfile("FLAC", "PCM_16")),
    "ffmpeg.flac": Form(_ffmpeg("flac", "flac")),
    "vbr.mp3": Form(_sndfile("MP3", None)),
    "cbr.mp3": Form(_sndfile("MP3", None, bitrate_mode="CONSTANT", compression_level=0.2), 44100),
    "bare.mp3": Form(
        _ffmpeg("mp3", "libmp3lame", None, {"write_xing": "0", "id3v2_version": "0"}),
        states_length=False,
    ),
    "a.mp2": Form(_ffmpeg("mp2", "mp2", 64000), 32000, states_length=False),
    "vorbis.ogg": Form(_sndfile("OGG", "VORBIS")),
    "sndfile.opus": Form(_sndfile("OGG", "OPUS")),
    "ffmpeg.opus": Form(_ffmpeg("ogg", "libopus", 24000), has_timestamps=True),
    "flac.oga": Form(_ffmpeg("ogg", "flac"), **_TIMED),
    "a.spx": Form(_stored("clip.spx"), 8000, needs_extra=True),
    "opus.webm": Form(_ffmpeg("webm", "libopus", 24000), **_TIMED),
    "live.webm": Form(
        _ffmpeg("webm", "libopus", 24000, {"live": "1"}), **_TIMED, states_length=False
    ),
    "aac.mka": Form(_ffmpeg("matroska", "aac"), **_TIMED),
    "pcm.mka": Form(_ffmpeg("matroska", "pcm_s16le"), 8000, needs_extra=True),
    "aac.m4a": Form(_ffmpeg("ipod", "aac"), **_TIMED),
    "alac.m4a": Form(_ffmpeg("ipod", "alac"), **_TIMED),
    "opus.mp4": Form(_ffmpeg("mp4", "libopus", 24000), 48000, **_TIMED),
    "fragments.mp4": Form(
        _ffmpeg("mp4", "aac", None, {"movflags": "empty_moov", "frag_duration": "500000"}),
        **_TIMED,
        states_length=False,
    ),
    "a.wma": Form(_ffmpeg("asf", "wmav2", 32000), needs_extra=True, slack_s=0.3),
    "a.aac": Form(_ffmpeg("adts", "aac"), needs_extra=True, states_length=False),
    "a.amr": Form(_stored("clip.amr"), needs_extra=True, **_RAW),
    "a.awb": Form(_stored("clip.awb"), needs_extra=True, states_length=False),
    "a.sln": Form(_sndfile("RAW", "PCM_16"), **_RAW),
    "a.gsm": Form(_sndfile("RAW", "GSM610"), **_RAW),
    "a.vox": Form(_sndfile("RAW", "VOX_ADPCM"), **_RAW),
    "a.g722": Form(_ffmpeg("g722", "g722"), needs_extra=True, states_length=False),
    "a.g726-32": Form(_ffmpeg("g726le", "g726le", 32000), needs_extra=True, **_RAW),
    "a.g723": Form(_ffmpeg("g723_1", "g723_1", 6300), needs_extra=True, **_RAW),
    "a.g723sf": Form(
        lambda samples, rate: as_asterisk_writes(muxed(samples, rate, "g723_1", "g723_1", 6300)),
        needs_extra=True,
        **_RAW,
    ),
    "a.g729": Form(_stored("clip.g729"), needs_extra=True, **_RAW),
}
ROUTES = ("path", "object", "pipe")


@contextmanager
def without_extra():
    with pytest.MonkeyPatch.context() as patch:
        patch.setitem(sys.modules, "av", None)
        patch.delitem(sys.modules, "voxgauge.audio.ffmpeg", raising=False)
        patch.delattr(voxgauge.audio, "ffmpeg", raising=False)
        yield


class Heard(NamedTuple):
    """What a file gives, with the samples of its first party."""

    samples: np.ndarray
    rate: int
    gaps: list
    """The start, the length and whether it is lost, of each."""
    missing: list
    notes: list

    @property
    def seconds(self):
        return len(self.samples) / self.rate


def source_of(data, path, route):
    if route == "path":
        path.write_bytes(data)
        return path
    source = io.BytesIO(data) if route == "object" else Pipe(data, 4001)
    source.name = path.name
    return source


def hear(source):
    blocks, gaps = [np.zeros(0, np.float32)], []
    with open_recording(io.BytesIO(source) if isinstance(source, bytes) else source) as (
        recording,
        pieces,
    ):
        rate = recording.parties[0].rate_hz
        for piece in pieces:
            if piece.party == 0:
                if isinstance(piece, Gap):
                    gaps.append((sum(map(len, blocks)) / rate, piece.seconds, piece.lost))
                blocks += [own.samples.copy() for own in filled(recording, [piece])]
    return Heard(np.concatenate(blocks), rate, gaps, recording.missing, recording.notes)
