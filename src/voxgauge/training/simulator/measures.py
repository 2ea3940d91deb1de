"""What a clip's labels need to know and its recipe cannot tell, measured from the signals."""

from typing import Any

import numpy as np

from voxgauge.training.simulator import bandwidth
from voxgauge.training.simulator.chain import Chain
from voxgauge.training.simulator.signals import FRAMES_PER_S, FULL_HZ

# A filter's band ends where it loses this much.
FILTER_EDGE_DB = 10
# What the labellers, which work at 16 kHz, cannot hear.
HIGH_BAND_HZ = 7500


def _high_error_db(chain: Chain) -> float:
    aligned = chain.frames(chain.reference)[chain.origins].ravel()
    error = bandwidth.long_term_spectrum(chain.signal - aligned, chain.rate_hz)
    power = np.sum(10 ** (error[round(HIGH_BAND_HZ / bandwidth.BIN_HZ) :] / 10))
    return float(10 * np.log10(power) + bandwidth.TO_POWER_DB)


def _background_db(chain: Chain, spoken_hz: int) -> float:
    powers = np.square(chain.spoken).reshape(-1, spoken_hz // FRAMES_PER_S).mean(axis=1)
    return float(10 * np.log10(np.percentile(powers, 5) + 1e-10))


def measure(chain: Chain, spoken_hz: int) -> dict[str, Any]:
    """The manifest's `measured`, for a chain that started at `spoken_hz`.

    The band is that of the speech, so noise or a whistle beyond it does not widen it.
    """
    spoken = bandwidth.long_term_spectrum(chain.spoken, spoken_hz)
    reference = bandwidth.long_term_spectrum(chain.reference, chain.rate_hz)
    source, response = bandwidth.speech_band(spoken), bandwidth.response_db(spoken, reference)
    filtered = bandwidth.passband(response, source, FILTER_EDGE_DB)
    band = source.within(filtered).within(chain.codec_band)
    return {
        "band_hz": [round(hz) for hz in band],
        "source_band_hz": [round(hz) for hz in source],
        "colouration_db": round(bandwidth.colouration_db(response, band), 1),
        "speech_share": round(float(chain.marks["speech"].mean()), 2),
        "background_db": round(_background_db(chain, spoken_hz), 1),
        "high_error_db": round(_high_error_db(chain), 1) if chain.rate_hz == FULL_HZ else None,
    }
