"""Every form is made from one clip, and held to what a decoder called directly makes of it."""

import io
import shutil
import struct
import time
from pathlib import Path

import av
import numpy as np
import pytest
import soundfile
import soxr
from encoders import FORMS, Pipe, decoded, encoded, muxed, without_extra
from hypothesis import given
from hypothesis import strategies as st
from scipy import signal

import voxgauge
import voxgauge.audio
from voxgauge.audio import read_mono

LIST = b"LIST" + struct.pack("<I", 4003) + b"INFO" + b"\x7f" * 3999 + b"\0"


@pytest.fixture(scope="module")
def clip(speech):
    return lambda rate=8000: soxr.resample(speech[:64000], 16000, rate)


def av_write(path, *form, **more):
    Path(path).write_bytes(muxed(*form, **more))


def av_read(path, kind=None, **options):
    with av.open(str(path), format=kind, options=options) as container:
        to_float = av.AudioResampler("flt")
        frames = [f for frame in container.decode(audio=0) for f in to_float.resample(frame)]
    return np.concatenate([frame.to_ndarray()[0] for frame in frames]), frames[0].sample_rate


def with_size(wav, size):
    at = wav.index(b"data") + 4
    riff = struct.pack("<I", min(at - 4 + size, 0xFFFFFFFF))
    return wav[:4] + riff + wav[8:at] + struct.pack("<I", size) + wav[at + 4 :]


def assert_is_the_clip(samples, rate, clip):
    """The wrong packing or rate decodes too, but not to this."""
    source = clip(rate)
    peak = np.abs(signal.correlate(samples, source)).max()
    assert peak > 0.6 * np.linalg.norm(samples) * np.linalg.norm(source)


@pytest.mark.parametrize(
    ("kind", "subtype"),
    [("WAV", s) for s in "PCM_U8 PCM_16 PCM_24 PCM_32 FLOAT DOUBLE ALAW ULAW".split()]
    + [("WAV", s) for s in "IMA_ADPCM MS_ADPCM GSM610 G721_32".split()]
    + [("WAVEX", "PCM_24"), ("RF64", "PCM_16"), ("W64", "PCM_16"), ("AIFF", "PCM_16")]
    + [("AU", "ULAW"), ("CAF", "PCM_16"), ("NIST", "PCM_16"), ("NIST", "ULAW"), ("FLAC", "PCM_16")]
    + [("MP3", "MPEG_LAYER_III"), ("OGG", "OPUS"), ("OGG", "VORBIS")],
)
def test_a_file_with_a_header_scores_as_its_audio_does(clip, tmp_path, kind, subtype):
    data = encoded(clip(), 8000, kind, subtype)
    (tmp_path / "A.WAV").write_bytes(data)
    expected = voxgauge.score(*decoded(data))
    assert expected.status == "ok"
    assert voxgauge.score(tmp_path / "A.WAV") == voxgauge.score(io.BytesIO(data)) == expected


@pytest.mark.parametrize(
    ("name", "subtype", "rate"),
    [
        ("a.sln", "PCM_16", 8000),
        ("a.SLN16", "PCM_16", 16000),
        ("a.sln44", "PCM_16", 44100),
        ("a.alaw", "ALAW", 8000),
        ("a.Al", "ALAW", 8000),
        ("a.ulaw", "ULAW", 8000),
        ("a.UL", "ULAW", 8000),
        ("a.gsm", "GSM610", 8000),
        ("a.VOX", "VOX_ADPCM", 8000),
    ],
)
def test_an_extension_states_a_raw_form(clip, tmp_path, name, subtype, rate):
    data = encoded(clip(rate), rate, "RAW", subtype)
    (tmp_path / name).write_bytes(data)
    samples = decoded(data, format="RAW", subtype=subtype, samplerate=rate, channels=1)
    assert voxgauge.score(tmp_path / name) == voxgauge.score(*samples)
    assert list(voxgauge.audio.find_audio(tmp_path)) == [tmp_path / name]


@pytest.mark.parametrize(
    ("name", "rate", "kind", "codec", "bit_rate", "options"),
    [
        ("a.m4a", 16000, "ipod", "aac", None, None),
        ("a.aac", 16000, "adts", "aac", None, None),
        ("a.webm", 48000, "webm", "libopus", None, None),
        ("a.wma", 16000, "asf", "wmav2", 32000, None),
        ("a.g722", 16000, "g722", "g722", None, {}),
        ("g722.wav", 16000, "wav", "g722", None, None),
        ("g726.wav", 8000, "wav", "g726", 32000, None),
        ("a.g726-32", 8000, "g726le", "g726le", 32000, {"code_size": "4"}),
        ("a.G726-24", 8000, "g726le", "g726le", 24000, {"code_size": "3"}),
        ("a.g726-32-aal2", 8000, "g726", "g726", 32000, {"code_size": "4"}),
        ("a.g723", 8000, "g723_1", "g723_1", 6300, {}),
    ],
)
def test_what_only_ffmpeg_decodes_scores_as_its_audio_does(
    clip, tmp_path, name, rate, kind, codec, bit_rate, options
):
    av_write(tmp_path / name, clip(rate), rate, kind, codec, bit_rate)
    samples = av_read(tmp_path / name, None if options is None else kind, **options or {})
    assert_is_the_clip(*samples, clip)
    assert voxgauge.score(tmp_path / name) == voxgauge.score(*samples)


@pytest.mark.parametrize("name", ["clip.amr", "clip.awb", "clip.spx", "clip.g729"])
def test_amr_speex_and_g729_score_as_their_audio_does(clip, name):
    samples = av_read(FORMS / name)
    assert_is_the_clip(*samples, clip)
    assert voxgauge.score(FORMS / name) == voxgauge.score(*samples)


def test_the_pauses_of_discontinuous_transmission_keep_their_time():
    result = voxgauge.score(FORMS / "pauses.amr")
    assert (result.duration_s, result.message) == (pytest.approx(4, abs=0.03), "")


def test_packets_that_cannot_be_decoded_keep_their_time_and_are_noted(clip):
    data = muxed(clip(16000), 16000, "ipod", "aac")
    with av.open(io.BytesIO(data)) as container:
        start, size = [(p.pos, p.size) for p in container.demux(audio=0)][20]
    whole, damaged = (
        voxgauge.score(io.BytesIO(d))
        for d in (data, data[:start] + b"\x5a" * size + data[start + size :])
    )
    assert damaged.duration_s == whole.duration_s
    assert "1 of its packets could not be decoded" in damaged.message


def test_tags_that_are_not_utf_8_do_no_harm(clip):
    data = muxed(clip(48000), 48000, "webm", "libopus")
    assert b"Lavf" in data
    latin_1 = data.replace(b"Lavf", b"Caf\xe9")
    assert voxgauge.score(io.BytesIO(latin_1)) == voxgauge.score(io.BytesIO(data))


@without_extra()
def test_without_the_extra_the_error_names_it(cli):
    for name in "clip.amr", "clip.g729":
        with pytest.raises(voxgauge.DependencyError, match=f"{name}: .*'ffmpeg' extra"):
            voxgauge.score(FORMS / name)
    assert "'ffmpeg' extra" in cli("score", FORMS / "clip.spx").stdout


@pytest.mark.parametrize("name", ["a.raw", "a.PCM", "a.g726"])
def test_a_raw_form_is_never_guessed(clip, tmp_path, name):
    (tmp_path / name).write_bytes(encoded(clip(), 8000, "RAW", "PCM_16"))
    with pytest.raises(voxgauge.AudioError, match=r"does not say how it is encoded.*--raw"):
        voxgauge.score(tmp_path / name)


@pytest.mark.parametrize(
    ("raw", "subtype", "endian"),
    [("s16le", "PCM_16", "LITTLE"), ("s16be", "PCM_16", "BIG"), ("ulaw", "ULAW", "FILE")],
)
def test_a_stated_form_is_read_with_each_party_apart(clip, tmp_path, raw, subtype, endian):
    one_way = np.c_[0 * clip(16000), clip(16000)]  # Its first mu-law bytes spell MP3's sync word.
    data = encoded(one_way, 16000, "RAW", subtype, endian=endian)
    (tmp_path / "a.raw").write_bytes(data)
    result = voxgauge.score(tmp_path / "a.raw", 16000, raw=raw, channels=2)
    form = {"format": "RAW", "subtype": subtype, "endian": endian}
    assert result == voxgauge.score(*decoded(data, samplerate=16000, channels=2, **form))
    assert [channel.status for channel in result.channels] == ["no_speech", "ok"]


def test_a_stated_form_does_not_spoil_files_that_state_their_own(clip, tmp_path, examples):
    stated = {"raw": "s16le", "rate": 16000}
    for path in examples / "synthetic_call.wav", examples / "synthetic_clean.flac":
        assert voxgauge.score(path, **stated) == voxgauge.score(path)
    (tmp_path / "a.alaw").write_bytes(encoded(clip(), 8000, "RAW", "ALAW"))
    result = voxgauge.score(tmp_path / "a.alaw", **stated)
    assert result.mos == voxgauge.score(tmp_path / "a.alaw").mos
    assert "read as alaw at 8000 Hz" in result.message
    assert voxgauge.score(tmp_path / "a.alaw", 16000, raw="alaw").duration_s == 2


@pytest.mark.parametrize(
    ("options", "words"),
    [
        ({"raw": "pcm"}, "'pcm'; the choices are: alaw"),
        ({"raw": "s16le"}, "give its rate"),
        ({"raw": "g722", "rate": 8000}, "always at 16000"),
        ({"raw": "gsm", "channels": 2}, "one channel"),
        ({"raw": "alaw", "channels": 0}, "0 channels"),
        ({"channels": 2}, "needs raw="),
    ],
)
def test_a_form_that_cannot_be_is_refused(options, words):
    with pytest.raises(voxgauge.Error, match=words):
        voxgauge.score("a.raw", **options)


@pytest.mark.parametrize("subtype", ["PCM_16", "ALAW", "IMA_ADPCM", "GSM610"])
@pytest.mark.parametrize("size", [0, 1300, 0x7FFFF000, 0xFFFFFFFF])
@pytest.mark.parametrize("tail", [b"", LIST], ids=["bare", "tagged"])
def test_a_wav_with_a_wrong_size_yields_all_its_audio(clip, tmp_path, subtype, size, tail):
    data = encoded(clip(), 8000, "WAV", subtype)
    (tmp_path / "a.wav").write_bytes(with_size(data, size) + tail)
    assert voxgauge.score(tmp_path / "a.wav") == voxgauge.score(*decoded(data))


TAILS = [
    b"",
    LIST,
    LIST + b"own \2\0\0\0hi",
    b"id3 \5\0\0\0loud!",
    b"TAG" + b"\x7f" * 125,
    b"ID3\3\0\0\0\0\1\0" + b"\x7f" * 128,
]


@given(st.data())
def test_metadata_is_never_audio_and_audio_is_never_metadata(data):
    """The samples spell the names of chunks, and arrive in pieces that split those names."""
    words = st.sampled_from([b"LIST", b"LIST\3\0\0\0", b"TAG", b"cue \0\0\0\0", b"UUUUU", b"\xd5"])
    audio = b"\xd5" * 20 + b"".join(data.draw(st.lists(words))) + b"\xd5" * 9
    header = encoded(np.zeros(0), 8000, "WAV", "ALAW")
    size = data.draw(st.sampled_from([len(audio), 0, 7, 0xFFFFFFFF]))
    tail = data.draw(st.sampled_from(TAILS))
    wav = with_size(header, size) + audio + (bytes(len(audio) % 2) + tail if tail else b"")
    expected, _ = decoded(audio, format="RAW", subtype="ALAW", samplerate=8000, channels=1)
    samples, _ = read_mono(Pipe(wav, data.draw(st.integers(1, 40))))
    np.testing.assert_array_equal(samples, expected)


@pytest.mark.parametrize("tail", [b"own \2\0\0\0hi", LIST[:900], bytes(4000), b"\n"])
def test_what_follows_a_true_size_is_not_audio(clip, tail):
    data = encoded(clip(), 8000, "WAV", "ULAW")
    assert voxgauge.score(io.BytesIO(data + tail)) == voxgauge.score(*decoded(data))


def test_wav49_with_an_odd_number_of_blocks_does_not_end_in_a_burst(clip, tmp_path):
    soundfile.write(tmp_path / "a.WAV", clip()[: 51 * 320], 8000, "GSM610")
    np.testing.assert_array_equal(read_mono(tmp_path / "a.WAV")[0], av_read(tmp_path / "a.WAV")[0])


def test_a_flac_of_unknown_length_is_read(clip, tmp_path):
    data = bytearray(encoded(clip(), 8000, "FLAC"))
    expected = voxgauge.score(*decoded(data))
    data[22:26] = bytes(4)  # The count of samples, which an encoder on a pipe leaves at zero.
    (tmp_path / "a.flac").write_bytes(data)
    assert voxgauge.score(tmp_path / "a.flac") == voxgauge.score(Pipe(data)) == expected


def test_an_mp3_that_states_no_length_is_read_to_its_end(clip, tmp_path):
    """libsndfile would guess a length from the bit rate of its loud start."""
    path, loud = tmp_path / "a.mp3", np.random.default_rng(0).uniform(-0.5, 0.5, 8000)
    data = encoded(np.r_[loud, clip(16000), np.zeros(64000)], 16000, "MP3", bitrate_mode="VARIABLE")
    path.write_bytes(data[data.index(data[:2], data.index(b"Xing")) :])
    expected, _ = av_read(path)
    assert soundfile.info(path).frames < 0.9 * len(expected)
    np.testing.assert_allclose(read_mono(path)[0], expected, atol=1e-4)


@pytest.mark.parametrize(
    ("kind", "subtype"),
    [("WAV", "PCM_16"), ("WAV", "GSM610"), ("RF64", None), ("OGG", "OPUS"), ("MP3", None)]
    + [(kind, "PCM_16") for kind in ("FLAC", "AIFF", "AU", "W64", "NIST")],
)
def test_a_cut_off_file_is_scored_and_says_so(cli, clip, tmp_path, kind, subtype):
    data = encoded(np.tile(clip(), 2), 8000, kind, subtype)
    (tmp_path / "a").write_bytes(data[: len(data) * 2 // 3 + 1])
    result = voxgauge.score(tmp_path / "a")
    assert 4 < result.duration_s < 6
    samples = decoded(data)[0][: round(result.duration_s * 8000)]
    assert result.mos == pytest.approx(voxgauge.score(samples, 8000).mos, abs=1e-3)
    assert "cut off" in result.message
    assert "cut off" in cli("score", tmp_path / "a", "--format=csv").stdout


@pytest.mark.parametrize(
    ("kind", "codec", "options"),
    [("webm", "libopus", None), ("ipod", "aac", {"movflags": "faststart"})],
)
def test_so_does_a_cut_off_file_from_a_browser_or_a_phone(clip, tmp_path, kind, codec, options):
    data = muxed(clip(16000), 16000, kind, codec, options=options, path=tmp_path / "a")
    result = voxgauge.score(io.BytesIO(data[: len(data) * 2 // 3]))
    assert (result.status, "cut off" in result.message) == ("ok", True)


def test_a_cut_off_file_with_no_speech_says_both():
    result = voxgauge.score(io.BytesIO(encoded(np.zeros(32000), 8000, "WAV")[:40000]))
    assert "silence" in result.message
    assert "cut off" in result.message


@pytest.mark.parametrize("subtype", ["PCM_16", "GSM610"])
@pytest.mark.parametrize(
    ("place", "value", "words"),
    [
        (22, b"\xff\xff", "65535 channels"),
        (22, b"\0\0", "0 channels"),
        (24, b"\xff\xff\xff\x7f", "2147483647 Hz"),
        (24, b"\1\0\0\0", " 1 Hz"),
    ],
)
def test_an_absurd_header_is_refused_at_once(tmp_path, subtype, place, value, words):
    header = bytearray(with_size(encoded(np.zeros(0), 8000, "WAV", subtype), 0))
    header[place : place + len(value)] = value
    with (tmp_path / "a.wav").open("wb") as file:
        file.write(header)
        file.truncate(1 << 32)
    start = time.process_time()
    with pytest.raises(voxgauge.AudioError, match=words):
        voxgauge.score(tmp_path / "a.wav")
    assert time.process_time() - start < 0.2


@pytest.mark.parametrize(
    "playlist",
    [
        "ffconcat version 1.0\nfile other.aac\n",
        "#EXTM3U\n#EXT-X-TARGETDURATION:4\n#EXTINF:4,\nother.aac\n#EXT-X-ENDLIST\n",
    ],
)
def test_a_file_cannot_make_the_decoder_open_another(clip, tmp_path, monkeypatch, playlist):
    monkeypatch.chdir(tmp_path)
    av_write("other.aac", clip(), 8000, "adts", "aac")
    Path("list.m3u8").write_text(playlist)
    assert len(av_read("list.m3u8")[0]) >= 32000  # Left to itself, FFmpeg follows it.
    for name in "list.m3u8", shutil.copy("list.m3u8", "list.mp3"):
        with pytest.raises(voxgauge.AudioError, match="not readable as audio"):
            voxgauge.score(name)


@given(st.data())
def test_damage_gives_a_result_or_an_audio_error(clip, data):
    wavs = [encoded(clip()[:8000], 8000, "WAV", subtype) for subtype in ("PCM_16", "MS_ADPCM")]
    others = [(FORMS / name).read_bytes() for name in ("clip.spx", "clip.amr")]
    file = bytearray((wavs + others)[data.draw(st.integers(0, 3))])
    for place in data.draw(st.lists(st.integers(4, 90), min_size=1, max_size=3)):
        file[place] = data.draw(st.integers(0, 255))
    try:
        outcome = voxgauge.score(io.BytesIO(file[: data.draw(st.integers(1, 20000))])).status
    except voxgauge.AudioError as error:
        outcome = str(error).partition(":")[0]
    assert outcome in ("ok", "too_short", "no_speech", "not_speech", "the file object")
