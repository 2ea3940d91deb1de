"""Checks arrays and rates where they enter the library. The core checks the values."""

from numbers import Real
from typing import Any

import numpy as np
from numpy.typing import NDArray

from voxgauge._core import MAX_PARTIES, MAX_RATE_HZ, MIN_RATE_HZ
from voxgauge.errors import AudioError, UsageError

MAX_CHANNELS = MAX_PARTIES


def check_rate(rate: object) -> int:
    if rate is None:
        raise UsageError("an array needs its sample rate, as in voxgauge.score(samples, 8000)")
    if not isinstance(rate, Real) or not float(rate).is_integer():
        raise UsageError(f"the sample rate is {rate!r}; it must be a whole number of hertz")
    rate_hz = int(float(rate))
    if not MIN_RATE_HZ <= rate_hz <= MAX_RATE_HZ:
        raise AudioError(
            f"the sample rate is {rate_hz} Hz; "
            f"rates from {MIN_RATE_HZ} to {MAX_RATE_HZ} Hz are accepted"
        )
    return rate_hz


def _from_torch(tensor: Any) -> Any:
    """NumPy takes neither gradients, nor another device's memory, nor bfloat16."""
    tensor = tensor.detach().cpu()
    return tensor.float() if tensor.is_floating_point() and tensor.element_size() < 4 else tensor


def check_samples(samples: object) -> NDArray[Any]:
    """The samples in a type that the core reads. Usual types are not copied."""
    if hasattr(samples, "requires_grad"):
        samples = _from_torch(samples)
    try:
        array = np.asarray(samples)
    except ValueError as error:
        raise AudioError(f"the samples do not form an array: {error}") from error
    if array.dtype.kind == "V" and array.dtype.name == "bfloat16":  # From JAX or TensorFlow.
        array = array.astype(np.float32)
    kind, size = array.dtype.kind, array.dtype.itemsize
    if kind == "f":
        return np.require(array, np.float64 if size > 4 else np.float32, "A")
    if kind == "i" and size in (2, 4):
        return np.require(array, np.int16 if size == 2 else np.int32, "A")
    if kind in "iu" and size == 1:  # 8-bit WAV is unsigned, with silence at 128.
        return (array.astype(np.float32) - (128 if kind == "u" else 0)) / 128
    raise AudioError(
        f"the samples have type {array.dtype}, which has no usual full scale; "
        "pass floats from -1 to 1, or int16, int32, int8 or uint8"
    )


def split_channels(samples: NDArray[Any]) -> list[NDArray[Any]]:
    """A view of each channel. Channels may come first, as torchaudio and librosa have them, if
    there are one or two: with more, the array is as likely to be a batch of clips."""
    if samples.ndim == 1:
        return [samples]
    if samples.ndim == 2 and 1 <= samples.shape[1] <= MAX_CHANNELS:
        return list(samples.T)
    if samples.ndim == 2 and len(samples) in (1, 2):
        return list(samples)
    raise AudioError(
        f"the samples have shape {samples.shape}; a recording is (samples,), (samples, channels) "
        f"with 1 to {MAX_CHANNELS} channels, or (channels, samples) with 1 or 2; "
        "for a batch of clips, use score_many"
    )
