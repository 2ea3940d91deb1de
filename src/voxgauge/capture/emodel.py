"""The E-model (ITU-T G.107, G.107.1 and G.107.2): quality as the codec and the loss predict it.

Like voxgauge's own score, it is for listening, so the term for delay is left out.
"""

from typing import NamedTuple

from voxgauge.capture.payloads import Encoding


class Band(NamedTuple):
    best_r: float
    worst_impairment: float
    stretch: float
    """How far its R reaches beyond the narrowband scale."""


BANDS = {
    "narrowband": Band(93.2, 95, 1),
    "wideband": Band(129, 95, 1.29),
    "fullband": Band(148, 132, 1.48),
}


class _Codec(NamedTuple):
    band: str
    impairment: float
    """Ie."""
    robustness: float
    """Bpl."""


# Each codec's figures at the bit rates in kbit/s that have them. docs/captures.md says which are
# published, and which are assumed from a similar codec.
_G711 = _Codec("narrowband", 0, 25.1)
_G729 = _Codec("narrowband", 11, 19)
_AMR_WB = {
    kbps: _Codec("wideband", impairment, 4.6)
    for kbps, impairment in {6.6: 41, 8.85: 26, 12.65: 13, 15.85: 7, 23.05: 1, 23.85: 8}.items()
}
_CODECS: dict[str, dict[float, _Codec]] = {
    "PCMA": {64: _G711},
    "PCMU": {64: _G711},
    "G729": {8: _G729},
    "G723": {6.4: _Codec("narrowband", 15, 16.1), 5.3: _Codec("narrowband", 19, 16.1)},
    "G726-32": {32: _Codec("narrowband", 7, 19)},
    "GSM": {13: _Codec("narrowband", 20, 10)},
    "AMR": {12.2: _Codec("narrowband", 5, 10), 7.4: _Codec("narrowband", 10, 10)},
    "G722": {64: _Codec("wideband", 13, 7.1)},
    "AMR-WB": _AMR_WB,
    "opus": {
        11: _Codec("wideband", 28.4, 23.9),
        12: _Codec("wideband", 23.3, 22.2),
        13: _Codec("wideband", 20, 19.5),
        **{
            kbps: _Codec("fullband", impairment, 19.5)
            for kbps, impairment in {16: 22, 24: 9.8, 32: 2.6, 48: 0}.items()
        },
    },
}


def mos_of(r_factor: float, band: str = "narrowband") -> float:
    r = min(max(r_factor / BANDS[band].stretch, 0), 100)
    return max(1 + 0.035 * r + 7e-6 * r * (r - 60) * (100 - r), 1)


def _figures(encoding: Encoding, kbps: float) -> _Codec | None:
    if encoding.name == "L16":  # It does no damage, and is concealed as G.711 is.
        wider = "wideband" if encoding.clock_hz < 32000 else "fullband"
        return _G711._replace(band="narrowband" if encoding.clock_hz < 16000 else wider)
    rates = _CODECS.get(encoding.name.removeprefix("AAL2-"))
    return rates[min(rates, key=lambda listed: abs(listed - kbps))] if rates else None


def estimate(
    encoding: Encoding, kbps: float, loss_share: float, burst_ratio: float
) -> tuple[float, float] | tuple[None, None]:
    """R, and the MOS on the scale of the codec's own band. None for a codec that has no figures."""
    if not (codec := _figures(encoding, kbps)):
        return None, None
    band, loss_percent = BANDS[codec.band], 100 * loss_share
    # Only the narrowband model has a term for bursts.
    spread = loss_percent / (max(burst_ratio, 1) if codec.band == "narrowband" else 1)
    share = loss_percent / (spread + codec.robustness)
    r_factor = band.best_r - codec.impairment - (band.worst_impairment - codec.impairment) * share
    return max(r_factor, 0), mos_of(r_factor, codec.band)
