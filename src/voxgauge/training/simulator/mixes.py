"""The mixes that a corpus can be drawn from."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from voxgauge.audio import libraries
from voxgauge.errors import UsageError
from voxgauge.training.devices import choose_device
from voxgauge.training.simulator.broad import BROAD
from voxgauge.training.simulator.chain import FULL_HZ, NARROW_HZ, WIDE_HZ, Step
from voxgauge.training.simulator.dice import Dice
from voxgauge.training.simulator.neural_codec import find_weights
from voxgauge.training.simulator.packages import require_packages
from voxgauge.training.simulator.recipes import FIELD, LAB, Family
from voxgauge.training.simulator.sources import Sources
from voxgauge.training.simulator.utterance import Take

TELEPHONE_LIBRARIES = (
    "bcg729 codec2 opencore-amrnb opencore-amrwb opus spandsp speex speexdsp vo-amrwbenc".split()
)


class Recipe(NamedTuple):
    family: str
    steps: list[Step]
    take: Take


@dataclass(frozen=True)
class Mix:
    families: Mapping[str, Family]

    def require(self, sources: Sources) -> None:
        """Raises if anything that the mix needs is missing, before any clip is made."""
        libraries.require(TELEPHONE_LIBRARIES)

    def draw(self, rng: np.random.Generator, hush_db: float) -> Recipe:
        d = Dice(rng)
        name = d.weighted({name: family.weight for name, family in self.families.items()})
        family = self.families[name]
        if family.full_share and d.chance(family.full_share):
            return Recipe(name, family.draw(d, FULL_HZ), self._take(d, FULL_HZ, hush_db))
        steps = family.draw(d, NARROW_HZ if d.chance(family.narrow_share) else WIDE_HZ)
        return Recipe(name, steps, self._take(d, WIDE_HZ, hush_db))

    def _take(self, d: Dice, rate_hz: int, hush_db: float) -> Take:
        return Take(rate_hz, hush_db)


class _Broad(Mix):
    STUDIO_SHARE = 0.75
    TERSE_SHARE = 0.04

    def require(self, sources: Sources) -> None:
        libraries.require()
        require_packages(["pyrnnoise", "torch", "transformers", "webrtc_noise_gain"])
        if not sources.has_full_band_speech:
            raise UsageError(
                "the mix `broad` needs full-band speech: give a --speech folder in which some "
                "speaker's files are all stored at 32 kHz or more"
            )
        find_weights(sources.neural_codec)
        choose_device(sources.device)

    def _take(self, d: Dice, rate_hz: int, hush_db: float) -> Take:
        hush_db = hush_db if d.chance(self.STUDIO_SHARE) else 0
        return Take(rate_hz, hush_db, quick=True, terse=d.chance(self.TERSE_SHARE))


MIXES = {"field": Mix(FIELD), "lab": Mix(LAB), "broad": _Broad(BROAD)}
