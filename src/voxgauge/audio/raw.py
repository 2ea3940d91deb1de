"""The forms of audio that has no header, and the extensions that state them."""

from dataclasses import dataclass
from numbers import Integral

from voxgauge.audio.decoded import check_layout
from voxgauge.audio.pcm import SAMPLE_BYTES
from voxgauge.audio.samples import check_rate
from voxgauge.errors import AudioError, UsageError

# encoding: libsndfile's subtype
SNDFILE_ENCODINGS = {"gsm": "GSM610", "vox": "VOX_ADPCM"}
# encoding: FFmpeg's demuxer, and its options. RTP and Asterisk fill G.726's bytes from the low
# bit, and AAL2 from the high bit.
FFMPEG_ENCODINGS: dict[str, tuple[str, dict[str, str]]] = {
    "gsm": ("gsm", {}),
    "g722": ("g722", {}),
    "g723": ("g723_1", {}),
    "g729": ("g729", {}),
} | {
    f"g726-{8 * bits}{packing}": (demuxer, {"code_size": str(bits)})
    for packing, demuxer in (("", "g726le"), ("-aal2", "g726"))
    for bits in (2, 3, 4, 5)
}
ENCODINGS = tuple(SAMPLE_BYTES | SNDFILE_ENCODINGS | FFMPEG_ENCODINGS)
_USUAL_RATES_HZ = dict.fromkeys(["alaw", "ulaw", "vox", *FFMPEG_ENCODINGS], 8000) | {"g722": 16000}


@dataclass(frozen=True)
class RawForm:
    encoding: str
    rate_hz: int
    channels: int = 1

    @classmethod
    def of(cls, encoding: str, rate: int | None = None, channels: int | None = None) -> "RawForm":
        """Checks what a user states, and fills in what the encoding implies."""
        if encoding not in ENCODINGS:
            raise UsageError(
                f"the raw encoding is {encoding!r}; the choices are: {', '.join(ENCODINGS)}"
            )
        usual_hz = _USUAL_RATES_HZ.get(encoding)
        if rate is None and usual_hz is None:
            raise UsageError(f"raw {encoding} audio can have any sample rate, so give its rate")
        if not isinstance(channels, Integral | None):
            raise UsageError(f"the number of channels is {channels!r}; it must be a whole number")
        rate_hz = check_rate(usual_hz if rate is None else rate)
        form = cls(encoding, rate_hz, 1 if channels is None else int(channels))
        check_layout(form.rate_hz, form.channels)
        if encoding in FFMPEG_ENCODINGS and rate_hz != usual_hz:
            raise UsageError(f"{encoding} is always at {usual_hz} Hz, not {rate_hz} Hz")
        if encoding not in SAMPLE_BYTES and form.channels > 1:
            raise UsageError(f"raw {encoding} has one channel, not {channels}")
        return form

    def __str__(self) -> str:
        channels = f" in {self.channels} channels" if self.channels > 1 else ""
        return f"{self.encoding} at {self.rate_hz} Hz{channels}"


SUFFIX_FORMS = {
    **dict.fromkeys([".alaw", ".al", ".alw", ".pcma"], RawForm.of("alaw")),
    **dict.fromkeys([".ulaw", ".ul", ".ulw", ".mulaw", ".mu", ".pcmu"], RawForm.of("ulaw")),
    **dict.fromkeys([".sln", ".slin"], RawForm.of("s16le", 8000)),
    **{f".sln{khz}": RawForm.of("s16le", 1000 * khz) for khz in (12, 16, 24, 32, 48, 96, 192)},
    ".sln44": RawForm.of("s16le", 44100),
    ".g723sf": RawForm.of("g723"),
    # FreeSWITCH's names.
    ".r8": RawForm.of("s16le", 8000),
    ".r16": RawForm.of("s16le", 16000),
    ".l16": RawForm.of("s16le", 8000),
    **{f".aal2-g726-{kbps}": RawForm.of(f"g726-{kbps}-aal2") for kbps in (16, 24, 32, 40)},
    **{f".{name}": RawForm.of(name) for name in ENCODINGS if name not in SAMPLE_BYTES},
}
# These say too little of a file that has no header. Each has the advice that its error gives.
VAGUE_SUFFIXES = {
    ".raw": "as in --raw s16le --rate 16000",
    ".r24": "as in --raw s24le --rate 24000",
    ".r32": "as in --raw s32le --rate 32000",
    ".pcm": "as in --raw s16le --rate 16000, or --raw ulaw for Asterisk's .pcm, which is mu-law",
    ".g726": "as in --raw g726-32",
    ".adpcm": "as in --raw vox or --raw g726-32",
}
# extension: the codec that it names
UNREADABLE_SUFFIXES = {
    ".ilbc": "iLBC",
    ".lbc": "iLBC",
    ".siren7": "Siren7 (G.722.1)",
    ".siren14": "Siren14 (G.722.1 Annex C)",
    ".g719": "G.719",
}


def choose_form(suffix: str, stated: RawForm | None, notes: list[str]) -> RawForm | None:
    """The form of a file with no header, if anything gives one.

    One stated form cannot be meant for all of a mixed archive, so an extension that names another
    encoding prevails. Wherever the two differ, a note says which was taken.
    """
    if codec := UNREADABLE_SUFFIXES.get(suffix):
        raise AudioError(
            f"it is {codec} audio, for which there is no decoder; convert it to WAV with the "
            'program that wrote it, such as Asterisk\'s "file convert"'
        )
    named = SUFFIX_FORMS.get(suffix)
    if named and stated and named != stated:
        if named.encoding != stated.encoding:
            notes.append(f"read as {named}, as its extension says, not as {stated}")
            return named
        notes.append(f"read as {stated}, as stated, though its extension says {named}")
    if not stated and suffix in VAGUE_SUFFIXES:
        raise AudioError(
            f"a {suffix} file does not say how it is encoded; state it, {VAGUE_SUFFIXES[suffix]} "
            "(in Python, raw= and rate=)"
        )
    if not stated and suffix == ".l16":
        notes.append(f"read as {named}; if its rate is another, state it with --raw s16le --rate")
    return stated or named
