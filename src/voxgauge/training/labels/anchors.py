"""What published listening tests and the E-model say about a telephone chain, from its recipe.

The pretrained labellers barely hear concealed loss or a second codec. These figures do.
"""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

Steps = Sequence[dict[str, Any]]

# Equipment impairment Ie by bit rate, after ITU-T G.113; rates between are interpolated. Wideband
# codecs' figures are divided by 1.29 to put them on the same 100-point scale.
_IMPAIRMENTS: dict[str, dict[float, float]] = {
    "alaw": {64: 0},
    "ulaw": {64: 0},
    "g726": {16: 50, 24: 25, 32: 7, 40: 2},
    "g729": {8: 11},
    "g723_1": {6.3: 15},
    "gsm": {13: 20},
    "amr_nb": {4.75: 25, 7.4: 11, 12.2: 5},
    "g722": {48: 24, 56: 15, 64: 10},
    "amr_wb": {6.6: 32, 8.85: 20, 12.65: 10, 15.85: 5, 23.05: 1, 23.85: 6},
}
# Robustness to loss, Bpl: one figure for all codecs, between G.113's for AMR (10) and G.729A (19).
_LOSS_ROBUSTNESS = 14
# The impairment that leaves nothing. A line through P.Sup23's codec chains, where each unit of Ie
# cost 0.038 MOS, ends here; the E-model's own curve is far kinder to tandems than its listeners.
_RUINOUS = 87
# Listeners' means for narrowband MNRU in P.Sup23 experiment 1, where G.711 had 4.31.
_MNRU_Q_DB = (0, 5, 10, 15, 20, 25, 30, 50)
_MNRU_MOS = (1, 1.31, 2.12, 2.95, 3.46, 4.1, 4.25, 4.31)


def impairment_of(transmission: dict[str, Any]) -> float | None:
    table = _IMPAIRMENTS.get(transmission["codec"])
    if table is None:
        return None
    return float(np.interp(transmission["kbps"], list(table), list(table.values())))


@dataclass(frozen=True)
class Anchor:
    impairment: float
    """Ie, summed over the codecs that have a published figure."""
    mnru_share: float
    complete: bool
    """Whether the chain holds nothing else, so that this is an estimate and not just a ceiling."""
    top_hz: float
    bottom_hz: float

    @classmethod
    def of(cls, steps: Steps) -> "Anchor":
        impairment, mnru_share, complete, top_hz, bottom_hz = 0.0, 1.0, True, math.inf, 0.0
        for step in steps:
            match step:
                case {"step": "telephone", "irs": irs}:
                    top_hz, bottom_hz = min(top_hz, 3600), max(bottom_hz, 300 * irs)
                case {"step": "bandpass", "low_hz": low_hz, "high_hz": high_hz}:
                    top_hz, bottom_hz = min(top_hz, high_hz), max(bottom_hz, low_hz)
                case {"step": "mnru", "q_db": q_db} if top_hz <= 3600:
                    mos = float(np.interp(q_db, _MNRU_Q_DB, _MNRU_MOS))
                    mnru_share *= (mos - 1) / (_MNRU_MOS[-1] - 1)
                case {"step": "transmission"} if (added := impairment_of(step)) is not None:
                    impairment += added
                    complete &= step["level_dbov"] < -18 and not step["bit_error_rate"]
                case _:
                    complete = False
        return cls(float(impairment), mnru_share, complete, top_hz, bottom_hz)

    def share(self, loss: float) -> float:
        """The share of clean speech's height above MOS 1 that is left, with `loss` erased."""
        codecs, percent = min(self.impairment, 95), 100 * loss
        effective = codecs + (95 - codecs) * percent / (percent + _LOSS_ROBUSTNESS)
        return self.mnru_share * max(0.05, 1 - effective / _RUINOUS)
