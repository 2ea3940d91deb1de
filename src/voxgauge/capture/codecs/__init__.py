"""Chooses each codec's decoder: the core's, one from a library of the system, or else FFmpeg's.

Where a decoder offers no concealment, the core repeats pitch periods.
"""

import importlib.util
from dataclasses import replace

import numpy as np

from voxgauge._core import MAX_RATE_HZ, MIN_RATE_HZ, rtp
from voxgauge.audio.libraries import missing_packages
from voxgauge.capture.codecs import system
from voxgauge.capture.codecs.decoder import Decoder
from voxgauge.capture.codecs.framing import is_valid
from voxgauge.capture.payloads import G726_NAMES, PCM_NAMES, USUAL_CLOCKS_HZ, Encoding

_LIBRARIES: dict[str, tuple[str, type[Decoder]]] = {
    **dict.fromkeys(["G722", "GSM", *G726_NAMES], ("spandsp", system.Spandsp)),
    "G729": ("bcg729", system.G729),
    "AMR": ("opencore-amrnb", system.Amr),
    "AMR-WB": ("opencore-amrwb", system.Amr),
    "opus": ("opus", system.Opus),
    "speex": ("speex", system.Speex),
}
_SPECTRUM_SAMPLES, _PACKING_MARGIN_DB = 80, 0.1


class UndecodableError(Exception):
    """Its text says why, and what to do about it."""


def _installed(encoding: Encoding) -> type[Decoder]:
    packages: list[str] = []
    if encoding.name in _LIBRARIES:
        library, decoder = _LIBRARIES[encoding.name]
        if not (packages := missing_packages([library])):
            return decoder
    if importlib.util.find_spec("av"):
        from voxgauge.capture.codecs.ffmpeg import Ffmpeg

        return Ffmpeg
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
    name, rate = encoding.name, encoding.rate_hz
    if name not in USUAL_CLOCKS_HZ:
        raise UndecodableError(f"voxgauge has no decoder for {name}")
    if not MIN_RATE_HZ <= rate <= MAX_RATE_HZ or (
        name == "speex" and rate not in system.SPEEX_MODES
    ):
        raise UndecodableError(f"{name} cannot be decoded at {rate} Hz")
    if name in PCM_NAMES:
        law = "L16LE" if name == "L16" and _is_little_endian(examples) else name
        return rtp.Decoder.pcm(law, rate, encoding.channels)
    if not is_valid(name, examples):
        raise UndecodableError(f"the payloads are not valid {name}; they may be encrypted")

    if name in G726_NAMES:
        encoding = _as_packed(encoding, examples)
    return rtp.Decoder.hosted(_installed(encoding)(encoding, examples), rate)
