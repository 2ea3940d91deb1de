"""Finds the system's codec libraries and declares the functions that the simulator calls."""

import ctypes
import ctypes.util
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from functools import cache

from voxgauge.errors import DependencyError

_TYPES = {"p": ctypes.c_void_p, "i": ctypes.c_int, "v": None}

# library: (Debian package, {function: its result, then its arguments, in the letters above})
# Opus's variadic control call declares its fixed arguments only, as ctypes requires.
_LIBRARIES = {
    "bcg729": (
        "libbcg729-0",
        {
            "initBcg729EncoderChannel": "pi",
            "bcg729Encoder": "vpppp",
            "closeBcg729EncoderChannel": "vp",
            "initBcg729DecoderChannel": "p",
            "bcg729Decoder": "vppiiiip",
            "closeBcg729DecoderChannel": "vp",
        },
    ),
    "opencore-amrnb": (
        "libopencore-amrnb0",
        {
            "Encoder_Interface_init": "pi",
            "Encoder_Interface_Encode": "ipippi",
            "Encoder_Interface_exit": "vp",
            "Decoder_Interface_init": "p",
            "Decoder_Interface_Decode": "vpppi",
            "Decoder_Interface_exit": "vp",
        },
    ),
    "vo-amrwbenc": (
        "libvo-amrwbenc0",
        {"E_IF_init": "p", "E_IF_encode": "ipippi", "E_IF_exit": "vp"},
    ),
    "opencore-amrwb": (
        "libopencore-amrwb0",
        {"D_IF_init": "p", "D_IF_decode": "vpppi", "D_IF_exit": "vp"},
    ),
    "opus": (
        "libopus0",
        {
            "opus_encoder_create": "piiip",
            "opus_encoder_ctl": "ipi",
            "opus_encode": "ippipi",
            "opus_encoder_destroy": "vp",
            "opus_decoder_create": "piip",
            "opus_decode": "ippipii",
            "opus_decoder_destroy": "vp",
        },
    ),
    "speex": (
        "libspeex1",
        {
            "speex_lib_get_mode": "pi",
            "speex_bits_init": "vp",
            "speex_bits_reset": "vp",
            "speex_bits_write": "ippi",
            "speex_bits_read_from": "vppi",
            "speex_bits_destroy": "vp",
            "speex_encoder_init": "pp",
            "speex_encoder_ctl": "ipip",
            "speex_encode_int": "ippp",
            "speex_encoder_destroy": "vp",
            "speex_decoder_init": "pp",
            "speex_decode_int": "ippp",
            "speex_decoder_destroy": "vp",
        },
    ),
    "spandsp": (
        "libspandsp2",
        {
            "plc_init": "pp",
            "plc_rx": "ippi",
            "plc_fillin": "ippi",
            "plc_free": "ip",
            "g711_init": "ppi",
            "g711_encode": "ipppi",
            "g711_decode": "ipppi",
            "g711_free": "ip",
            "g722_encode_init": "ppii",
            "g722_encode": "ipppi",
            "g722_encode_free": "ip",
            "g722_decode_init": "ppii",
            "g722_decode": "ipppi",
            "g722_decode_free": "ip",
            "g726_init": "ppiii",
            "g726_encode": "ipppi",
            "g726_decode": "ipppi",
            "g726_free": "ip",
            "gsm0610_init": "ppi",
            "gsm0610_encode": "ipppi",
            "gsm0610_decode": "ipppi",
            "gsm0610_free": "ip",
        },
    ),
    "speexdsp": (
        "libspeexdsp1",
        {
            "speex_preprocess_state_init": "pii",
            "speex_preprocess_ctl": "ipip",
            "speex_preprocess_run": "ipp",
            "speex_preprocess_state_destroy": "vp",
        },
    ),
    "codec2": (
        "libcodec2-1.0",
        {
            "codec2_create": "pi",
            "codec2_bytes_per_frame": "ip",
            "codec2_encode": "vppp",
            "codec2_decode": "vppp",
            "codec2_destroy": "vp",
        },
    ),
}


_locate = cache(ctypes.util.find_library)


def missing_packages(names: Iterable[str] = _LIBRARIES) -> list[str]:
    return [_LIBRARIES[name][0] for name in names if _locate(name) is None]


def require(names: Iterable[str] = _LIBRARIES) -> None:
    """Names the package of every missing library at once."""
    if missing := missing_packages(names):
        raise DependencyError(
            "the simulator needs codec libraries that are not installed; "
            f"on Debian, install them with: apt-get install {' '.join(missing)}"
        )


def _load(name: str) -> ctypes.CDLL:
    require([name])
    loaded = ctypes.CDLL(_locate(name))
    for function, letters in _LIBRARIES[name][1].items():
        declared = getattr(loaded, function)
        declared.restype = _TYPES[letters[0]]
        declared.argtypes = [_TYPES[letter] for letter in letters[1:]]
    return loaded


library = cache(_load)


@contextmanager
def fresh_library(name: str) -> Iterator[ctypes.CDLL]:
    """Loads a library and unloads it afterwards, which resets its static variables."""
    loaded = _load(name)
    try:
        yield loaded
    finally:
        ctypes.CDLL(None).dlclose(ctypes.c_void_p(loaded._handle))
