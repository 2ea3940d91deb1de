"""Finds where a WebM, MP4 or WMA file ends, and whether its structure is whole.

FFmpeg decodes them, but it stops at a join and passes over damage without a word.
"""

from collections.abc import Iterator
from contextlib import ExitStack

from voxgauge.audio import markers
from voxgauge.audio.decoded import CUT_OFF, DAMAGED, Decoded, Loss
from voxgauge.audio.decoders import with_ffmpeg
from voxgauge.audio.headers import ANY_CHUNK
from voxgauge.audio.lookahead import TO_THE_END, Lookahead
from voxgauge.audio.storage import Input

_EBML, _SEGMENT, _CLUSTER, _SIMPLE_BLOCK = 0x1A45DFA3, 0x18538067, 0x1F43B675, 0xA3
# Every element that can be a child of a segment or a cluster (RFC 9559, section 5).
_ELEMENTS = {
    *(_EBML, _SEGMENT, _CLUSTER, 0x114D9B74, 0x1549A966, 0x1654AE6B, 0x1C53BB6B, 0x1941A469),
    *(0x1043A770, 0x1254C367, 0xE7, 0x5854, 0xA7, 0xAB, _SIMPLE_BLOCK, 0xA0, 0xAF, 0xEC, 0xBF),
}
_EBML_BYTES = _EBML.to_bytes(4)
_ASF_PROPERTIES = b"\xa1\xdc\xab\x8c\x47\xa9\xcf\x11"
_MAX_INDEX_OFFSET = 1 << 16


def _box_bytes(head: bytes) -> int | None:
    """The size of the MP4 box that begins so, if one can."""
    size = int.from_bytes(head[:4])
    if not ANY_CHUNK.match(head, 4):
        return None
    size = {0: TO_THE_END, 1: int.from_bytes(head[8:16])}.get(size, size)
    return size if size >= 8 else None


def _index_comes_first(file: Lookahead) -> bool:
    """If so, an MP4 file can be decoded as it arrives."""
    offset = 0
    while offset < _MAX_INDEX_OFFSET and (size := _box_bytes(head := file.peek(16, offset))):
        if head[4:8] in (b"moov", b"mdat"):
            return head[4:8] == b"moov"
        offset += size
    return False


class _Part:
    """`pieces` are the bytes of one file of any that are joined. After them, `fault` is known."""

    def __init__(self, file: Lookahead, form: str) -> None:
        self._file, self._form = file, form
        self.fault: str | None = None
        self.pieces = {"matroska": self._matroska, "mp4": self._mp4, "asf": self._asf}[form]()

    def _take(self, size: int) -> Iterator[bytes]:
        end = self._file.position + size
        yield self._file.read(1)
        yield from markers.take_part(self._file, self._form, size - 1)
        if self._file.position < end and size < TO_THE_END:
            self.fault = self.fault or CUT_OFF

    def _is_over(self) -> bool:
        return markers.at_end_of_part(self._file) or bool(markers.peek_tag_bytes(self._file))

    def _element(self) -> tuple[int, int, int | None] | None:
        """The id, the size of the head, and the size of the body if it is known."""
        head = self._file.peek(13).ljust(13, b"\xff")
        id_bytes = 9 - head[0].bit_length()
        if (name := int.from_bytes(head[:id_bytes])) not in _ELEMENTS or not head[id_bytes]:
            return None
        size_bytes = 9 - head[id_bytes].bit_length()
        end, unknown = id_bytes + size_bytes, (1 << 7 * size_bytes) - 1
        size = int.from_bytes(head[id_bytes:end]) & unknown
        if name == _SIMPLE_BLOCK and not head[end]:  # Tracks are numbered from 1.
            return None
        return name, end, None if size == unknown else size

    def _matroska(self) -> Iterator[bytes]:
        file, start = self._file, self._file.position
        ends = {_SEGMENT: 0, _CLUSTER: 0}  # As stated. A recording from a browser states none.
        while True:
            element = self._element()
            if element and (element[0] != _EBML or file.position == start):
                name, size, body_bytes = element
                if name not in ends:
                    size += body_bytes or 0
                elif body_bytes:  # Their children follow, as if they were their siblings.
                    ends[name] = file.position + size + body_bytes
                ready = file.ready(most=size + 3)
                if len(ready) == size + 3 and _EBML_BYTES not in ready:  # Nearly all are so.
                    yield file.read(size)
                else:
                    yield from self._take(size)
            elif self._is_over() or file.position == ends[_SEGMENT]:
                break
            else:
                self.fault = DAMAGED
                yield from self._until_cluster()
        if file.position < max(ends.values()):
            self.fault = self.fault or CUT_OFF

    def _until_cluster(self) -> Iterator[bytes]:
        while len(ready := self._file.ready(8)) >= 8:
            places = [
                at
                for name in (_CLUSTER.to_bytes(4), _EBML_BYTES)
                if (at := ready.find(name, 1)) > 0
            ]
            yield self._file.read(min(places, default=len(ready) - 4))
            if places:
                return
        yield self._file.read(8)

    def _mp4(self) -> Iterator[bytes]:
        yield from self._take(_box_bytes(self._file.peek(16)) or 1)
        while not self._is_over() and (size := _box_bytes(self._file.peek(16))):
            yield from self._take(size)

    def _asf(self) -> Iterator[bytes]:
        head = self._file.peek(1 << 12)
        properties = head[head.find(_ASF_PROPERTIES) :] if _ASF_PROPERTIES in head else b""
        is_broadcast = len(properties) < 89 or properties[88] & 1
        stated = TO_THE_END if is_broadcast else int.from_bytes(properties[40:48], "little")
        yield from self._take(stated or TO_THE_END)
        if not self._is_over():
            self.fault = DAMAGED
            yield from self._take(TO_THE_END)


def decode(file: Input, form: str) -> Decoded:
    """`form` is "matroska", "mp4" or "asf"."""
    part = _Part(file, form)
    texts = set()
    with ExitStack() as stack:
        if form == "matroska" or (file.is_pipe and (form == "asf" or _index_comes_first(file))):
            items = with_ffmpeg(Lookahead(part.pieces), is_pipe=file.is_pipe)
        else:
            items = with_ffmpeg(stack.enter_context(file.stored(part.pieces)))
        for item in items:
            if isinstance(item, Loss):
                texts.add(item.text)
            yield item
    for _ in part.pieces:
        pass
    if part.fault and part.fault not in texts:
        yield Loss(part.fault)
