"""Decodes one link of an Ogg file's chain, with its gaps at their true times.

Decoders close up skipped time, and stop or stumble at damage. So the audio's packets are written
again as an unbroken stream, and the gaps are put back into what is decoded from it.
"""

import itertools
from collections import deque
from collections.abc import Iterator
from typing import NamedTuple

from voxgauge.audio import markers, ogg_codecs, ogg_pages
from voxgauge.audio.decoded import (
    CUT_OFF,
    DAMAGED,
    PACKETS_MISSING,
    Decoded,
    Jump,
    Loss,
    Sound,
    tracks_left_out,
)
from voxgauge.audio.decoders import decode_stream
from voxgauge.audio.ogg_codecs import Codec
from voxgauge.audio.ogg_pages import CONTINUED, FIRST, LAST, Page
from voxgauge.audio.samples import check_rate
from voxgauge.audio.storage import Input
from voxgauge.audio.timestamps import is_opus_silence
from voxgauge.errors import AudioError

MAX_PACKET_BYTES = 64 << 20
# A recording of a broadcast begins at the broadcast's own time, which is no loss.
_MAX_LOST_START_S = 60


class _Packets(NamedTuple):
    """The whole packets that end on a page."""

    packets: list[bytes]
    page: Page
    fault: str | None
    """Why packets before them are missing, if any are."""


class _Clock:
    """Compares the samples that packets hold with the timestamps of their pages."""

    def __init__(self, codec: Codec, is_from_ffmpeg: bool) -> None:
        check_rate(codec.rate_hz)
        self._codec, self._is_from_ffmpeg = codec, is_from_ffmpeg
        self._counted = self._trimmed_start = 0
        self._lead: int | None = None
        self._last_bytes = 0
        self.granule = self.trimmed_granule = 0
        """What the latest page is to state, if it is not the last and if it is."""

    def _first_lead(self, own: _Packets, lead: int) -> int:
        """The time at which the stream starts. It may leave out samples by starting before 0."""
        if lead < 0 and not own.page.flags & LAST:
            self._trimmed_start = -lead if self._codec.name == "vorbis" else 0
            return lead
        if own.fault:
            return 0 if lead < _MAX_LOST_START_S * self._codec.rate_hz else lead
        # FFmpeg would have ended the page after one packet, had the stream started late.
        is_gap = self._is_from_ffmpeg and len(own.packets) > 1 and lead >= self._codec.rate_hz
        return 0 if is_gap else max(lead, 0)

    def _place(self, own: _Packets, skipped: int) -> int:
        """The packet that a gap comes before. A page has one timestamp, so this is inferred."""
        if own.fault:
            return 0
        sizes = [self._last_bytes, *map(len, own.packets[:-1])]
        if self._codec.name == "opus":
            silent = [index for index, size in enumerate(sizes) if is_opus_silence(size)]
            if silent:
                return silent[-1]
        # FFmpeg ends a page once it spans a second, so a long gap comes before its last packet.
        is_long = skipped >= self._codec.rate_hz // 2
        return len(own.packets) - 1 if self._is_from_ffmpeg and is_long else 0

    def add(self, own: _Packets) -> list[tuple[float, Loss | Jump]]:
        """Returns any gap before or among the packets, with its time in the decoded audio."""
        codec, gaps = self._codec, list[tuple[float, Loss | Jump]]()
        counts, start = codec.count(own.packets), self._counted
        self._counted += sum(counts)
        lead = own.page.granule - self._counted if own.page.granule >= 0 else self._lead or 0
        if self._lead is None:
            self._lead = self._first_lead(own, lead)
        skipped = lead - self._lead
        is_gap = skipped >= codec.least_gap
        # Some writers number their pages wrongly, and the timestamps then show that none is lost.
        if is_gap or (own.fault and (own.fault == DAMAGED or skipped < 0 or not start)):
            place, seconds = self._place(own, skipped), max(skipped, 0) / codec.rate_hz
            before = len(own.packets[place - 1]) if place else self._last_bytes
            announced = codec.name == "opus" and is_opus_silence(before)
            samples = start + sum(counts[:place]) - codec.skipped - self._trimmed_start
            gap = Loss(own.fault, seconds) if own.fault else Jump(seconds, announced)
            gaps.append((samples / codec.rate_hz, gap))
        if gaps or skipped < -codec.rate_hz:
            self._lead, skipped = lead, 0
        self._last_bytes = len(own.packets[-1])
        self.granule = max(self._counted - self._trimmed_start, 0)
        self.trimmed_granule = self.granule + max(min(skipped, 0), -sum(counts))
        return gaps


class _Link:
    def __init__(self, file: Input) -> None:
        self._file = file
        self._serials: set[int] = set()
        self._tracks: list[Page] = []
        self._is_damaged = self._has_ended = False
        self.gaps: deque[tuple[float, Loss | Jump]] = deque()
        """Each with the seconds of decoded audio that come before it."""
        self.losses: list[Loss] = []
        """These have no known place."""

    def _lose(self, loss: Loss) -> None:
        if loss not in self.losses:
            self.losses.append(loss)

    def _pages(self) -> Iterator[Page]:
        """Those of the first audio track, up to the next link."""
        file, has_begun = self._file, False
        while True:
            if not (page := ogg_pages.peek_page(file)):
                if file.peek(len(ogg_pages.SYNC)) == ogg_pages.SYNC:
                    file.skip(1)
                elif markers.at_end_of_part(file) or self._has_ended:
                    return
                markers.skip_junk(file, ogg_pages.SYNC)
                self._is_damaged = True
                continue
            if page.flags & FIRST and has_begun:
                return
            file.skip(page.size)
            if page.flags & FIRST:
                self._serials.add(page.serial)
                if ogg_codecs.header_packets(page.body):
                    self._tracks.append(page)
            else:
                has_begun = True
            if self._tracks and page.serial == self._tracks[0].serial:
                self._has_ended = bool(page.flags & LAST)
                yield page
            elif page.serial not in self._serials:  # Its link has lost its first page.
                self._lose(Loss(DAMAGED))

    def _packets(self) -> Iterator[_Packets]:
        begun, number, fault = bytearray(), None, None
        for page in self._pages():
            packets, rest = page.split()
            if number is not None and page.number != number:
                begun, fault = bytearray(), DAMAGED if self._is_damaged else PACKETS_MISSING
            number, self._is_damaged = page.number + 1, False
            if page.flags & CONTINUED and not begun:  # Its start is lost.
                packets, rest = packets[1:], rest if packets else b""
            elif packets:
                packets[0], begun = bytes(begun) + packets[0], bytearray()
            begun += rest
            if len(begun) > MAX_PACKET_BYTES:
                raise AudioError(f"it has an Ogg packet of over {MAX_PACKET_BYTES >> 20} MB")
            if packets:
                yield _Packets(packets, page, fault)
                fault = None

    def _headers(self, pages: Iterator[_Packets]) -> tuple[list[bytes], list[_Packets]]:
        """The packets before the audio, and any audio that shares a page with them."""
        headers: list[bytes] = []
        for own in pages:
            if own.fault:
                break
            headers += own.packets
            if len(headers) >= (count := ogg_codecs.header_packets(headers[0])):
                return headers[:count], [own._replace(packets=headers[count:])] * (
                    len(headers) > count
                )
        raise AudioError("not readable as audio: it has no audio track, or its headers are damaged")

    def unbroken(self) -> Iterator[bytes]:
        """The pages of the stream with no gaps. Reading them fills in `gaps` and `losses`."""
        writer, pages = ogg_pages.Writer(), self._packets()
        headers, first = self._headers(pages)
        if len(self._tracks) > 1:
            self.gaps.append((0, tracks_left_out(len(self._tracks))))
        clock = _Clock(ogg_codecs.codec_of(headers), b"Lavf" in headers[1][:32])
        for header in headers:
            yield from writer.pages([header], 0)
        held: tuple[list[bytes], int, int] | None = None
        for own in itertools.chain(first, pages):
            if held:
                yield from writer.pages(held[0], held[1])
            self.gaps += clock.add(own)
            # Only the last page may end inside a packet, and its mark is not always true.
            held = own.packets, clock.granule, clock.trimmed_granule
            if self._file.is_pipe and not own.page.flags & LAST:
                yield from writer.pages(own.packets, clock.granule)
                held = None
        if held:
            yield from writer.pages(held[0], held[2], is_last=True)
        if not self._has_ended:
            self._lose(Loss(CUT_OFF))
        elif self._is_damaged:
            self._lose(Loss(DAMAGED))


def decode(file: Input) -> Decoded:
    link = _Link(file)
    decoded_s = 0.0
    for item in decode_stream(link.unbroken(), None, file.is_pipe):
        if not isinstance(item, Sound):
            yield item
            continue
        rate_hz, samples = item
        while link.gaps and (before := round((link.gaps[0][0] - decoded_s) * rate_hz)) < len(
            samples
        ):
            if before > 0:
                yield Sound(rate_hz, samples[:before])
                samples, decoded_s = samples[before:], decoded_s + before / rate_hz
            yield link.gaps.popleft()[1]
        yield Sound(rate_hz, samples)
        decoded_s += len(samples) / rate_hz
    yield from (gap for _, gap in link.gaps)
    yield from link.losses
