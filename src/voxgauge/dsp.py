"""The core's signal analysis, on NumPy arrays.

Signals have shape (samples,). Floats have full scale at 1, and integers at the limit of their type.
"""

import math
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import ArrayLike, NDArray

from voxgauge import _core
from voxgauge.audio.samples import check_rate, check_samples
from voxgauge.errors import AudioError, UsageError
from voxgauge.model import ModelSource, resolve_model
from voxgauge.result import Measures

TELEPHONE_HZ = 8000

__all__ = [
    "ModulationSpectrum",
    "detect_mutes",
    "lpc",
    "modulation_spectrum",
    "resample",
    "speech_level",
    "srmr",
    "tube_areas",
]


def _floats(samples: ArrayLike) -> NDArray[np.float32]:
    array = check_samples(samples)
    if array.dtype.kind == "i":
        return np.asarray(array.astype(np.float32) / -np.iinfo(array.dtype).min, np.float32)
    if not np.abs(array).max(initial=0) <= _core.MAX_MAGNITUDE:
        raise AudioError("the samples hold NaN, or floats far outside -1 to 1")
    return np.asarray(array, np.float32)


def _signal(samples: ArrayLike) -> NDArray[np.float32]:
    signal = _floats(samples)
    if signal.ndim != 1:
        raise AudioError(f"the samples have shape {signal.shape}; pass one channel")
    return signal


def resample(signal: ArrayLike, rate: int, new_rate: int) -> NDArray[np.float32]:
    """The signal at another rate, undelayed and flat to 90 % of the lower Nyquist frequency."""
    return _core.resample(_signal(signal), check_rate(rate), check_rate(new_rate))


def speech_level(signal: ArrayLike, rate: int) -> Measures:
    """The active speech level and the activity, by ITU-T P.56 method B."""
    level = _core.speech_level(_signal(signal), check_rate(rate))
    return Measures(level.dbov if level.power > 0 else None, level.activity)


def _predict(frames: ArrayLike, order: int, output: int) -> NDArray[np.float64]:
    array = _floats(frames)
    if not isinstance(order, int | np.integer) or not 1 <= order <= _core.MAX_ORDER:
        raise UsageError(f"the order is {order!r}; it must be from 1 to {_core.MAX_ORDER}")
    if array.ndim == 0 or array.shape[-1] <= order:
        raise AudioError(f"the frames have shape {array.shape}; each needs over {order} samples")
    rows = _core.linear_prediction(array.reshape(-1, array.shape[-1]), order)[output]
    return rows.reshape(*array.shape[:-1], rows.shape[-1])


def lpc(frames: ArrayLike, order: int = 10) -> NDArray[np.float64]:
    """The prediction-error filter 1, a1, a2, ... of each frame, under a Hamming window.

    Takes shape (..., samples) and returns (..., order + 1).
    """
    return _predict(frames, order, 0)


def tube_areas(frames: ArrayLike, tubes: int = 8) -> NDArray[np.float64]:
    """The lossless tube that each frame implies: areas from the glottis to the lips, relative to a
    section of one behind the glottis.

    Takes shape (..., samples) and returns (..., tubes).
    """
    return _predict(frames, tubes, 1)


class ModulationSpectrum(NamedTuple):
    energy: NDArray[np.float32]
    """Shape (frames, 23, 8): the mean square of each band's envelope in each modulation band."""
    steady: NDArray[np.float32]
    """Shape (frames, 23): the square of each envelope's mean."""
    times_s: NDArray[Any]
    """The middle of each 256 ms frame. They are 64 ms apart."""
    bands_hz: NDArray[Any]
    modulations_hz: NDArray[Any]


def modulation_spectrum(signal: ArrayLike, rate: int) -> ModulationSpectrum:
    """ANIQUE+'s modulation spectrum of the telephone band, with no levelling and no IRS filter."""
    bands, modulations = np.array(_core.ANIQUE_BANDS_HZ), np.array(_core.ANIQUE_FILTERS_HZ)
    values = _core.modulation_spectrum(resample(signal, rate, TELEPHONE_HZ)).mT[:, : len(bands)]
    times_s = 0.128 + 0.064 * np.arange(len(values))
    return ModulationSpectrum(values[..., :-1], values[..., -1], times_s, bands, modulations)


def srmr(signal: ArrayLike, rate: int, *, normalised: bool = False) -> float | None:
    """The speech-to-reverberation modulation energy ratio. Reverberation and noise lower it.

    Audio at 16 kHz or more is analysed at 16 kHz, and other audio at 8 kHz. The normalised form
    depends less on the talker. None for silence, or for under 256 ms.
    """
    analysis_hz = 16000 if check_rate(rate) >= 16000 else TELEPHONE_HZ
    ratio = _core.srmr(resample(signal, rate, analysis_hz), analysis_hz, normalised)
    return None if math.isnan(ratio) else ratio


def detect_mutes(signal: ArrayLike, rate: int, *, model: ModelSource = None) -> NDArray[np.float64]:
    """Where speech is cut off unnaturally, by the `anique` method's trained detectors.

    Returns shape (mutes, 2): the start and end of each, in seconds.
    """
    native = resolve_model("anique", model)._native
    return np.array(_core.detect_mutes(native, resample(signal, rate, TELEPHONE_HZ))).reshape(-1, 2)
