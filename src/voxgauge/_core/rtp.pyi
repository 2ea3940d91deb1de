"""python/rtp.cpp"""

from collections.abc import Iterable
from typing import Literal, Protocol

import numpy as np
from numpy.typing import NDArray

BLOCK_BYTES: int
MOST_RECORD_BYTES: int
DEPTH_MS: tuple[float, float]
DEPTH_LIMIT_MS: float

class _Traffic(Protocol):
    def on_stream(
        self,
        number: int,
        source: tuple[bytes, int],
        destination: tuple[bytes, int],
        ssrc: int,
        first_s: float,
        /,
    ) -> None: ...
    def on_block(self, number: int, block: bytes, /) -> None: ...
    def on_sip(self, time_s: float, source: tuple[bytes, int], message: bytes, /) -> None: ...
    def on_part(self, time_s: float, ip_packet: bytes, /) -> None: ...
    def on_tick(self, clock_s: float, /) -> None: ...

class Layout:
    def __init__(self, is_pcapng: bool, is_big_endian: bool, header_bytes: int, /) -> None: ...
    def add_interface(self, link_type: int, tick_s: float, offset_s: float, /) -> None: ...

class Sorter:
    frames: int
    unknown_link: int | None
    def read_records(
        self, listener: _Traffic, data: bytes, start: int, layout: Layout, /
    ) -> tuple[int, Literal["needs_more", "description", "damage"]]: ...
    def push_at(
        self, listener: _Traffic, time_s: float, link_type: int, frame: bytes, /
    ) -> None: ...
    def close(self, listener: _Traffic, number: int, /) -> None: ...
    def last_seen_s(self, number: int, /) -> float: ...

class PayloadSurvey:
    packets: int
    cut_packets: int
    largest_bytes: int
    first_s: float
    last_s: float
    ticks: float
    seconds: float
    examples: list[tuple[bytes, int]]
    stretches: int
    random_stretches: int

def survey(blocks: Iterable[bytes], /) -> dict[int, PayloadSurvey]: ...

class Decoder:
    @staticmethod
    def pcm(name: str, rate_hz: int, channels: int, /) -> Decoder: ...
    @staticmethod
    def hosted(host: object, rate_hz: int, /) -> Decoder: ...

class Format:
    def __init__(
        self, is_comfort_noise: bool, clock_hz: int, decoder: Decoder | None, /
    ) -> None: ...

class Figures:
    ssrc: int
    packets: int
    lost: int
    late: int
    duplicated: int
    reordered: int
    mean_jitter_ms: float
    max_jitter_ms: float
    burst_ratio: float

class Playback:
    def __init__(
        self,
        depth_ms: tuple[float, float],
        rate_hz: int,
        start_s: float,
        end_s: float,
        may_be_held: bool,
        /,
    ) -> None: ...
    def add(self, blocks: Iterable[bytes], formats: dict[int, Format], /) -> None: ...
    def next(self) -> NDArray[np.float32] | tuple[float, bool] | None: ...
    def figures(self) -> Figures: ...
    def seconds(self) -> list[tuple[float, int, int, int, float]]: ...
