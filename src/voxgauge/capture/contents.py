"""Works out what each payload type of a stream carries."""

import itertools
from dataclasses import dataclass

from voxgauge._core import rtp
from voxgauge.capture import sdp
from voxgauge.capture.codecs import amr
from voxgauge.capture.dialogs import Dialog
from voxgauge.capture.options import CaptureOptions
from voxgauge.capture.payloads import (
    COMFORT_NOISE,
    PCM_NAMES,
    STATIC_TYPES,
    TELEPHONE_EVENT,
    USUAL_CLOCKS_HZ,
    VIDEO_TYPES,
    Encoding,
)
from voxgauge.capture.tracking import Stream

VIDEO_CLOCK_HZ = 90000
_CLOCKS_HZ = (8000, 16000, 32000, 48000, VIDEO_CLOCK_HZ)
# Audio may arrive a little before the SDP that describes it.
_SDP_DELAY_S = 1
# A telephone event has 4 bytes, and SRTP adds up to 16.
_MOST_EVENT_BYTES = 20
# Compressed speech can look random for a stretch by chance. G.711 and L16 never do.
_LEAST_RANDOM_SHARE = 0.3
# The length of an Opus frame, in ticks, by the first five bits of its packet (RFC 6716, table 2).
_OPUS_FRAME_TICKS = [*[480, 960, 1920, 2880] * 3, *[480, 960] * 2, *[120, 240, 480, 960] * 4]


@dataclass(frozen=True)
class Content:
    """The packets of one payload type in a stream."""

    payload_type: int
    encoding: Encoding
    """If nothing says what it is, it is named after its number, and its clock is measured."""
    is_known: bool
    is_declared_secure: bool
    survey: rtp.PayloadSurvey

    @property
    def is_speech(self) -> bool:
        return self.encoding.name != COMFORT_NOISE

    @property
    def payloads(self) -> list[bytes]:
        return [payload for payload, _ in self.survey.examples if payload]

    @property
    def kbps(self) -> float:
        """While someone speaks, which is taken to be for over a quarter of the packets."""
        examples = self.survey.examples[::4]
        rates = sorted(len(payload) / ticks for payload, ticks in examples if ticks > 0) or [0]
        return 8 * rates[3 * len(rates) // 4] * self.encoding.clock_hz / 1000

    @property
    def is_encrypted(self) -> bool:
        """ZRTP and optional SRTP are not declared, and nothing is if there is no SDP."""
        share = 0 if self.encoding.name in PCM_NAMES else _LEAST_RANDOM_SHARE
        is_random = self.survey.random_stretches > share * self.survey.stretches
        return self.is_speech and (self.is_declared_secure or is_random)

    def likely_name(self) -> str | None:
        """The codec that its payloads fit, of those that can be told by their headers."""
        payloads, clock_hz = self.payloads, self.encoding.clock_hz
        for name, family_hz in ("AMR", 8000), ("AMR-WB", 16000):
            if clock_hz == family_hz and amr.packing(payloads, amr.FAMILIES[name]) is not None:
                return name
        fitting = sum(
            ticks % _OPUS_FRAME_TICKS[payload[0] >> 3] == 0
            for payload, ticks in self.survey.examples
            if payload
        )
        return "opus" if clock_hz == 48000 and fitting > 0.9 * len(payloads) else None


def _sections(stream: Stream, dialog: Dialog | None, time_s: float) -> list[list[sdp.Audio]]:
    """Each description's audio, with those that best describe the stream at that time first."""
    if not dialog:
        return []
    listener = 1 - dialog.speaker(stream.source, stream.destination)

    def rank(index: int) -> tuple[bool, bool, bool, int]:
        description = dialog.descriptions[index]
        ports = [section.port for section in description.audio]
        is_of_hop = stream.destination[1] in ports or stream.source[1] in ports
        is_later = description.time_s > time_s + _SDP_DELAY_S
        # A sender uses the numbers that the listener has asked for.
        return not is_of_hop, is_later, description.side != listener, index if is_later else -index

    return [dialog.descriptions[n].audio for n in sorted(range(len(dialog.descriptions)), key=rank)]


def _measured_clock_hz(survey: rtp.PayloadSurvey) -> int:
    measured_hz = survey.ticks / survey.seconds if survey.seconds > 0 else 0
    return min(_CLOCKS_HZ, key=lambda clock_hz: abs(clock_hz - measured_hz))


def _is_event(survey: rtp.PayloadSurvey) -> bool:
    """Or a keep-alive. The packets of one telephone event all have the same timestamp."""
    repeats = sum(ticks == 0 for _, ticks in survey.examples)
    is_repeating = 2 * repeats >= len(survey.examples)
    return survey.largest_bytes <= (_MOST_EVENT_BYTES if is_repeating else 4)


def contents(
    stream: Stream, dialog: Dialog | None, options: CaptureOptions, blocks: int | None = None
) -> list[Content]:
    """The audio and comfort noise in a stream, or in its first `blocks`, in order of first use."""
    found = []
    surveys = rtp.survey(itertools.islice(stream.blocks, blocks))
    for number, survey in sorted(surveys.items(), key=lambda item: item[1].first_s):
        descriptions = _sections(stream, dialog, survey.first_s)
        tables = [section.encodings for audio in descriptions for section in audio]
        tables += [dict(options.payload_types), STATIC_TYPES]
        known = next((table[number] for table in tables if number in table), None)
        if known and known.name == TELEPHONE_EVENT:
            continue
        encoding = known or Encoding(f"type {number}", _measured_clock_hz(survey))
        if encoding.name not in USUAL_CLOCKS_HZ and not survey.cut_packets and _is_event(survey):
            continue
        if not known and (number in VIDEO_TYPES or encoding.clock_hz == VIDEO_CLOCK_HZ):
            continue
        best = descriptions[0] if descriptions else []
        is_secure = bool(best) and all(section.is_secure for section in best)
        found.append(Content(number, encoding, bool(known), is_secure, survey))
    return found
