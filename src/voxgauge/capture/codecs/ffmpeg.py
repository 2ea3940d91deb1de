"""Decoders from FFmpeg, through PyAV. They have neither concealment nor comfort noise."""

from collections.abc import Iterable
from typing import Any, cast

import av

from voxgauge.capture.codecs.decoder import Decoder
from voxgauge.capture.codecs.framing import G729_FRAME_BYTES, ilbc_frame_bytes
from voxgauge.capture.payloads import G726_NAMES, Encoding

_FFMPEG_NAMES = {
    **{name: "g726" if name.startswith("AAL2") else "g726le" for name in G726_NAMES},
    **{name: name.lower() for name in ("G722", "G729", "GSM", "speex", "iLBC")},
    "G723": "g723_1",
    "AMR": "amrnb",
    "AMR-WB": "amrwb",
    "opus": "libopus",
}


class Ffmpeg(Decoder):
    def _open(self, encoding: Encoding, examples: list[bytes]) -> None:
        name = encoding.name
        self._context = cast(Any, av.CodecContext.create(_FFMPEG_NAMES[name], "r"))
        self._context.sample_rate, self._context.layout = self._rate_hz, "mono"
        if name in G726_NAMES:
            self._context.options = {"bits_per_coded_sample": str(int(name[-2:]) // 8)}
        elif name == "iLBC":
            self._context.options = {"block_align": str(ilbc_frame_bytes(examples))}
        self._to_pcm = av.AudioResampler("s16", "mono", self._rate_hz)
        # It cannot decode these codecs' frames of silence, which are shorter than any of speech.
        self._least_bytes = {"G729": G729_FRAME_BYTES, "AMR": 7, "AMR-WB": 7}.get(name, 1)

    def _frame(self, frame: bytes) -> bytes:
        if len(frame) < self._least_bytes:
            return b""
        try:
            decoded: Iterable[Any] = self._context.decode(av.Packet(frame))
            parts = [part for whole in decoded for part in self._to_pcm.resample(whole)]
        except (av.FFmpegError, ValueError):
            return b""
        return b"".join(bytes(part.planes[0])[: 2 * part.samples] for part in parts)
