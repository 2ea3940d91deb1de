"""The divergence of a set of recordings, which is what the thesis measures."""

import os
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import Literal, get_args

import numpy as np
from numpy.typing import ArrayLike

from voxgauge.audio import Source, find_audio
from voxgauge.errors import AudioError, UsageError
from voxgauge.gan.divergence import Latents, log_likelihood, norm
from voxgauge.gan.rater import Encoder
from voxgauge.gan.windows import map_windows
from voxgauge.model import ModelSource, resolve_model
from voxgauge.models.devices import Device

Measure = Literal["correlation", "covariance", "log_likelihood"]
Recordings = Iterable[Source | ArrayLike] | str | os.PathLike[str]


def _each(recordings: Recordings) -> Iterator[Source | ArrayLike]:
    if isinstance(recordings, str | os.PathLike):
        recordings = [recordings]
    if (
        isinstance(recordings, np.ndarray | bytes)
        or hasattr(recordings, "read")
        or not isinstance(recordings, Iterable)
    ):
        raise UsageError(
            f"the recordings are one {type(recordings).__name__}; "
            "pass a list of paths, file objects or arrays"
        )
    for recording in recordings:
        if isinstance(recording, str | os.PathLike) and Path(recording).is_dir():
            yield from find_audio(Path(recording))
        else:
            yield recording


def latents_of(recordings: Recordings, rate: int | None, encoder: Encoder) -> Latents:
    parts = [part for audio in _each(recordings) for part in map_windows(encoder, audio, rate)]
    if not any(len(part.values) for part in parts):
        raise AudioError("none of the recordings holds half a second of speech")
    return Latents.joined(parts)


def latent_divergence(
    recordings: Recordings,
    rate: int | None = None,
    *,
    measure: Measure = "correlation",
    model: ModelSource = None,
    device: Device | None = None,
) -> float:
    """How far a set of recordings lies from clean speech: eq. 5.14 of Hakami's thesis.

    No labels went into it. Whatever the size of the set, the norm is that which 120 of its
    half-second blocks would have, so sets can be compared. With "correlation", larger is worse.

    Args:
        recordings: Paths, folders, binary file objects or arrays. Every channel counts, and
            stretches without speech do not.
        rate: The sample rate of the arrays, in hertz.
        measure: The Frobenius norm of the latents' "correlation" or "covariance" matrix, or their
            mean "log_likelihood" under the prior.
        model: A `gan` model file to use in place of the shipped weights, or a loaded `Model`.
        device: "cpu" or "cuda". By default that of a loaded `Model`, and else "cpu".

    Raises:
        AudioError: A recording cannot be read, or the set holds too little speech.
        DependencyError: ONNX Runtime cannot use the device.
        ModelError: The model file cannot be read.
        UsageError: An argument is missing or is not one of those accepted.
    """
    if measure not in get_args(Measure):
        choices = ", ".join(get_args(Measure))
        raise UsageError(f"the measure is {measure!r}; the choices are: {choices}")
    latents = latents_of(recordings, rate, resolve_model("gan", model, device)._rater.encoder)
    if measure == "log_likelihood":
        return log_likelihood(latents)
    if (divergence := norm(latents, covariance=measure == "covariance")) is None:
        raise AudioError("the recordings hold too little speech; about 1.5 s is the least")
    return divergence
