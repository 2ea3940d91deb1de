"""Mixes the evidence about a crop into a label on each scale. Every label is model-made.

There are two estimates of the share of clean speech's height above MOS 1 that is left. One is from
the recipe, through curves that listeners gave. The other is from what the labellers and the
loudness comparison hear. They are averaged by how well the recipe's faults are understood.
docs/labels.md says which rated data set the constants.
"""

import math
from collections.abc import Mapping, Sequence
from typing import NamedTuple

from voxgauge.training.labels.evidence import Damage
from voxgauge.training.labels.faults import CAUSES, UNHEARD, Fault

SCALES = ("wideband", "narrowband", "fullband")
RATINGS = (*SCALES, "sig", "bak")
CLEAN_MOS = {"wideband": 4.5, "narrowband": 4.35, "fullband": 4.5}
"""Of clean speech in the scale's own band."""
_CLEAN_SIG_AND_BAK = 4.6

# How far listeners' MOS lies from these labels. With 0.3, the intervals of `neural` hold 90 % of
# the ratings of TCD-VoIP's talker FA. The rest allows for tests that use the scale otherwise.
LISTENER_DEVIATION = 0.4


class Vote(NamedTuple):
    """How a labeller's opinion is counted."""

    clean: float
    """Its usual opinion of clean wideband speech."""
    weight: float
    """The logit that a point of opinion is worth."""
    band_bias: float
    """The share of its height above 1 that it would take off for losing the whole band. The band is
    charged separately, so this is given back."""


VOTES = {
    "distill_mos": Vote(4.3, 0.33, 0.6),
    "dnsmos": Vote(3.85, 0.27, 0.6),
    "audiobox": Vote(5.7, 0.25, 0.6),
}
_CLEAN_LOGIT = 1.87
_INAUDIBLE = 0.03  # A disturbance.
_MOST_BLAME = 1.3

# Severities add as a norm of this order: the worst fault draws attention from the others.
_NORM = 2
# But breaks do not draw attention from noise, which goes on between them. This share of the lesser
# of the two is added, so that filling the holes with faint noise is a loss and never a gain.
_BREAKS_IN_NOISE = 0.4
# Whatever else is wrong, the recording has flaws of its own, which only the labellers know.
_SOURCE = Fault("distortion", 0.1, 0.55)
# In a test of telephone speech, listeners expect some noise, and mind it less.
_NARROWBAND_NOISE = 0.85
# A model cannot tell the slightest faults from none, so it would score clean speech under its
# label. The top of the range is stretched to make up for that.
_TOP_FROM, _TOP_STRETCH = 0.7, 0.2


class Labels(NamedTuple):
    ratings: tuple[float, ...]
    """For each of RATINGS."""
    severities: tuple[float, ...]
    """For each of CAUSES, from the recipe."""

    def cause_shares(self) -> list[float]:
        """For each of CAUSES, its share of what is lost besides the band. NaN if nothing is."""
        parts = [severity**_NORM for severity in self.severities]
        total = sum(parts)
        return [part / total if total else math.nan for part in parts]


def _norm(*severities: float) -> float:
    return float(sum(severity**_NORM for severity in severities) ** (1 / _NORM))


def _weighted(faults: Sequence[Fault]) -> tuple[float, float]:
    """Trust and annoyance, mostly those of the worst fault."""
    weights = [fault.severity**2 for fault in faults]
    trust = sum(w * fault.trust for w, fault in zip(weights, faults, strict=True))
    annoyance = sum(w * fault.annoyance for w, fault in zip(weights, faults, strict=True))
    return trust / sum(weights), annoyance / sum(weights)


def _heard_share(
    opinions: Mapping[str, float], damage: Damage, annoyance: float, band_share: float
) -> float:
    votes = 0.0
    for name, vote in VOTES.items():
        kept = 1 - vote.band_bias * (1 - band_share)
        votes += vote.weight * (1 + (opinions[name] - 1) / kept - vote.clean)
    # The labellers heard the whole clip. A crop takes their blame as far as it is as disturbed.
    if votes < 0:
        here, usual = (d + _INAUDIBLE for d in (damage.disturbance, damage.usual_disturbance))
        votes *= min(math.sqrt(here / usual), _MOST_BLAME)
    logit = _CLEAN_LOGIT + votes - math.sqrt(annoyance * damage.disturbance)
    return (1 + math.exp(-_CLEAN_LOGIT)) / (1 + math.exp(-logit))


def _rating(clean: float, share: float, band_share: float = 1) -> float:
    stretched = share + _TOP_STRETCH * max(0, share - _TOP_FROM)
    return min(1 + (clean - 1) * band_share * stretched, 5)


def mix_labels(
    opinions: Mapping[str, float], damage: Damage, band_shares: Sequence[float]
) -> Labels:
    """`band_shares` is what the band leaves on each of SCALES."""
    faults = [*damage.faults, damage.coding, damage.loss]
    trust, annoyance = _weighted([*faults, _SOURCE])
    if any(fault.spans and not fault.severity for fault in faults):
        trust = UNHEARD  # What was heard is coloured by a fault that lies outside this crop.
    heard = _heard_share(opinions, damage, annoyance, band_shares[0])

    by_cause = [_norm(*(f.severity for f in faults if f.cause == cause)) for cause in CAUSES]
    noise, echo = by_cause[CAUSES.index("noise")], by_cause[CAUSES.index("echo")]
    # The E-model has already added coding and loss, in its own way.
    speech = _norm(
        damage.coding.severity + damage.loss.severity,
        *(fault.severity for fault in damage.faults if fault.cause != "noise"),
    )
    both = _BREAKS_IN_NOISE * min(noise, by_cause[CAUSES.index("interruptions")])
    whole, narrow_whole = (_norm(k * noise, speech) + both for k in (1, _NARROWBAND_NOISE))
    # A mean of roots leans to the lower estimate: each can miss a fault, and neither invents one.
    share = (trust * math.exp(-whole / 2) + (1 - trust) * math.sqrt(heard)) ** 2
    narrow = share ** (narrow_whole / whole) if whole else share
    overall = zip(CLEAN_MOS.values(), (share, narrow, share), band_shares, strict=True)

    # P.835's listeners blame the speech for loud noise, and the background for echo and a little
    # for distortion. What the labellers hear beyond the recipe is shared between the two.
    surprise = share / math.exp(-whole)
    noise_part = (noise / _norm(noise, speech, _SOURCE.severity)) ** _NORM
    unmasked = speech * math.sqrt(1 - noise_part)  # Noise also hides distortion from them.
    sig = math.exp(-_norm(0.75 * unmasked**1.1, 0.16 * noise**2)) * surprise ** (1 - noise_part)
    bak = math.exp(-_norm(1.4 * noise, 0.3 * echo, 0.15 * speech)) * surprise**noise_part
    ratings = (
        *(_rating(*scale) for scale in overall),
        _rating(_CLEAN_SIG_AND_BAK, sig, band_shares[0] ** 0.8),
        _rating(_CLEAN_SIG_AND_BAK, bak),
    )
    return Labels(ratings, tuple(by_cause))
