"""Mixes the evidence about a clip into a label on each scale. Every label is model-made.

The constants marked "fitted" were set by least squares on TCD-VoIP; docs/models.md says how.
"""

import math

import numpy as np

from voxgauge.training.anchors import Anchor
from voxgauge.training.opinions import Opinions

# Fitted: the map from the two loudness disturbances to a MOS.
_SYMMETRIC_WEIGHT, _ASYMMETRIC_WEIGHT, _CURVE, _BEST_MOS = 0.0335, 0.0083, 0.854, 4.6
# Fitted: the weights of that MOS, of Distill-MOS and of DNSMOS, and an offset.
_MIX, _OFFSET = (0.65, 0.38, 0.26), -1.2

# What the mix gives clean speech at full band, and loses per point that the band costs.
_CLEAN_MIX, _CLEAN_MIX_SLOPE = 4.42, 1.05
_CLEAN_NARROWBAND_MOS = 4.35
_TELEPHONE_BAND_COST = 0.8
_ANCHOR_WEIGHT = 0.5

# How far listeners' MOS lies from these labels. It was set so that the intervals of `neural` hold
# nine in ten of the ratings of TCD-VoIP's talker FA.
LISTENER_DEVIATION = 0.4


def share_left(symmetric: float, asymmetric: float) -> float:
    """How much of clean speech's height above MOS 1 survives these loudness disturbances."""
    return math.exp(-((_SYMMETRIC_WEIGHT * symmetric + _ASYMMETRIC_WEIGHT * asymmetric) ** _CURVE))


def _band_cost(anchor: Anchor) -> float:
    """MOS lost to filtering, which the comparison cannot see: its reference is filtered too."""
    octaves_off_top = math.log2(7000 / min(anchor.top_hz, 7000))
    octaves_off_bottom = math.log2(max(anchor.bottom_hz, 150) / 150)
    return 0.7 * octaves_off_top + 0.2 * octaves_off_bottom


def mix_labels(
    opinions: Opinions, shares: tuple[float, float], anchor: Anchor, loss: float
) -> tuple[float, float]:
    """The wideband and the narrowband label.

    `shares` is `share_left` over the whole band and over the telephone band, and `loss` is the
    share of the speech that was erased.
    """
    cost = _band_cost(anchor)
    clean = _CLEAN_MIX - _CLEAN_MIX_SLOPE * cost
    anchored = 1 + (clean - 1) * anchor.share(loss)

    def label(share: float) -> float:
        votes = (1 + (_BEST_MOS - cost - 1) * share, *opinions)
        mixed = _OFFSET + sum(weight * vote for weight, vote in zip(_MIX, votes, strict=True))
        pull = _ANCHOR_WEIGHT * (anchored - mixed)
        return mixed + (pull if anchor.complete else min(pull, 0))

    # The narrowband scale forgives whatever the telephone band would have cost anyway.
    forgiven_clean = _CLEAN_MIX - _CLEAN_MIX_SLOPE * min(cost, _TELEPHONE_BAND_COST)
    stretch = (_CLEAN_NARROWBAND_MOS - 1) / (forgiven_clean - 1)
    wide, narrow = np.clip([label(shares[0]), 1 + stretch * (label(shares[1]) - 1)], 1, 4.8)
    return float(wide), float(narrow)
