"""Finds the codec libraries of the system, for the simulator and for decoding captures."""

import ctypes
import ctypes.util
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from functools import cache
from typing import NamedTuple

from voxgauge.errors import DependencyError

_TYPES = {"p": ctypes.c_void_p, "i": ctypes.c_int, "f": ctypes.c_float, "v": None}


class _Library(NamedTuple):
    debian_package: str
    soname: str
    functions: dict[str, str]
    """For each, its result and then its arguments, in the letters of _TYPES."""


# Opus's variadic control call declares its fixed arguments only, as ctypes requires.
_LIBRARIES = {
    "bcg729": _Library(
        "libbcg729-0",
        "libbcg729.so.0",
        {
            "initBcg729EncoderChannel": "pi",
            "bcg729Encoder": "vpppp",
            "closeBcg729EncoderChannel": "vp",
            "initBcg729DecoderChannel": "p",
            "bcg729Decoder": "vppiiiip",
            "closeBcg729DecoderChannel": "vp",
        },
    ),
    "opencore-amrnb": _Library(
        "libopencore-amrnb0",
        "libopencore-amrnb.so.0",
        {
            "Encoder_Interface_init": "pi",
            "Encoder_Interface_Encode": "ipippi",
            "Encoder_Interface_exit": "vp",
            "Decoder_Interface_init": "p",
            "Decoder_Interface_Decode": "vpppi",
            "Decoder_Interface_exit": "vp",
        },
    ),
    "vo-amrwbenc": _Library(
        "libvo-amrwbenc0",
        "libvo-amrwbenc.so.0",
        {"E_IF_init": "p", "E_IF_encode": "ipippi", "E_IF_exit": "vp"},
    ),
    "opencore-amrwb": _Library(
        "libopencore-amrwb0",
        "libopencore-amrwb.so.0",
        {"D_IF_init": "p", "D_IF_decode": "vpppi", "D_IF_exit": "vp"},
    ),
    "opus": _Library(
        "libopus0",
        "libopus.so.0",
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
    "speex": _Library(
        "libspeex1",
        "libspeex.so.1",
        {
            "speex_lib_get_mode": "pi",
            "speex_bits_init": "vp",
            "speex_bits_reset": "vp",
            "speex_bits_write": "ippi",
            "speex_bits_read_from": "vppi",
            "speex_bits_remaining": "ip",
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
    "spandsp": _Library(
        "libspandsp2",
        "libspandsp.so.2",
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
    "speexdsp": _Library(
        "libspeexdsp1",
        "libspeexdsp.so.1",
        {
            "speex_preprocess_state_init": "pii",
            "speex_preprocess_ctl": "ipip",
            "speex_preprocess_run": "ipp",
            "speex_preprocess_state_destroy": "vp",
        },
    ),
    "codec2": _Library(
        "libcodec2-1.0",
        "libcodec2.so.1.0",
        {
            "codec2_create": "pi",
            "codec2_bytes_per_frame": "ip",
            "codec2_encode": "vppp",
            "codec2_decode": "vppp",
            "codec2_destroy": "vp",
        },
    ),
    "lc3": _Library(
        "liblc3-0",
        "liblc3.so.0",
        {
            "lc3_encoder_size": "iii",
            "lc3_setup_encoder": "piiip",
            "lc3_encode": "ipipiip",
            "lc3_decoder_size": "iii",
            "lc3_setup_decoder": "piiip",
            "lc3_decode": "ippiipi",
        },
    ),
}


def _unload(loaded: ctypes.CDLL) -> None:
    ctypes.CDLL(None).dlclose(ctypes.c_void_p(loaded._handle))


@cache
def _locate(name: str) -> str | None:
    """Asking the loader for the usual soname is quick, and obeys LD_LIBRARY_PATH. The search that
    follows finds other versions, and the names that other systems use."""
    soname = _LIBRARIES[name].soname
    try:
        _unload(ctypes.CDLL(soname))
    except OSError:
        return ctypes.util.find_library(name)
    return soname


def missing_packages(names: Iterable[str] = _LIBRARIES) -> list[str]:
    return [_LIBRARIES[name].debian_package for name in names if _locate(name) is None]


def require(names: Iterable[str] = _LIBRARIES) -> None:
    """Names the package of every missing library at once."""
    if missing := missing_packages(names):
        raise DependencyError(
            "the simulator needs codec libraries that are not installed; "
            f"on Debian, install them with: apt-get install {' '.join(missing)}"
        )


def declare(loaded: ctypes.CDLL, functions: dict[str, str]) -> ctypes.CDLL:
    for function, letters in functions.items():
        declared = getattr(loaded, function)
        declared.restype = _TYPES[letters[0]]
        declared.argtypes = [_TYPES[letter] for letter in letters[1:]]
    return loaded


def _load(name: str) -> ctypes.CDLL:
    require([name])
    return declare(ctypes.CDLL(_locate(name)), _LIBRARIES[name].functions)


library = cache(_load)


@contextmanager
def fresh_library(name: str) -> Iterator[ctypes.CDLL]:
    """Loads a library and unloads it afterwards, which resets its static variables."""
    loaded = _load(name)
    try:
        yield loaded
    finally:
        _unload(loaded)
