"""Chooses the streams that make up each direction of a call, and plays them."""

import math
from collections import Counter
from dataclasses import dataclass, replace
from functools import cached_property

from voxgauge._core import rtp
from voxgauge.capture import codecs, emodel
from voxgauge.capture.addresses import endpoint_text
from voxgauge.capture.contents import Content
from voxgauge.capture.dialogs import Dialog
from voxgauge.capture.network import Network, NetworkSecond
from voxgauge.capture.options import CaptureOptions
from voxgauge.capture.payloads import Encoding
from voxgauge.capture.tracking import MOST_STREAMS_IN_TURN, Stream

# A payload type that cannot be decoded is passed over if it has under this share of the packets.
NEGLIGIBLE_SHARE = 0.02
# A stream may stop this long before the signalling that explains why.
_SIGNALLING_DELAY_S = 2


@dataclass(frozen=True)
class Surveyed:
    stream: Stream
    contents: list[Content]

    @cached_property
    def first_s(self) -> float:
        return min(content.survey.first_s for content in self.contents)

    @cached_property
    def last_s(self) -> float:
        return max(content.survey.last_s for content in self.contents)

    @property
    def packets(self) -> int:
        return sum(content.survey.packets for content in self.contents)

    def is_copy_of(self, other: "Surveyed") -> bool:
        """Whether it is the same audio on another hop."""
        a, b = self.stream, other.stream
        if a.destination == b.destination and a.ssrc != b.ssrc:
            return False
        shared_s = min(self.last_s, other.last_s) - max(self.first_s, other.first_s)
        shorter_s = min(self.last_s - self.first_s, other.last_s - other.first_s)
        return shared_s > shorter_s / 2


def _last_hop(streams: list[Surveyed], dialog: Dialog | None) -> list[Surveyed]:
    """Of audio that a relay passed on, the copy that is nearest to the listener."""

    def distance(surveyed: Surveyed) -> tuple[float, float]:
        # The listener's own SDP comes before each relay's rewriting of it.
        announced = dialog.announced.get(surveyed.stream.destination) if dialog else None
        return announced.time_s if announced else math.inf, -surveyed.first_s

    largest = sorted(streams, key=lambda surveyed: -surveyed.packets)[:MOST_STREAMS_IN_TURN]
    kept: list[Surveyed] = []
    for surveyed in sorted(largest, key=distance):
        if not any(map(surveyed.is_copy_of, kept)):
            kept.append(surveyed)
    return sorted(kept, key=lambda surveyed: surveyed.first_s)


def _why_unheard(content: Content) -> str | None:
    number = content.payload_type
    if content.survey.cut_packets > NEGLIGIBLE_SHARE * content.survey.packets:
        return "the capture kept only the start of each packet; capture with tcpdump -s 0"
    if content.is_encrypted:
        return "the media is encrypted (SRTP)"
    if content.is_known:
        return None
    name = content.likely_name()
    hint = f", though it looks like {name}" if name else ""
    return (
        f"no SDP says what payload type {number} is{hint}; "
        f"state it with --payload-type {number}={name or 'CODEC'} (in Python, payload_types=)"
    )


class Leg:
    """One party's voice, as the other heard it."""

    def __init__(self, streams: list[Surveyed], dialog: Dialog | None) -> None:
        self._streams, self._dialog = _last_hop(streams, dialog), dialog
        self.first_s = min(surveyed.first_s for surveyed in self._streams)
        self.last_s = max(surveyed.last_s for surveyed in self._streams)
        contents = [content for surveyed in self._streams for content in surveyed.contents]
        self._speech = [content for content in contents if content.is_speech] or contents

        self.unheard: str | None = None
        """Why it has no sound."""
        self._decoders: dict[Encoding, rtp.Decoder] = {}
        reasons: Counter[str] = Counter()
        for content in self._speech:
            if reason := _why_unheard(content) or self._open_decoder(content):
                reasons[reason] += content.survey.packets
        if reasons.total() > NEGLIGIBLE_SHARE * sum(c.survey.packets for c in self._speech):
            self.unheard = reasons.most_common(1)[0][0]
            self._decoders.clear()
        self.rate_hz = max((encoding.rate_hz for encoding in self._decoders), default=8000)

    def _open_decoder(self, content: Content) -> str | None:
        """Returns the reason if it cannot."""
        if content.is_speech and content.encoding not in self._decoders:
            try:
                decoder = codecs.open_decoder(content.encoding, content.payloads)
            except codecs.UndecodableError as error:
                return str(error)
            self._decoders[content.encoding] = decoder
        return None

    def _may_be_held(self) -> bool:
        """Whether signalling explains its stopping early: a hold, a fax, or a new path."""
        descriptions = self._dialog.descriptions if self._dialog else []
        since_s = max(self.last_s, self.first_s + 2 * _SIGNALLING_DELAY_S) - _SIGNALLING_DELAY_S
        latest = {description.side: description for description in descriptions}.values()
        return any(d.time_s > since_s or any(a.is_held for a in d.audio) for d in latest)

    def _format(self, content: Content) -> rtp.Format:
        is_noise = not content.is_speech and not self.unheard
        decoder = None if _why_unheard(content) else self._decoders.get(content.encoding)
        return rtp.Format(is_noise, content.encoding.clock_hz, decoder)

    def play(self, start_s: float, end_s: float, options: CaptureOptions) -> rtp.Playback:
        playback = rtp.Playback(options.depth_ms, self.rate_hz, start_s, end_s, self._may_be_held())
        for surveyed in self._streams:
            formats = {content.payload_type: self._format(content) for content in surveyed.contents}
            playback.add(surveyed.stream.blocks, formats)
        return playback

    def network(self, playback: rtp.Playback) -> Network:
        """Once the playback has reached its end."""
        figures = playback.figures()
        stream = max(self._streams, key=lambda surveyed: surveyed.packets).stream
        network = Network(
            ssrc=figures.ssrc,
            codec="+".join(dict.fromkeys(content.encoding.name for content in self._speech)),
            packets=figures.packets,
            packets_lost=figures.lost,
            packets_late=figures.late,
            jitter_ms=figures.mean_jitter_ms,
            emodel_mos=None,
            max_jitter_ms=figures.max_jitter_ms,
            packets_duplicated=figures.duplicated,
            packets_reordered=figures.reordered,
            burst_ratio=figures.burst_ratio,
            source=endpoint_text(stream.source),
            destination=endpoint_text(stream.destination),
            seconds=tuple(NetworkSecond(*second) for second in playback.seconds()),
        )
        main = max(self._speech, key=lambda content: content.survey.packets)
        r_factor, mos = emodel.estimate(
            main.encoding, main.kbps, network.loss_share, network.burst_ratio
        )
        return replace(network, emodel_mos=mos, r_factor=r_factor)
