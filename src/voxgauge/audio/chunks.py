"""Finds the audio that follows a header, whatever size the header claims.

Recorders that are killed, or that write to a pipe, leave a size that is zero, stale or a stand-in.
So the audio ends where the file does, where metadata begins, or where another file is joined on.
"""

import re
from collections.abc import Iterator
from dataclasses import replace

from voxgauge.audio import markers
from voxgauge.audio.decoded import CUT_OFF, DAMAGED, Loss
from voxgauge.audio.headers import ANY_CHUNK, MAX_CHUNKS, Header
from voxgauge.audio.storage import Input

MAX_METADATA_BYTES = 16 << 20
_NAME_BYTES = 8  # Enough to tell any chunk, tag or header by.
_MAX_LAST_CHUNKS = 50
_PROOF_FRAMES = 12  # Quiet mu-law can spell a few.
_KNOWN_CHUNK = re.compile(
    rb"LIST|id3 |ID3 |cue |cart|bext|iXML|inst|axml|acid|_PMX|smpl|fact|JUNK|PEAK|PAD |DISP|"
    rb"COMM|COMT|MARK|INST|NAME|AUTH|ANNO|APPL|info|pakt|peak|free|list|junk|levl"
)
_POSSIBLE_END = b"|".join([_KNOWN_CHUNK.pattern, markers.TAG.pattern, markers.STARTS])


class Data:
    """Iterating consumes the audio's bytes and the metadata after them, and fills in `losses`."""

    def __init__(self, file: Input, form: str, header: Header) -> None:
        self._file, self._form, self._header = file, form, header
        file.skip(header.size)
        self.losses: list[Loss] = []

    def __iter__(self) -> Iterator[bytes]:
        file, stated = self._file, self._header.data_bytes
        if stated is not None:
            start = file.position
            # A file that was cut off may have another joined on, but not if its size adds up.
            if file.is_known_to_end_after(stated) and not markers.at_end_of_part(file):
                yield from file.take(stated)
            else:
                yield from markers.take_part(file, self._form, stated)
            size = file.position - start
            is_written_twice = not size and file.peek(1)
            # Some writers count a padding byte that they leave out.
            if stated - size > 1 and not is_written_twice:
                self.losses.append(Loss(CUT_OFF))
        if not file.peek(1):
            return
        if stated is None or not self._ends_here(stated):
            yield from self._until_metadata()
        self._skip_metadata()

    def _metadata_bytes(self, offset: int) -> int:
        """The size of the chunk or tag that begins there, or 0 if none can."""
        if size := markers.peek_tag_bytes(self._file, offset):
            return size
        if chunking := self._header.chunking:
            head = self._file.peek(chunking.head_bytes, offset)
            if len(head) == chunking.head_bytes and ANY_CHUNK.match(head):
                return len(head) + chunking.body_bytes(head)
        return 0

    def _padding_bytes(self, size: int, offset: int) -> int:
        """Of the zeros that follow a chunk of that size, if its writer has put any."""
        padding = -size % (self._header.chunking.alignment if self._header.chunking else 1)
        return padding if self._file.peek(padding, offset) == bytes(padding) else 0

    def _metadata_runs_to_the_end(self, offset: int) -> bool:
        """Audio may spell a chunk's name by chance, but not also sizes that add up."""
        for _ in range(_MAX_LAST_CHUNKS):
            head = self._file.peek(markers.HEAD_BYTES, offset)
            if not head or head.startswith(b"APETAGEX") or markers.HEADER.match(head):
                return True
            if not (size := self._metadata_bytes(offset)):
                return False
            offset += size
            if offset > MAX_METADATA_BYTES or not self._file.peek(1, offset - 1):
                return False
            if markers.ID3.match(head) and self._file.peek(1, offset) == b"\xff":
                return True  # An MP3 is joined on.
            offset += self._padding_bytes(size, offset)
        return False

    def _frames_begin(self, offset: int) -> bool:
        """Whether an MP3 or AAC file with no tag is joined on."""
        from voxgauge.audio import mp3_frames, speech

        framings = (
            replace(own, proof_frames=_PROOF_FRAMES) for own in (mp3_frames.FRAMING, speech.ADTS)
        )
        return any(framing.begins(self._file, offset) for framing in framings)

    def _ends_here(self, stated: int) -> bool:
        """Whether what follows the stated size is anything but more audio."""
        offset = self._padding_bytes(stated, 0)
        head = self._file.peek(12, offset)
        if len(head) < _NAME_BYTES or _KNOWN_CHUNK.match(head):
            return True
        if self._metadata_runs_to_the_end(offset) or self._frames_begin(offset):
            return True
        if any(head):
            return False
        rest = self._file.peek(MAX_METADATA_BYTES)  # Some recorders pad a file with zeros.
        return rest.count(0) == len(rest) < MAX_METADATA_BYTES

    def _until_metadata(self) -> Iterator[bytes]:
        """Holds back one byte, which may be padding, and the few that may begin a name."""
        file = self._file
        if self._metadata_runs_to_the_end(0):
            return
        while len(ready := file.ready(_NAME_BYTES + 1)) > _NAME_BYTES:
            found = re.compile(_POSSIBLE_END).search(ready, 1)
            if found and found.start() == 1 and self._metadata_runs_to_the_end(1):
                # As a sample of one byte, zero would be a loud click.
                last = file.read(1)
                yield (
                    last.strip(b"\0")
                    if self._header.block_bytes == 1 and self._header.chunking
                    else last
                )
                return
            yield from file.take(max(found.start() - 1, 1) if found else len(ready) - _NAME_BYTES)
        yield from file.take(len(ready))

    def _skip_metadata(self) -> None:
        file = self._file
        for _ in range(MAX_CHUNKS):
            while file.peek(1) == b"\0" and not markers.at_end_of_part(file) and any(file.peek(8)):
                file.skip(1)
            if markers.at_end_of_part(file) or markers.ID3.match(file.peek(5)):
                return
            if not (size := self._metadata_bytes(0)):
                return
            if file.peek(4) in (b"data", b"SSND"):
                self.losses.append(Loss(DAMAGED))
            for _piece in markers.take_part(file, self._form, size):
                pass
