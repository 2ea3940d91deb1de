"""What the payload types of RTP stand for."""

import re
from dataclasses import dataclass

COMFORT_NOISE = "CN"
TELEPHONE_EVENT = "telephone-event"


@dataclass(frozen=True, slots=True)
class Encoding:
    """As an SDP `rtpmap` line gives it."""

    name: str
    clock_hz: int
    channels: int = 1

    @property
    def rate_hz(self) -> int:
        """Of the decoded sound. G.722's clock runs at half of that, by an old mistake."""
        if self.name in (*PCM_NAMES, "speex", "opus", "AMR-WB"):
            return self.clock_hz
        return 16000 if self.name == "G722" else 8000


PCM_NAMES = ("PCMA", "PCMU", "L16")
G726_NAMES = [f"{packing}G726-{kbps}" for packing in ("", "AAL2-") for kbps in (16, 24, 32, 40)]
# The encodings that can be decoded, or that need no decoding, with their usual clocks.
USUAL_CLOCKS_HZ = {
    **dict.fromkeys(["PCMU", "PCMA", "G722", *G726_NAMES, "G729", "G723", "GSM", "AMR"], 8000),
    "AMR-WB": 16000,
    "opus": 48000,
    **dict.fromkeys(["speex", "iLBC", "L16", COMFORT_NOISE, TELEPHONE_EVENT], 8000),
}
_SPELLINGS = {name.lower(): name for name in USUAL_CLOCKS_HZ} | {
    **dict.fromkeys(["g729a", "g729b", "g729ab"], "G729"),
    **dict.fromkeys(["g711a", "alaw"], "PCMA"),
    **dict.fromkeys(["g711u", "ulaw"], "PCMU"),
    **dict.fromkeys(["g726", "g721"], "G726-32"),
    "g7231": "G723",
    "amr-nb": "AMR",
}

# RFC 3551, table 4, and the numbers that its predecessor gave to G.726 and comfort noise.
STATIC_TYPES = {
    0: Encoding("PCMU", 8000),
    2: Encoding("G726-32", 8000),
    3: Encoding("GSM", 8000),
    4: Encoding("G723", 8000),
    5: Encoding("DVI4", 8000),
    6: Encoding("DVI4", 16000),
    7: Encoding("LPC", 8000),
    8: Encoding("PCMA", 8000),
    9: Encoding("G722", 8000),
    10: Encoding("L16", 44100, 2),
    11: Encoding("L16", 44100),
    12: Encoding("QCELP", 8000),
    13: Encoding(COMFORT_NOISE, 8000),
    14: Encoding("MPA", 90000),
    15: Encoding("G728", 8000),
    16: Encoding("DVI4", 11025),
    17: Encoding("DVI4", 22050),
    18: Encoding("G729", 8000),
    19: Encoding(COMFORT_NOISE, 8000),
}
VIDEO_TYPES = range(24, 35)

_ENCODING = re.compile(r"([A-Za-z][\w.+-]{0,31})(?:/([1-9]\d{3,5})(?:/([1-8]))?)?/?", re.ASCII)


def parse_encoding(text: str) -> Encoding | None:
    """From text such as "opus/48000/2". A known encoding gets its usual spelling."""
    if not (match := _ENCODING.fullmatch(text.strip())):
        return None
    name = _SPELLINGS.get(match[1].lower().replace(".", ""), match[1])
    usual_hz = USUAL_CLOCKS_HZ.get(name, 8000)
    # The clock of these is fixed by their RFCs, and phones that state another still use that one.
    is_fixed = name in ("G722", "opus", "AMR", "AMR-WB")
    clock_hz = usual_hz if is_fixed else int(match[2] or usual_hz)
    return Encoding(name, clock_hz, int(match[3] or 1) if name != "opus" else 1)
