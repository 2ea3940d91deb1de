"""The choices that a user has in reading a capture."""

import re
from collections.abc import Iterable, Mapping
from dataclasses import dataclass

from voxgauge._core import rtp
from voxgauge.capture.payloads import USUAL_CLOCKS_HZ, Encoding, parse_encoding
from voxgauge.errors import UsageError

PayloadTypes = Mapping[int, str] | Iterable[str] | str

_BUFFER = re.compile(r"adaptive(?::(\d{1,4})-(\d{1,4}))?|fixed(?::(\d{1,4}))?", re.ASCII)


def _depth_ms(jitter_buffer: object) -> tuple[float, float]:
    if match := _BUFFER.fullmatch(str(jitter_buffer).strip().lower()):
        least_ms = float(match[1] or match[3] or rtp.DEPTH_MS[0])
        most_ms = least_ms if match[0].startswith("fixed") else float(match[2] or rtp.DEPTH_MS[1])
        if least_ms <= most_ms <= rtp.DEPTH_LIMIT_MS:
            return least_ms, most_ms
    raise UsageError(
        f"the jitter buffer is {jitter_buffer!r}; give 'adaptive', or depths in milliseconds up to "
        f"{rtp.DEPTH_LIMIT_MS:.0f}, as in 'adaptive:40-200' or 'fixed:60'"
    )


def _payload_type(text: str) -> tuple[int, Encoding]:
    number, _, name = (part.strip() for part in text.partition("="))
    encoding = parse_encoding(name)
    if not (re.fullmatch("[0-9]{1,3}", number) and int(number) < 128 and encoding):
        raise UsageError(
            f"the payload type is {text!r}; give a number from 0 to 127 and an encoding, "
            "as in 96=opus or 97=speex/16000"
        )
    if encoding.name not in USUAL_CLOCKS_HZ:
        raise UsageError(
            f"payload type {number} is given as {name!r}; the choices are: "
            + ", ".join(USUAL_CLOCKS_HZ)
        )
    if encoding.name in ("L16", "speex") and "/" not in name:
        raise UsageError(f"{name} can have several rates, so give one, as in {text}/16000")
    return int(number), encoding


@dataclass(frozen=True)
class CaptureOptions:
    depth_ms: tuple[float, float] = rtp.DEPTH_MS
    """The least and the most that the jitter buffer holds. A fixed one has both the same."""
    payload_types: tuple[tuple[int, Encoding], ...] = ()
    """For streams whose SDP is not in the capture."""
    identities: bool = False
    """Whether results say who called whom."""

    @classmethod
    def of(
        cls,
        jitter_buffer: str | None = None,
        payload_types: PayloadTypes | None = None,
        identities: bool = False,
    ) -> "CaptureOptions":
        """Checks what a user states, such as "fixed:60", and {96: "opus"} or "96=opus"."""
        if isinstance(payload_types, Mapping):
            payload_types = [f"{number}={name}" for number, name in payload_types.items()]
        elif isinstance(payload_types, str) or not isinstance(payload_types, Iterable | None):
            payload_types = [str(payload_types)]
        types: dict[int, Encoding] = {}
        for text in payload_types or ():
            for number, encoding in map(_payload_type, str(text).split(",")):
                if types.setdefault(number, encoding) != encoding:
                    raise UsageError(f"payload type {number} is given two different encodings")
        depth_ms = rtp.DEPTH_MS if jitter_buffer is None else _depth_ms(jitter_buffer)
        return cls(depth_ms, tuple(sorted(types.items())), bool(identities))
