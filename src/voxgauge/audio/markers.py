"""The bytes that begin a file or a tag, by which readers find their way past joins and damage."""

import re
from collections.abc import Callable, Iterator
from typing import NamedTuple

from voxgauge.audio.lookahead import PIECE_BYTES, TO_THE_END, Lookahead

HEAD_BYTES = 16
# form: (its first bytes, what follows them). Samples do not spell these by chance, as they do the
# sync word of MP3 or AAC.
_HEADERS = {
    "wav": (b"RIFF", rb"....WAVE"),
    "rifx": (b"RIFX", rb"....WAVE"),
    "rf64": (b"RF64", rb"....WAVE"),
    "bw64": (b"BW64", rb"....WAVE"),
    "w64": (b"riff", rb"\x2e\x91\xcf\x11"),
    "aiff": (b"FORM", rb"....AIF[FC]"),
    "au": (b".snd", rb"\0\0"),
    "caf": (b"caff", rb"\x00\x01\x00\x00"),
    "sphere": (b"NIST_1A", rb""),
    "flac": (b"fLaC", rb"[\0\x80]\0\0\x22"),
    "ogg": (b"OggS", rb"\0[\2\6]"),
    "amr": (b"#!AMR", rb"[\n_-]"),
    "matroska": (b"\x1a\x45\xdf\xa3", rb".{1,8}\x42"),
    "asf": (b"\x30\x26\xb2\x75", rb"\x8e\x66\xcf\x11"),
    "mp4": (b"\0\0\0", rb".ftyp"),
}
HEADER = re.compile(b"|".join(re.escape(a) + b for a, b in _HEADERS.values()), re.DOTALL)
STARTS = b"|".join(re.escape(start) for start, _ in _HEADERS.values() if any(start))
ID3 = re.compile(rb"ID3[\2-\4]\0")
# Taggers append these to files of any form.
TAG = re.compile(ID3.pattern + rb"|APETAGEX|TAG")
_ID3_HEADER_BYTES, _ID3_VERSION_1_BYTES, _APE_HEADER_BYTES = 10, 128, 32
# These tags can be told only by what they end with.
_TAG_ENDING = re.compile(rb"APETAGEX|LYRICS(200|END)")
_MAX_UNMARKED_TAG_BYTES = 1 << 13
_SEARCH_BYTES = 1 << 12


def form_of(head: bytes) -> str | None:
    if not HEADER.match(head):
        return None
    return next(form for form, (start, _) in _HEADERS.items() if head.startswith(start))


def take_part(file: Lookahead, form: str, size: int = TO_THE_END) -> Iterator[bytes]:
    """As `file.take`, but stops before the header of another file of that form."""
    name, offset = (b"ftyp", 4) if form == "mp4" else (_HEADERS[form][0], 0)
    while size > 0 and (
        ready := file.ready(offset + len(name), min(size + HEAD_BYTES, PIECE_BYTES))
    ):
        if ready.startswith(name, offset) and HEADER.match(file.peek(HEAD_BYTES)):
            return
        if (end := ready.find(name, offset + 1)) < 0:
            # The last few bytes are held back only if they could begin a header.
            tails = range(max(len(ready) - len(name) + 1, 1), len(ready))
            end = next((at for at in tails if name.startswith(ready[at:])), len(ready))
        piece = file.read(min(max(end - offset, 1), size))
        size -= len(piece)
        yield piece


def tag_bytes(head: bytes) -> int:
    """The size of the tag that begins with these 32 bytes, or 0 if none does."""
    if head.startswith(b"TAG"):
        return _ID3_VERSION_1_BYTES
    if head.startswith(b"APETAGEX") and len(head) >= _APE_HEADER_BYTES:
        is_header = bool(head[23] & 0x20)  # Or else it is the footer, which ends the tag.
        return _APE_HEADER_BYTES + is_header * int.from_bytes(head[12:16], "little")
    if ID3.match(head) and len(head) >= _ID3_HEADER_BYTES:
        size = sum(byte << 7 * place for place, byte in enumerate(head[9:5:-1]))
        return size + _ID3_HEADER_BYTES * (2 if head[5] & 0x10 else 1)
    return 0


def peek_tag_bytes(file: Lookahead, offset: int = 0) -> int:
    is_tag = TAG.match(file.peek(8, offset))
    return tag_bytes(file.peek(_APE_HEADER_BYTES, offset)) if is_tag else 0


def skip_tags(file: Lookahead) -> bool:
    """Returns whether there were any."""
    start = file.position
    while size := peek_tag_bytes(file):
        file.skip(size)
    return file.position > start


def at_end_of_part(file: Lookahead) -> bool:
    """Whether the source ends here, or another file that is joined to it begins."""
    head = file.peek(HEAD_BYTES)
    return not head or bool(HEADER.match(head))


class Junk(NamedTuple):
    size: int
    is_blank: bool
    """Whether it is only zeros, or tags. Recorders and taggers leave these after the audio."""

    @property
    def may_be_audio(self) -> bool:
        return self.size >= HEAD_BYTES and not self.is_blank


def skip_junk(
    file: Lookahead, sync: bytes = ID3.pattern, is_start: Callable[[], object] = lambda: True
) -> Junk:
    """Consumes up to the end, a header, or a match of `sync` at which `is_start` holds."""
    start, is_zero, is_tag = file.position, True, False
    candidates = re.compile(sync + b"|" + HEADER.pattern, re.DOTALL)
    while not at_end_of_part(file):
        ready = file.ready(2 * HEAD_BYTES, _SEARCH_BYTES)
        is_last = len(ready) < 2 * HEAD_BYTES
        end = len(ready) if is_last else len(ready) - HEAD_BYTES
        if ready.count(0) < len(ready):
            if candidates.match(ready) and is_start():
                break
            if found := candidates.search(ready, 1):
                end = min(end, found.start())
            is_zero = is_zero and ready.count(0, 0, end) == end
            is_tag = is_tag or bool(_TAG_ENDING.search(ready, 0, end + HEAD_BYTES))
        file.skip(end)
    size = file.position - start
    return Junk(size, is_zero or (is_tag and size < _MAX_UNMARKED_TAG_BYTES))
