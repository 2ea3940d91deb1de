"""Decodes a file with the reader that suits its form, and then each file that is joined to it."""

import itertools
import os
from collections.abc import Iterator

import soundfile

from voxgauge.audio import headers, markers, pcm
from voxgauge.audio.chunks import Data
from voxgauge.audio.decoded import CUT_OFF, DAMAGED, Decoded, Loss, Sound, UnknownFormError
from voxgauge.audio.decoders import has_ffmpeg, with_either, with_ffmpeg
from voxgauge.audio.headers import Header
from voxgauge.audio.lookahead import TO_THE_END, Lookahead
from voxgauge.audio.raw import RawForm, choose_form
from voxgauge.audio.storage import Input, copy_of
from voxgauge.errors import AudioError, DependencyError

MAX_PARTS = 10_000
_SYNC_WORD_SUFFIXES = (".mp2", ".mp3", ".aac")
_SYNC_SEARCH_BYTES = 1 << 16
_SHORT_BYTES = 2048
_MPEG_TAGS, _GSM_TAG = (b"\x50\0", b"\x55\0"), b"\x31\0"
_NMS_TAG = b"\x38\0"  # FFmpeg takes NMS ADPCM for AMR.
_WAV49_BLOCK_BYTES, _WAV49_BLOCK_SAMPLES = 65, 320
_STALE = "its header states less audio than it holds, and the rest may not have been scored"


def _coded_wav(data: Data, header: Header, is_pipe: bool) -> Decoded:
    """The decoders trust a header's size, so they get a copy that states the true one."""
    pieces = itertools.chain([header.as_wav()], data)
    if header.wav_format.startswith(_MPEG_TAGS):
        from voxgauge.audio import mp3

        yield from mp3.decode(inner := Lookahead(data), is_pipe)
        if inner.skip(TO_THE_END):
            yield Loss(DAMAGED)
    elif is_pipe and not header.wav_format.startswith(_NMS_TAG) and has_ffmpeg():
        yield from with_ffmpeg(Lookahead(pieces), is_pipe=True)
    else:
        with copy_of(pieces) as copy:
            size = copy.seek(0, os.SEEK_END) - len(header.as_wav())
            if size != header.data_bytes:
                size -= size % header.block_bytes
                copy.truncate(len(header.as_wav()) + size)
            copy.seek(0)
            copy.write(header.as_wav(size))
            # After an odd number of blocks, libsndfile decodes one more: a loud burst.
            is_gsm = header.wav_format.startswith(_GSM_TAG)
            frames = size // _WAV49_BLOCK_BYTES * _WAV49_BLOCK_SAMPLES if is_gsm else TO_THE_END
            yield from with_either(copy, most_frames=frames)


def _part(file: Input, form: str) -> Iterator[bytes]:
    yield file.read(1)
    yield from markers.take_part(file, form)


def _with_library(file: Input, form: str, header: Header | None) -> Decoded:
    """Gives a rare encoding to a library as it is, and checks that nothing is left over."""
    with file.stored(_part(file, form)) as stored:
        is_unsized, has_sound = header is not None and header.data_bytes is None, False
        for item in with_either(stored):
            has_sound = has_sound or (isinstance(item, Sound) and len(item.samples) > 0)
            if not (is_unsized and isinstance(item, Loss) and item.text == CUT_OFF):
                yield item
        if header:
            stored.seek(0)
            again = Input(stored)
            size = sum(map(len, data := Data(again, form, header)))
            yield from data.losses
            # libsndfile reads a compressed AU file to its end, whatever size it states.
            stated = None if form == "au" else header.data_bytes
            is_stale = size > (stated or (TO_THE_END if has_sound else 0))
            if is_stale or any(again.peek(markers.HEAD_BYTES)):
                yield Loss(_STALE)


def _after_header(file: Input, form: str) -> Decoded:
    header = headers.READERS[form](file)
    if not header or not (header.encoding or header.wav_format):
        yield from _with_library(file, form, header)
        return
    data = Data(file, form, header)
    if header.encoding:
        yield from pcm.decode(data, header.encoding, header.rate_hz, header.channels)
    else:
        yield from _coded_wav(data, header, file.is_pipe)
    yield from data.losses


def _frames_reader(file: Input, search_bytes: int) -> Decoded | None:
    """For MP3 or AAC, which have no header, if frames begin here or within `search_bytes`."""
    from voxgauge.audio import mp3, mp3_frames, speech

    for size in markers.HEAD_BYTES, search_bytes:
        if mp3_frames.FRAMING.begins_within(file, size):
            return mp3.decode(file, file.is_pipe)
        if speech.ADTS.begins_within(file, size):
            return speech.decode_aac(file)
    # libsndfile would take an MP3 that is cut off after a frame or two, and complain.
    if mp3_frames.FRAMING.frame_at(file) and not file.peek(1, _SHORT_BYTES):
        return mp3.decode(file, file.is_pipe)
    return None


def _reader(file: Input, search_bytes: int) -> Decoded | None:
    """For the form that begins here. Each is imported when it is met, for a quick start."""
    head = file.peek(markers.HEAD_BYTES)
    match form := markers.form_of(head):
        case None:
            return _frames_reader(file, search_bytes)
        case "flac":
            from voxgauge.audio import flac

            return flac.decode(file)
        case "ogg":
            from voxgauge.audio import ogg

            return ogg.decode(file)
        case "matroska" | "mp4" | "asf":
            from voxgauge.audio import containers

            return containers.decode(file, form)
        case "amr":
            from voxgauge.audio import speech

            magic = next(filter(head.startswith, speech.AMR_FRAME_BYTES), None)
            return speech.decode_amr(file, magic) if magic else _with_library(file, form, None)
        case _:
            return _after_header(file, form)


def _raw(file: Input, form: RawForm) -> Decoded:
    if form.encoding in pcm.SAMPLE_BYTES:
        return pcm.decode(file, form.encoding, form.rate_hz, form.channels)
    from voxgauge.audio import speech

    return speech.decode_raw(file, form)


def _unknown(file: Input, is_named: bool) -> Decoded:
    """The libraries know a few more forms. A pipe may have no end, so it is not stored for them."""
    try:
        if file.is_pipe:
            yield from with_ffmpeg(file, is_pipe=True)
        else:
            with file.stored() as stored:
                yield from with_either(stored)
                if stored.tell() + _SHORT_BYTES < stored.seek(0, os.SEEK_END):
                    yield Loss(_STALE)
    except (UnknownFormError, DependencyError) as error:
        if is_named:
            raise
        raise AudioError(
            "not readable as audio: it has no header that is known; "
            "if it is raw audio, state its form with --raw (in Python, raw=)"
        ) from error


def _joined(file: Input) -> Decoded:
    """Whatever follows the first file. What cannot be read of it is a loss, and no error."""
    for _ in range(MAX_PARTS):
        has_tags = markers.skip_tags(file)
        if not file.peek(1):
            return
        start = file.position
        try:
            yield from _reader(file, _SYNC_SEARCH_BYTES if has_tags else 0) or ()
        except (AudioError, DependencyError, soundfile.LibsndfileError) as error:
            reason = str(error).replace("{", "{{").replace("}", "}}")
            yield Loss(f"a file that is joined to it is not scored: {reason}")
            file.skip(file.position == start)
            markers.skip_junk(file)
        if file.position == start and markers.skip_junk(file).may_be_audio:
            yield Loss(DAMAGED)
    raise AudioError(f"it is made of more than {MAX_PARTS} files")


def decode(file: Input, suffix: str, stated: RawForm | None, notes: list[str]) -> Decoded:
    """`stated` is the form to read the file in if it has no header."""
    head = file.peek(markers.HEAD_BYTES)
    is_tagged = bool(markers.ID3.match(head))
    is_named = is_tagged or suffix in _SYNC_WORD_SUFFIXES
    if not is_named and not markers.form_of(head) and (raw := choose_form(suffix, stated, notes)):
        yield from _raw(file, raw)
    elif not head:
        raise AudioError("not readable as audio: it is empty")
    else:
        if is_tagged:
            markers.skip_tags(file)
        yield from _reader(file, _SYNC_SEARCH_BYTES if is_named else 0) or _unknown(file, is_named)
    yield from _joined(file)
