"""What the E-model and published listening tests say about a chain of codecs, from its recipe.

The pretrained labellers barely hear concealed loss or a second codec. These figures do.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

Steps = Sequence[dict[str, Any]]
_Table = dict[float, float]

# Equipment impairment Ie by bit rate, on the narrowband E-model's scale of 100. Rates between are
# interpolated. These follow ITU-T G.113, with wideband figures divided by 1.29, except that:
# - G.711 is given 1 for 0, so that each stage of a tandem costs something;
# - AMR-NB, which has no row, takes GSM-EFR's at 12.2 kbit/s and IS-641's at 7.4;
# - GSM full rate is from P.Sup23's listeners, and G.726 at other rates than 32 is an estimate.
_PUBLISHED: dict[str, _Table] = {
    "alaw": {64: 1},
    "ulaw": {64: 1},
    "g726": {16: 50, 24: 25, 32: 7, 40: 2},
    "g729": {8: 11},
    "g723_1": {6.3: 15},
    "gsm": {13: 18},
    "amr_nb": {4.75: 25, 7.4: 10, 12.2: 5},
    "g722": {48: 24, 56: 15, 64: 10},
    "amr_wb": {6.6: 32, 8.85: 20, 12.65: 10, 15.85: 5, 23.05: 1, 23.85: 6},
}
# Our estimates on the same scale, by the rate that the codec is given. They leave out any band that
# the codec drops, which is charged separately. Opus at 48 kHz is after Michael, Mittag and Möller.
_ESTIMATED: dict[str, dict[int, _Table]] = {
    "opus": {
        8000: {6: 24, 8: 14, 12: 6, 16: 3},
        16000: {6: 24, 9: 16, 12: 11, 16: 6, 24: 2, 32: 1},
        48000: {6: 24, 9: 16, 16: 13, 24: 7, 32: 2, 48: 0},
    },
    "speex": {
        8000: {2.15: 62, 3.95: 40, 5.95: 27, 8: 19, 11: 11, 15: 6},
        16000: {3.95: 60, 5.75: 45, 7.75: 35, 9.8: 27, 12.8: 19, 16.8: 12, 23.8: 6},
    },
    "codec2": {8000: {2.4: 52, 3.2: 47}},
    "celt": {16000: {12: 34, 16: 20, 24: 8, 32: 3}, 48000: {16: 34, 24: 18, 32: 9, 48: 3, 96: 0}},
    "lc3": {16000: {16: 26, 24: 10, 32: 4}, 48000: {16: 48, 24: 32, 32: 19, 48: 7, 96: 0}},
    "mp3": {
        8000: {8: 42, 16: 14},
        16000: {16: 34, 24: 17, 32: 8},
        48000: {32: 24, 48: 11, 64: 5, 128: 0},
    },
    "aac": {
        16000: {12: 48, 16: 35, 24: 17, 32: 8},
        48000: {16: 50, 24: 36, 32: 24, 48: 10, 96: 0},
    },
}
# P.Sup23's listeners found tandems of linear-predictive codecs worse than their sum: three G.729s
# cost 3.9 times as much as one. Each such codec after the first adds this share to the total.
_PREDICTIVE = frozenset({"g729", "g723_1", "amr_nb", "amr_wb", "opus", "speex", "codec2"})
_TANDEM_SURCHARGE = 0.1

# Robustness to loss, Bpl, after G.113 and, for Opus, Alahmadi, Pocta and Melvin. AMR-WB's is the
# figure that gives G.107.1's cost, at a few per cent of loss, in the narrowband formula.
_LOSS_ROBUSTNESS = {"alaw": 25.1, "ulaw": 25.1, "g729": 19, "opus": 20, "celt": 20, "amr_wb": 11}
_USUAL_ROBUSTNESS = 14
# The E-model predicts conversations, which forgive more loss than a listening test does.
_LISTENING_ROBUSTNESS = 0.75
_MOST_BURST_RATIO = 2

# The share of the score that an impairment leaves. It begins as a line through P.Sup23's codec
# chains, where each unit of Ie cost 0.038 MOS. The E-model's own curve is far kinder to tandems.
_IMPAIRMENTS, _SHARES = (0, 65, 95, 150), (1, 0.25, 0.07, 0.02)


def share_left(impairment: float) -> float:
    """The share of clean speech's height above MOS 1 that an impairment leaves."""
    return float(np.interp(impairment, _IMPAIRMENTS, _SHARES))


def _impairment(transmission: dict[str, Any], rate_hz: int) -> float:
    codec = transmission["codec"]
    table = _PUBLISHED.get(codec) or _ESTIMATED[codec][rate_hz]
    return float(np.interp(transmission["kbps"], list(table), list(table.values())))


@dataclass(frozen=True, slots=True)
class Anchor:
    impairment: float = 0
    """Ie of all the codecs together."""
    published: float = 1
    """The share of it that comes from published figures, and not from our estimates."""
    robustness: float = _LOSS_ROBUSTNESS["alaw"]
    """Bpl of the codec that loses most. A jitter buffer conceals as G.711 does."""

    @classmethod
    def of(cls, transmissions: Sequence[tuple[dict[str, Any], int]]) -> "Anchor":
        """From the recipe's transmission steps, each with the sample rate that it is given."""
        if not transmissions:
            return cls()
        costs = [(step["codec"], _impairment(step, rate_hz)) for step, rate_hz in transmissions]
        total = sum(cost for _, cost in costs)
        published = sum(cost for codec, cost in costs if codec in _PUBLISHED)
        recodings = max(0, sum(codec in _PREDICTIVE for codec, _ in costs) - 1)
        lossiest = max((step for step, _ in transmissions), key=lambda step: step["loss"])
        concealer = lossiest["codec"] if lossiest["loss"] else "alaw"
        return cls(
            total * (1 + _TANDEM_SURCHARGE * recodings),
            published / total if total else 1,
            _LOSS_ROBUSTNESS.get(concealer, _USUAL_ROBUSTNESS),
        )

    def with_loss(self, loss: float, burst_ratio: float = 1) -> float:
        """G.107's effective impairment, when the share `loss` of the speech is erased."""
        percent, burst_ratio = 100 * loss, min(max(burst_ratio, 1), _MOST_BURST_RATIO)
        hurt = percent / (percent / burst_ratio + _LISTENING_ROBUSTNESS * self.robustness)
        # G.107 lets the loss take only what the codecs left of 95. Listeners go on marking it down.
        return self.impairment + max(95 - self.impairment, 75) * hurt
