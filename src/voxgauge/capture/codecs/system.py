"""Decoders from the system's libraries, with each codec's own concealment and comfort noise."""

import ctypes
from collections.abc import Callable
from typing import Any

from voxgauge.audio.libraries import library
from voxgauge.capture.codecs import amr
from voxgauge.capture.codecs.decoder import Decoder
from voxgauge.capture.codecs.framing import G729_FRAME_BYTES, G729_SILENCE_BYTES, MOST_FRAMES
from voxgauge.capture.payloads import Encoding

SPEEX_MODES = {8000: 0, 16000: 1, 32000: 2}


def _repeat(make: Callable[[], bytes], count: int, frame_samples: int) -> bytes:
    """The whole frames that come nearest to `count` samples."""
    return b"".join(make() for _ in range(round(count / frame_samples)))


class Spandsp(Decoder):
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


class G729(Decoder):
    _FRAME_SAMPLES = 80

    def _open(self, encoding: Encoding, examples: list[bytes]) -> None:
        self._lib = lib = library("bcg729")
        self._state = self._own(lib.initBcg729DecoderChannel(), lib.closeBcg729DecoderChannel)
        self._sound = ctypes.create_string_buffer(2 * self._FRAME_SAMPLES)

    def _run(self, frame: bytes, is_silence: bool) -> bytes:
        padded = frame.ljust(G729_FRAME_BYTES, b"\0") if frame else None
        self._lib.bcg729Decoder(
            self._state, padded, len(frame), not frame, is_silence, 0, self._sound
        )
        return self._sound.raw

    def _frame(self, frame: bytes) -> bytes:
        return self._run(frame, len(frame) == G729_SILENCE_BYTES)

    def conceal(self, count: int, next_payload: bytes) -> bytes:
        return _repeat(lambda: self._run(b"", False), count, self._FRAME_SAMPLES)

    def comfort_noise(self, count: int) -> bytes:
        return _repeat(lambda: self._run(b"", True), count, self._FRAME_SAMPLES)


class Amr(Decoder):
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


class Opus(Decoder):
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


class Speex(Decoder):
    def _open(self, encoding: Encoding, examples: list[bytes]) -> None:
        self._lib = lib = library("speex")
        mode = lib.speex_lib_get_mode(SPEEX_MODES[self._rate_hz])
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
        while len(sounds) < MOST_FRAMES and (sound := self._run(self._bits)):
            sounds.append(sound)
            if self._lib.speex_bits_remaining(self._bits) < 8:
                break
        return b"".join(sounds)

    def conceal(self, count: int, next_payload: bytes) -> bytes:
        return _repeat(lambda: self._run(None), count, self._frame_samples)
