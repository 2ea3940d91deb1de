"""The decoders that the core lacks, from the system's libraries or else from FFmpeg.

The libraries come first, since they have each codec's own concealment and comfort noise, and FFmpeg
has neither. Where a decoder offers no concealment, the core repeats pitch periods.
"""

import ctypes
import importlib.util
import weakref
from collections.abc import Callable, Iterable
from dataclasses import replace
from typing import Any, NamedTuple, cast

import numpy as np

from voxgauge._core import MAX_RATE_HZ, MIN_RATE_HZ, rtp
from voxgauge.audio.libraries import library, missing_packages
from voxgauge.capture import amr
from voxgauge.capture.payloads import G726_NAMES, PCM_NAMES, Encoding

_G729_FRAME_BYTES, _G729_SILENCE_BYTES = 10, 2
_GSM_FRAME_BYTES, _GSM_SIGNATURE = 33, 0xD
_G723_FRAME_BYTES = (24, 20, 4, 1)  # By the frame's two lowest bits.
_SPEEX_MODES = {8000: 0, 16000: 1, 32000: 2}
_SPEEX_FRAME_MODES = (*range(9), 13, 14)
_MOST_FRAMES = 24
_SPECTRUM_SAMPLES, _PACKING_MARGIN_DB = 80, 0.1


class UndecodableError(Exception):
    """Its text says why, and what to do about it."""


class Frames(NamedTuple):
    """What a payload holds."""

    frames: list[bytes]
    is_pausing: bool = False


Unpack = Callable[[bytes], Frames | None]


def _cut(payload: bytes, size: int) -> list[bytes]:
    return [payload[start : start + size] for start in range(0, len(payload), size)]


def _whole(payload: bytes) -> Frames:
    return Frames([payload])


def _g729_frames(payload: bytes) -> Frames | None:
    rest = len(payload) % _G729_FRAME_BYTES
    is_valid = rest in (0, _G729_SILENCE_BYTES)
    return Frames(_cut(payload, _G729_FRAME_BYTES), rest > 0) if is_valid else None


def _gsm_frames(payload: bytes) -> Frames | None:
    frames = _cut(payload, _GSM_FRAME_BYTES)
    is_valid = all(len(f) == _GSM_FRAME_BYTES and f[0] >> 4 == _GSM_SIGNATURE for f in frames)
    return Frames(frames) if is_valid else None


def _g723_frames(payload: bytes) -> Frames | None:
    frames: list[bytes] = []
    while payload and len(frames) < _MOST_FRAMES:
        size = _G723_FRAME_BYTES[payload[0] & 3]
        if size > len(payload):
            return None
        frames.append(payload[:size])
        payload = payload[size:]
    return Frames(frames, bool(frames) and frames[-1][0] & 3 > 1)


def _speex_frames(payload: bytes) -> Frames | None:
    """Frames follow each other bit by bit, so only the first one's mode can be checked."""
    return Frames([payload]) if payload[0] >> 3 in _SPEEX_FRAME_MODES else None


def _amr_unpacker(name: str, examples: list[bytes]) -> Unpack:
    family = amr.FAMILIES[name]
    is_octet_aligned = amr.packing(examples, family)

    def unpack(payload: bytes) -> Frames | None:
        if is_octet_aligned is None or not (found := amr.frames(payload, family, is_octet_aligned)):
            return None
        return Frames(found, found[-1][0] >> 3 in (family.silence_type, amr.NO_DATA))

    return unpack


def _ilbc_frame_bytes(examples: list[bytes]) -> int:
    """Frames of 20 ms have 38 bytes, and those of 30 ms have 50."""
    return max((38, 50), key=lambda size: sum(len(payload) % size == 0 for payload in examples))


def _unpacker(name: str, examples: list[bytes]) -> Unpack:
    if name in amr.FAMILIES:
        return _amr_unpacker(name, examples)
    if name == "iLBC":
        size = _ilbc_frame_bytes(examples)
        return lambda payload: None if len(payload) % size else Frames(_cut(payload, size))
    unpackers: dict[str, Unpack] = {
        "G729": _g729_frames,
        "GSM": _gsm_frames,
        "G723": _g723_frames,
        "speex": _speex_frames,
    }
    return unpackers.get(name, _whole)


class _Decoder:
    """What the core calls, as csrc/rtp/format.h describes it. Sound is 16-bit samples, as bytes."""

    is_pausing = False

    def __init__(self, encoding: Encoding, examples: list[bytes]) -> None:
        self._rate_hz = rate_hz(encoding)
        self._unpack = _unpacker(encoding.name, examples)
        self._open(encoding, examples)

    def _open(self, encoding: Encoding, examples: list[bytes]) -> None:
        raise NotImplementedError

    def _frame(self, frame: bytes) -> bytes:
        raise NotImplementedError

    def _own(self, handle: Any, release: Callable[[Any], object]) -> Any:
        if not handle:
            raise MemoryError("a decoder could not be made")
        weakref.finalize(self, release, handle)
        return handle

    def decode(self, payload: bytes) -> bytes:
        if not (found := self._unpack(payload)):
            return b""
        self.is_pausing = found.is_pausing
        return b"".join(map(self._frame, found.frames[:_MOST_FRAMES]))

    def conceal(self, count: int, next_payload: bytes) -> bytes:
        return b""

    def comfort_noise(self, count: int) -> bytes:
        return b""


def _repeat(make: Callable[[], bytes], count: int, frame_samples: int) -> bytes:
    """The whole frames that come nearest to `count` samples."""
    return b"".join(make() for _ in range(round(count / frame_samples)))


class _Spandsp(_Decoder):
    def _open(self, encoding: Encoding, examples: list[bytes]) -> None:
        lib, name = library("spandsp"), encoding.name
        linear, packed_left, packed_right, packed_for_voip = 0, 1, 2, 2
        if name == "G722":
            state, free = lib.g722_decode_init(None, 64000, 0), lib.g722_decode_free
            self._decode = lib.g722_decode
        elif name == "GSM":
            state, free = lib.gsm0610_init(None, packed_for_voip), lib.gsm0610_free
            self._decode = lib.gsm0610_decode
        else:
            packing = packed_left if name.startswith("AAL2") else packed_right
            state, free = lib.g726_init(None, 1000 * int(name[-2:]), linear, packing), lib.g726_free
            self._decode = lib.g726_decode
        self._state = self._own(state, free)

    def _frame(self, frame: bytes) -> bytes:
        most_samples_per_byte = 5  # GSM's.
        sound = ctypes.create_string_buffer(2 * most_samples_per_byte * (len(frame) + 1))
        return ctypes.string_at(sound, 2 * self._decode(self._state, sound, frame, len(frame)))


class _G729(_Decoder):
    _FRAME_SAMPLES = 80

    def _open(self, encoding: Encoding, examples: list[bytes]) -> None:
        self._lib = lib = library("bcg729")
        self._state = self._own(lib.initBcg729DecoderChannel(), lib.closeBcg729DecoderChannel)
        self._sound = ctypes.create_string_buffer(2 * self._FRAME_SAMPLES)

    def _run(self, frame: bytes, is_silence: bool) -> bytes:
        padded = frame.ljust(_G729_FRAME_BYTES, b"\0") if frame else None
        self._lib.bcg729Decoder(
            self._state, padded, len(frame), not frame, is_silence, 0, self._sound
        )
        return self._sound.raw

    def _frame(self, frame: bytes) -> bytes:
        return self._run(frame, len(frame) == _G729_SILENCE_BYTES)

    def conceal(self, count: int, next_payload: bytes) -> bytes:
        return _repeat(lambda: self._run(b"", False), count, self._FRAME_SAMPLES)

    def comfort_noise(self, count: int) -> bytes:
        return _repeat(lambda: self._run(b"", True), count, self._FRAME_SAMPLES)


class _Amr(_Decoder):
    def _open(self, encoding: Encoding, examples: list[bytes]) -> None:
        self._family = amr.FAMILIES[encoding.name]
        if self._family is amr.WIDEBAND:
            lib = library("opencore-amrwb")
            self._state, self._decode = self._own(lib.D_IF_init(), lib.D_IF_exit), lib.D_IF_decode
        else:
            lib = library("opencore-amrnb")
            self._state = self._own(lib.Decoder_Interface_init(), lib.Decoder_Interface_exit)
            self._decode = lib.Decoder_Interface_Decode
        self._frame_samples = round(amr.FRAME_S * self._rate_hz)
        self._sound = ctypes.create_string_buffer(2 * self._frame_samples)

    def _frame(self, frame: bytes) -> bytes:
        longest_frame_bytes = 64
        self._decode(self._state, frame.ljust(longest_frame_bytes, b"\0"), self._sound, 0)
        return self._sound.raw

    def _without_data(self, frame_type: int, count: int) -> bytes:
        return _repeat(lambda: self._frame(amr.header(frame_type)), count, self._frame_samples)

    def conceal(self, count: int, next_payload: bytes) -> bytes:
        return self._without_data(self._family.lost_type, count)

    def comfort_noise(self, count: int) -> bytes:
        return self._without_data(amr.NO_DATA, count)


class _Opus(_Decoder):
    _SHORTEST_FRAME_SAMPLES, _LONGEST_PACKET_SAMPLES = 120, 5760

    def _open(self, encoding: Encoding, examples: list[bytes]) -> None:
        self._lib = lib = library("opus")
        decoder = lib.opus_decoder_create(self._rate_hz, 1, None)
        self._state = self._own(decoder, lib.opus_decoder_destroy)
        self._sound = ctypes.create_string_buffer(2 * self._rate_hz)

    def _run(self, payload: bytes, count: int, from_redundancy: bool = False) -> bytes:
        count = min(count, self._rate_hz) // self._SHORTEST_FRAME_SAMPLES
        made = self._lib.opus_decode(
            self._state,
            payload or None,
            len(payload),
            self._sound,
            count * self._SHORTEST_FRAME_SAMPLES,
            from_redundancy,
        )
        return ctypes.string_at(self._sound, 2 * max(made, 0))

    def decode(self, payload: bytes) -> bytes:
        self.is_pausing = len(payload) <= 2  # A frame with nothing in it begins a pause.
        return self._run(payload, self._LONGEST_PACKET_SAMPLES)

    def conceal(self, count: int, next_payload: bytes) -> bytes:
        """The next packet may carry a coarse copy of the last frame that was lost."""
        return self._run(next_payload, count, bool(next_payload))

    def comfort_noise(self, count: int) -> bytes:
        return self._run(b"", count)


class _Speex(_Decoder):
    def _open(self, encoding: Encoding, examples: list[bytes]) -> None:
        self._lib = lib = library("speex")
        mode = lib.speex_lib_get_mode(_SPEEX_MODES[self._rate_hz])
        self._state = self._own(lib.speex_decoder_init(mode), lib.speex_decoder_destroy)
        self._bits = (ctypes.c_void_p * 16)()  # Room for a SpeexBits.
        lib.speex_bits_init(self._bits)
        self._own(self._bits, lib.speex_bits_destroy)
        self._frame_samples = self._rate_hz // 50
        self._sound = ctypes.create_string_buffer(2 * self._frame_samples)

    def _run(self, bits: Any) -> bytes:
        failed = self._lib.speex_decode_int(self._state, bits, self._sound)
        return b"" if failed else self._sound.raw

    def _frame(self, frame: bytes) -> bytes:
        """It is a whole payload, since only decoding finds where each frame ends."""
        self._lib.speex_bits_read_from(self._bits, frame, len(frame))
        sounds: list[bytes] = []
        while len(sounds) < _MOST_FRAMES and (sound := self._run(self._bits)):
            sounds.append(sound)
            if self._lib.speex_bits_remaining(self._bits) < 8:
                break
        return b"".join(sounds)

    def conceal(self, count: int, next_payload: bytes) -> bytes:
        return _repeat(lambda: self._run(None), count, self._frame_samples)


class _Ffmpeg(_Decoder):
    def _open(self, encoding: Encoding, examples: list[bytes]) -> None:
        import av

        self._av, name = av, encoding.name
        self._context = cast(Any, av.CodecContext.create(_SOURCES[name].ffmpeg, "r"))
        self._context.sample_rate, self._context.layout = self._rate_hz, "mono"
        if name in G726_NAMES:
            self._context.options = {"bits_per_coded_sample": str(int(name[-2:]) // 8)}
        elif name == "iLBC":
            self._context.options = {"block_align": str(_ilbc_frame_bytes(examples))}
        self._to_pcm = av.AudioResampler("s16", "mono", self._rate_hz)
        # It cannot decode these codecs' frames of silence, which are shorter than any of speech.
        self._least_bytes = {"G729": _G729_FRAME_BYTES, "AMR": 7, "AMR-WB": 7}.get(name, 1)

    def _frame(self, frame: bytes) -> bytes:
        if len(frame) < self._least_bytes:
            return b""
        try:
            decoded: Iterable[Any] = self._context.decode(self._av.Packet(frame))
            parts = [part for whole in decoded for part in self._to_pcm.resample(whole)]
        except (self._av.FFmpegError, ValueError):
            return b""
        return b"".join(bytes(part.planes[0])[: 2 * part.samples] for part in parts)


class _Source(NamedTuple):
    ffmpeg: str
    library: str | None = None
    decoder: type[_Decoder] = _Ffmpeg


_SOURCES = {
    "G722": _Source("g722", "spandsp", _Spandsp),
    **{
        name: _Source("g726" if name.startswith("AAL2") else "g726le", "spandsp", _Spandsp)
        for name in G726_NAMES
    },
    "GSM": _Source("gsm", "spandsp", _Spandsp),
    "G729": _Source("g729", "bcg729", _G729),
    "AMR": _Source("amrnb", "opencore-amrnb", _Amr),
    "AMR-WB": _Source("amrwb", "opencore-amrwb", _Amr),
    "opus": _Source("libopus", "opus", _Opus),
    "speex": _Source("speex", "speex", _Speex),
    "G723": _Source("g723_1"),
    "iLBC": _Source("ilbc"),
}


def rate_hz(encoding: Encoding) -> int:
    """Of the decoded sound. G.722's clock runs at half of that, by an old mistake."""
    if encoding.name in (*PCM_NAMES, "speex", "opus", "AMR-WB"):
        return encoding.clock_hz
    return 16000 if encoding.name == "G722" else 8000


def is_valid(encoding: Encoding, examples: list[bytes]) -> bool:
    """Whether most payloads have the codec's shape, as far as that shows without decoding."""
    unpack = _unpacker(encoding.name, examples)
    return 2 * sum(unpack(payload) is not None for payload in examples) >= len(examples)


def _installed(encoding: Encoding) -> type[_Decoder]:
    source = _SOURCES[encoding.name]
    packages = missing_packages([source.library]) if source.library else []
    if source.library and not packages:
        return source.decoder
    if importlib.util.find_spec("av"):
        return _Ffmpeg
    ways = [f"apt-get install {package}" for package in packages] + ["pip install '.[ffmpeg]'"]
    raise UndecodableError(
        f"no decoder for {encoding.name} is installed; to get one, run: "
        + ", or in a checkout: ".join(ways)
    )


def _as_packed(stated: Encoding, examples: list[bytes]) -> Encoding:
    """Many phones fill G.726's bytes from the other end than they state. Decoded in the wrong
    order, speech has noise added to it, which raises the mean level of its spectrum."""

    def level_db(encoding: Encoding) -> float:
        decoder, size = _installed(encoding)(encoding, examples), _SPECTRUM_SAMPLES
        sounds = (np.frombuffer(decoder.decode(payload), np.int16) for payload in examples)
        frames = [sound[: len(sound) // size * size].reshape(-1, size) for sound in sounds]
        spectra = np.fft.rfft(np.concatenate([np.zeros((1, size)), *frames]) * np.hanning(size))
        return float(np.mean(20 * np.log10(np.abs(spectra) + 1)))

    plain_name = stated.name.removeprefix("AAL2-")
    other = replace(stated, name=f"AAL2-{plain_name}" if stated.name == plain_name else plain_name)
    return other if level_db(other) < level_db(stated) - _PACKING_MARGIN_DB else stated


def _is_little_endian(examples: list[bytes]) -> bool:
    """Some senders of L16 do not swap their bytes. Read the wrong way, any sound is far louder."""
    data = b"".join(payload[: len(payload) // 2 * 2] for payload in examples)
    little, big = (np.abs(np.frombuffer(data, order).astype(int)).sum() for order in ("<i2", ">i2"))
    return bool(2 * little < big)


def open_decoder(encoding: Encoding, examples: list[bytes]) -> rtp.Decoder:
    """`examples` are some of the payloads. Raises UndecodableError."""
    name, rate = encoding.name, rate_hz(encoding)
    if name not in _SOURCES and name not in PCM_NAMES:
        raise UndecodableError(f"voxgauge has no decoder for {name}")
    if not MIN_RATE_HZ <= rate <= MAX_RATE_HZ or (name == "speex" and rate not in _SPEEX_MODES):
        raise UndecodableError(f"{name} cannot be decoded at {rate} Hz")
    if name in PCM_NAMES:
        law = "L16LE" if name == "L16" and _is_little_endian(examples) else name
        return rtp.Decoder.pcm(law, rate, encoding.channels)
    if not is_valid(encoding, examples):
        raise UndecodableError(f"the payloads are not valid {name}; they may be encrypted")

    if name in G726_NAMES:
        encoding = _as_packed(encoding, examples)
    return rtp.Decoder.hosted(_installed(encoding)(encoding, examples), rate)
