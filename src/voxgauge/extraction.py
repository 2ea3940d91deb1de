"""The thesis's 319 features of a recording."""

from numpy.typing import ArrayLike

from voxgauge.audio import Source
from voxgauge.errors import AudioError, UsageError
from voxgauge.scoring import score


def features(
    audio: Source | ArrayLike,
    rate: int | None = None,
    *,
    channel: int | None = None,
    raw: str | None = None,
    channels: int | None = None,
) -> dict[str, float]:
    """The 43 P.563 parameters, then four moments of each of ANIQUE+'s 69 features, by name.

    `audio`, `rate`, `raw` and `channels` are as for `score`. A recording of several channels needs
    `channel`, counted from 0. One of several windows gets the means of their features, weighted by
    speech time.

    Raises:
        AudioError: As `score` does, and if the channel has too little speech to be measured.
    """
    results = score(audio, rate, method="augmented", raw=raw, channels=channels).channels
    if channel is None and len(results) == 1:
        channel = 0
    if channel not in range(len(results)):
        raise UsageError(
            f"the recording has {len(results)} channels; choose one, counting from channel=0"
        )
    result = results[channel or 0]
    if result.status != "ok":
        raise AudioError(f"there are no features to measure: {result.message}")
    return dict(result.parameters)
