"""Mixes the evidence about a clip into a label on each scale. Every label is model-made.

The constants marked "fitted" were set by least squares on rated sets; docs/models.md says how.
"""

import math

from voxgauge.training.labels.anchors import Anchor
from voxgauge.training.labels.opinions import Opinions

# Fitted: the weights of the two loudness disturbances.
_SYMMETRIC_WEIGHT, _ASYMMETRIC_WEIGHT = 0.2, 0.02
# Fitted: the votes add up to a logit, which is this for clean speech with the usual opinions.
_CLEAN_LOGIT = 1.87
_CLEAN_OPINIONS, _OPINION_WEIGHTS = Opinions(4.3, 3.85), Opinions(0.4, 0.35)
# The share of a labeller's height above 1 that it takes off for each point that the band costs.
_BAND_BIASES = Opinions(0.18, 0.18)

CLEAN_WIDEBAND_MOS, CLEAN_NARROWBAND_MOS = 4.5, 4.35
TELEPHONE_BAND_COST = 0.8
_ANCHOR_WEIGHT, _CEILING_WEIGHT = 0.7, 0.5
# A model cannot tell the slightest faults from none, so it would score clean speech under its
# label. The top of the range is stretched to make up for that.
_TOP_FROM, _TOP_STRETCH = 0.7, 0.2

# How far listeners' MOS lies from these labels. With 0.3, the intervals of `neural` hold 90 % of
# the ratings of TCD-VoIP's talker FA. The rest allows for tests that use the scale otherwise.
LISTENER_DEVIATION = 0.4


def disturbance_of(symmetric: float, asymmetric: float) -> float:
    """The two loudness disturbances as one figure."""
    return _SYMMETRIC_WEIGHT * symmetric + _ASYMMETRIC_WEIGHT * asymmetric


def band_cost(anchor: Anchor) -> float:
    """MOS lost to filtering, which the comparison cannot see: its reference is filtered too."""
    octaves_off_top = math.log2(7000 / min(anchor.top_hz, 7000))
    octaves_off_bottom = math.log2(max(anchor.bottom_hz, 150) / 150)
    return 0.7 * octaves_off_top + 0.2 * octaves_off_bottom


def _share_left(opinions: Opinions, disturbance: float, anchor: Anchor, loss: float) -> float:
    """How much of the height above MOS 1 survives, of clean speech in the same band."""
    logit = _CLEAN_LOGIT - math.sqrt(disturbance)
    votes = zip(opinions, _CLEAN_OPINIONS, _OPINION_WEIGHTS, _BAND_BIASES, strict=True)
    for opinion, clean, weight, bias in votes:
        logit += weight * (1 + (opinion - 1) / (1 - bias * band_cost(anchor)) - clean)
    share = (1 + math.exp(-_CLEAN_LOGIT)) / (1 + math.exp(-logit))
    gap = anchor.share(loss) - share
    share += _ANCHOR_WEIGHT * gap if anchor.complete else _CEILING_WEIGHT * min(gap, 0)
    return share + _TOP_STRETCH * max(0, share - _TOP_FROM)


def mix_labels(
    opinions: Opinions, disturbances: tuple[float, float], anchor: Anchor, loss: float
) -> tuple[float, float]:
    """The wideband and the narrowband label.

    `disturbances` is over the whole band and over the telephone band, and `loss` is the share of
    the speech that was erased.
    """
    cost = band_cost(anchor)
    wide, narrow = (_share_left(opinions, d, anchor, loss) for d in disturbances)
    # The narrowband scale forgives whatever the telephone band would have cost anyway.
    return (
        1 + (CLEAN_WIDEBAND_MOS - 1 - cost) * wide,
        1 + (CLEAN_NARROWBAND_MOS - 1 - max(0, cost - TELEPHONE_BAND_COST)) * narrow,
    )
