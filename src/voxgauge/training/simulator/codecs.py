"""Real speech codecs. Each encodes 16-bit audio, sends the packets through a link, and decodes
what comes back, concealing the packets that are None."""

import ctypes
from collections.abc import Callable, Iterator, Sequence
from contextlib import ExitStack
from dataclasses import dataclass
from functools import partial
from typing import Any

import av
import numpy as np
from numpy.typing import NDArray

from voxgauge.audio.libraries import fresh_library, library

Pcm = NDArray[np.int16]
Received = Sequence[bytes | None]

MAX_PACKET = 1500


@dataclass(frozen=True)
class Job:
    pcm: Pcm
    """A whole number of the codec's frames."""
    rate_hz: int
    frame: int
    kbps: float
    dtx: bool
    link: Callable[[list[bytes]], Received]
    cleanup: ExitStack

    def own(self, handle: Any, release: Callable[[Any], object]) -> Any:
        if not handle:
            raise ValueError(f"the codec refuses {self.kbps} kbit/s at {self.rate_hz} Hz")
        self.cleanup.callback(release, handle)
        return handle

    def addresses(self, pcm: Pcm) -> range:
        return range(pcm.ctypes.data, pcm.ctypes.data + pcm.nbytes, 2 * self.frame)

    def run(
        self, encode: Callable[[int, Any], int], decode: Callable[[bytes | None, int], object]
    ) -> Pcm:
        """`encode(frame, buffer)` returns the packet's size; `decode(packet, frame)` fills it."""
        buffer = ctypes.create_string_buffer(MAX_PACKET)
        packets = [ctypes.string_at(buffer, encode(at, buffer)) for at in self.addresses(self.pcm)]
        decoded = np.zeros_like(self.pcm)
        for packet, at in zip(self.link(packets), self.addresses(decoded), strict=True):
            decode(packet, at)
        return decoded


def _spandsp(job: Job, name: str, starts: tuple[str, str], *settings: int) -> Pcm:
    """These codecs define no concealment, so they get pitch repetition as in G.711 appendix I."""
    lib = library("spandsp")
    encoder, decoder = (
        job.own(getattr(lib, f"{start}_init")(None, *settings), getattr(lib, f"{start}_free"))
        for start in starts
    )
    concealer = job.own(lib.plc_init(None), lib.plc_free)

    def decode(packet: bytes | None, at: int) -> None:
        if packet is None:
            lib.plc_fillin(concealer, at, job.frame)
        else:
            getattr(lib, f"{name}_decode")(decoder, at, packet, len(packet))
            lib.plc_rx(concealer, at, job.frame)

    encode = getattr(lib, f"{name}_encode")
    return job.run(lambda at, buffer: encode(encoder, buffer, at, job.frame), decode)


def _g711(job: Job, law: int) -> Pcm:
    return _spandsp(job, "g711", ("g711", "g711"), law)


def _g722(job: Job) -> Pcm:
    return _spandsp(job, "g722", ("g722_encode", "g722_decode"), int(job.kbps * 1000), 0)


def _g726(job: Job) -> Pcm:
    linear, packed_left = 0, 1
    return _spandsp(job, "g726", ("g726", "g726"), int(job.kbps * 1000), linear, packed_left)


def _gsm(job: Job) -> Pcm:
    packed_for_voip = 2
    return _spandsp(job, "gsm0610", ("gsm0610", "gsm0610"), packed_for_voip)


def _g729(job: Job) -> Pcm:
    lib = library("bcg729")
    encoder = job.own(lib.initBcg729EncoderChannel(job.dtx), lib.closeBcg729EncoderChannel)
    decoder = job.own(lib.initBcg729DecoderChannel(), lib.closeBcg729DecoderChannel)
    size, speech_size = ctypes.c_uint8(), 10

    def encode(at: int, buffer: Any) -> int:
        lib.bcg729Encoder(encoder, at, buffer, ctypes.byref(size))
        return size.value

    def decode(packet: bytes | None, at: int) -> None:
        # Annex B's untransmitted frames are passed as silence descriptors without a payload.
        silence = packet is not None and len(packet) < speech_size
        lib.bcg729Decoder(decoder, packet or None, len(packet or b""), not packet, silence, 0, at)

    return job.run(encode, decode)


def _amr_packet(packet: bytes | None, lost_header: bytes) -> bytes:
    return (packet or lost_header).ljust(64, b"\0")


AMR_NB_KBPS = (4.75, 5.15, 5.9, 6.7, 7.4, 7.95, 10.2, 12.2)
AMR_WB_KBPS = (6.6, 8.85, 12.65, 14.25, 15.85, 18.25, 19.85, 23.05, 23.85)


def _amr_nb(job: Job) -> Pcm:
    lib, mode = library("opencore-amrnb"), AMR_NB_KBPS.index(job.kbps)
    encoder = job.own(lib.Encoder_Interface_init(job.dtx), lib.Encoder_Interface_exit)
    decoder = job.own(lib.Decoder_Interface_init(), lib.Decoder_Interface_exit)
    return job.run(
        lambda at, buffer: lib.Encoder_Interface_Encode(encoder, mode, at, buffer, 0),
        lambda packet, at: lib.Decoder_Interface_Decode(
            decoder, _amr_packet(packet, b"\x7c"), at, 0
        ),
    )


def _amr_wb(job: Job) -> Pcm:
    sender, receiver = library("vo-amrwbenc"), library("opencore-amrwb")
    mode = AMR_WB_KBPS.index(job.kbps)
    encoder = job.own(sender.E_IF_init(), sender.E_IF_exit)
    decoder = job.own(receiver.D_IF_init(), receiver.D_IF_exit)
    return job.run(
        lambda at, buffer: sender.E_IF_encode(encoder, mode, at, buffer, job.dtx),
        lambda packet, at: receiver.D_IF_decode(decoder, _amr_packet(packet, b"\x74"), at, 0),
    )


def _opus(job: Job, application: int) -> Pcm:
    lib = library("opus")
    encoder = job.own(
        lib.opus_encoder_create(job.rate_hz, 1, application, None), lib.opus_encoder_destroy
    )
    decoder = job.own(lib.opus_decoder_create(job.rate_hz, 1, None), lib.opus_decoder_destroy)
    set_bitrate, set_complexity, set_dtx = 4002, 4010, 4016
    for request, value in (set_bitrate, job.kbps * 1000), (set_complexity, 5), (set_dtx, job.dtx):
        lib.opus_encoder_ctl(encoder, request, int(value))
    return job.run(
        lambda at, buffer: lib.opus_encode(encoder, at, job.frame, buffer, MAX_PACKET),
        lambda packet, at: lib.opus_decode(decoder, packet, len(packet or b""), at, job.frame, 0),
    )


def _speex(job: Job) -> Pcm:
    lib = library("speex")
    mode = lib.speex_lib_get_mode(job.rate_hz > 8000)
    encoder = job.own(lib.speex_encoder_init(mode), lib.speex_encoder_destroy)
    decoder = job.own(lib.speex_decoder_init(mode), lib.speex_decoder_destroy)
    set_bitrate = 18  # Takes the best mode at or under the rate.
    lib.speex_encoder_ctl(
        encoder, set_bitrate, ctypes.byref(ctypes.c_int32(round(job.kbps * 1000)))
    )
    bits = (ctypes.c_void_p * 16)()  # Room for a SpeexBits.
    lib.speex_bits_init(bits)
    job.own(bits, lib.speex_bits_destroy)

    def encode(at: int, buffer: Any) -> int:
        lib.speex_bits_reset(bits)
        lib.speex_encode_int(encoder, at, bits)
        return int(lib.speex_bits_write(bits, buffer, MAX_PACKET))

    def decode(packet: bytes | None, at: int) -> None:
        if packet:
            lib.speex_bits_read_from(bits, packet, len(packet))
        lib.speex_decode_int(decoder, bits if packet else None, at)

    return job.run(encode, decode)


def _codec2(job: Job) -> Pcm:
    # Its random phases come from a static generator that cannot be seeded.
    lib = job.cleanup.enter_context(fresh_library("codec2"))
    state = job.own(lib.codec2_create({3.2: 0, 2.4: 1}[job.kbps]), lib.codec2_destroy)

    def encode(at: int, buffer: Any) -> int:
        lib.codec2_encode(state, buffer, at)
        return int(lib.codec2_bytes_per_frame(state))

    return job.run(encode, lambda packet, at: lib.codec2_decode(state, at, packet))


def _lc3(job: Job) -> Pcm:
    lib, frame_us, pcm_16_bit = library("lc3"), 10_000, 0
    sender, receiver = (
        ctypes.create_string_buffer(size_of(frame_us, job.rate_hz))
        for size_of in (lib.lc3_encoder_size, lib.lc3_decoder_size)
    )
    encoder = lib.lc3_setup_encoder(frame_us, job.rate_hz, 0, sender)
    decoder = lib.lc3_setup_decoder(frame_us, job.rate_hz, 0, receiver)
    size = round(job.kbps * frame_us / 8000)

    def encode(at: int, buffer: Any) -> int:
        lib.lc3_encode(encoder, pcm_16_bit, at, 1, size, buffer)
        return size

    return job.run(
        encode, lambda packet, at: lib.lc3_decode(decoder, packet, size, pcm_16_bit, at, 1)
    )


def _ffmpeg(job: Job, encoder_name: str, decoder_name: str) -> Pcm:
    encoder: Any = av.CodecContext.create(encoder_name, "w")
    decoder: Any = av.CodecContext.create(decoder_name, "r")
    for context in encoder, decoder:
        context.sample_rate, context.layout = job.rate_hz, "mono"
    encoder.format, encoder.bit_rate = encoder.codec.audio_formats[0], round(job.kbps * 1000)
    frame = av.AudioFrame.from_ndarray(job.pcm[None], format="s16", layout="mono")
    frame.sample_rate = job.rate_hz
    packets = encoder.encode(frame) + encoder.encode(None)
    decoder.extradata = encoder.extradata

    def decoded() -> Iterator[Pcm]:
        to_pcm = av.AudioResampler("s16")
        for packet in packets:
            for part in decoder.decode(av.Packet(bytes(packet))):
                yield from (np.asarray(f.to_ndarray()[0], np.int16) for f in to_pcm.resample(part))

    return np.concatenate(list(decoded()))


@dataclass(frozen=True)
class Codec:
    run: Callable[[Job], Pcm]
    kbps: dict[int, tuple[float, ...]]
    """The bit rates that it takes at each sample rate."""
    delay: dict[int, int]
    """Samples from input to output, at each sample rate."""
    frame_ms: int = 20
    conceals: bool = True
    header_bytes: int | None = None
    """Bit errors spare this much of each packet. None if the decoder cannot take bit errors."""


_OPUS_VOIP, _OPUS_LOW_DELAY = 2048, 2051

CODECS = {
    "alaw": Codec(partial(_g711, law=0), {8000: (64,)}, {8000: 0}, 10, header_bytes=0),
    "ulaw": Codec(partial(_g711, law=1), {8000: (64,)}, {8000: 0}, 10, header_bytes=0),
    "g722": Codec(_g722, {16000: (48, 56, 64)}, {16000: 22}, 10, header_bytes=0),
    "g726": Codec(_g726, {8000: (16, 24, 32, 40)}, {8000: 0}, 10, header_bytes=0),
    "gsm": Codec(_gsm, {8000: (13,)}, {8000: 0}, header_bytes=1),
    "g729": Codec(_g729, {8000: (8,)}, {8000: 40}, 10, header_bytes=0),
    "amr_nb": Codec(_amr_nb, {8000: AMR_NB_KBPS}, {8000: 40}, header_bytes=1),
    "amr_wb": Codec(_amr_wb, {16000: AMR_WB_KBPS}, {16000: 95}, header_bytes=1),
    "opus": Codec(
        partial(_opus, application=_OPUS_VOIP),
        {
            8000: (6, 8, 10, 12, 16),
            16000: (6, 8, 9, 10, 12, 16, 20, 24, 32),
            48000: (6, 8, 10, 12, 14, 16, 20, 24, 32, 48, 64),
        },
        {8000: 52, 16000: 104, 48000: 312},
    ),
    "celt": Codec(
        partial(_opus, application=_OPUS_LOW_DELAY),
        {16000: (12, 16, 24, 32), 48000: (16, 20, 24, 32, 48, 64, 96)},
        {16000: 40, 48000: 120},
    ),
    "lc3": Codec(
        _lc3, {16000: (16, 24, 32), 48000: (16, 24, 32, 48, 64, 96)}, {16000: 40, 48000: 120}, 10
    ),
    "speex": Codec(
        _speex,
        {8000: (2.15, 3.95, 5.95, 8, 11, 15), 16000: (3.95, 5.75, 7.75, 9.8, 12.8, 16.8, 23.8)},
        {8000: 80, 16000: 223},
    ),
    "codec2": Codec(_codec2, {8000: (2.4, 3.2)}, {8000: 160}, conceals=False),
    "g723_1": Codec(
        partial(_ffmpeg, encoder_name="g723_1", decoder_name="g723_1"),
        {8000: (6.3,)},
        {8000: 60},
        30,
        conceals=False,
    ),
    "mp3": Codec(
        partial(_ffmpeg, encoder_name="libmp3lame", decoder_name="mp3"),
        {8000: (8, 16), 16000: (16, 24, 32), 48000: (32, 40, 48, 64, 128)},
        {8000: 1105, 16000: 1105, 48000: 1105},
        conceals=False,
    ),
    "aac": Codec(
        partial(_ffmpeg, encoder_name="aac", decoder_name="aac"),
        {16000: (12, 16, 24, 32), 48000: (16, 24, 32, 48, 64, 96)},
        {16000: 1024, 48000: 1024},
        conceals=False,
    ),
}
