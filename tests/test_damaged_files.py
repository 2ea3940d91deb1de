"""Joined, gapped and damaged files give their audio at its true time, and say what is missing."""

import io
import signal
import struct
import time
from contextlib import nullcontext

import numpy as np
import pytest
import soxr
from encoders import (
    EVERY_FORM,
    FORMS,
    ROUTES,
    Pipe,
    as_asterisk_writes,
    decoded,
    encoded,
    hear,
    muxed,
    outage,
    source_of,
    without_extra,
)

import voxgauge
from voxgauge.audio import Samples, ogg_pages, open_recording, read_parties
from voxgauge.audio.folders import walk
from voxgauge.audio.lookahead import Lookahead

either_way = pytest.mark.parametrize("extra", [nullcontext, without_extra], ids=["ffmpeg", "bare"])


@pytest.fixture(autouse=True)
def nothing_is_printed(capfd):
    yield
    assert capfd.readouterr() == ("", "")


@pytest.fixture(scope="module")
def clip(speech):
    return lambda rate=16000: soxr.resample(speech[:64000], 16000, rate)


@pytest.fixture(scope="module")
def steady():
    """Has no pause, so that any gap in it is a loss."""
    return np.random.default_rng(0).normal(0, 0.1, 80000).astype(np.float32)


def made(name, clip, **more):
    form = EVERY_FORM[name]
    return form.encode(clip(form.rate), form.rate, **more)


def with_zeros(data, start, size):
    return data[:start] + bytes(size) + data[start + size :]


def pages_of(data):
    file = Lookahead([data])
    while page := ogg_pages.peek_page(file):
        yield page, file.read(page.size)


def rewritten(data, skip):
    """An Ogg file whose timestamps are later by `skip(page)` samples."""
    writer = ogg_pages.Writer()
    return b"".join(
        own
        for page, _ in pages_of(data)
        for own in writer.pages(page.split()[0], page.granule + skip(page), bool(page.flags & 4))
    )


def spans(heard):
    return [pytest.approx((lost.start_s, lost.end_s), abs=0.03) for lost in heard.missing]


@pytest.mark.parametrize("route", ROUTES)
def test_files_of_different_forms_can_be_joined(clip, tmp_path, route):
    names = "pcm.wav a.flac vorbis.ogg pcm.aiff opus.webm aac.m4a vbr.mp3 pcm.caf a.aac".split()
    parts = [made(name, clip) for name in names]
    heard = hear(source_of(b"".join(parts), tmp_path / "a", route))
    assert heard.seconds == pytest.approx(sum(hear(part).seconds for part in parts), abs=0.01)
    assert heard.missing == []


def test_a_joined_file_that_cannot_be_read_is_missing(clip):
    with without_extra():
        heard = hear(made("vorbis.ogg", clip) + (FORMS / "clip.spx").read_bytes())
    assert (heard.seconds, spans(heard)) == (4, [(4, 4)])
    assert "'ffmpeg' extra" in heard.missing[0].text


@pytest.mark.parametrize("name", ["pcm.wav", "a.flac", "vorbis.ogg", "opus.webm"])
def test_a_file_that_is_joined_to_a_cut_off_one_is_whole(clip, name):
    data = made(name, clip)
    heard, whole = hear(data[: len(data) * 3 // 4 | 1] + data), hear(data).samples
    np.testing.assert_allclose(heard.samples[-len(whole) :], whole, atol=1e-4)
    assert heard.missing


@pytest.mark.parametrize(
    ("kind", "extra"), [("ogg", without_extra), ("ogg", nullcontext), ("webm", nullcontext)]
)
def test_a_second_track_is_said_to_be_missing(clip, kind, extra):
    data = muxed(clip(), 16000, kind, "libopus", tracks=2)
    with extra():
        heard = hear(data)
    assert heard.seconds == pytest.approx(4, abs=0.01)
    assert [lost.text for lost in heard.missing] == [
        "only the first of its 2 audio tracks is scored"
    ]


@pytest.mark.parametrize("kind", ["webm", "matroska", "mp4", "ogg"])
def test_an_outage_is_a_gap_at_its_true_time(steady, kind):
    data = muxed(steady, 16000, kind, "libopus", edit=outage(1.5, 3.5))
    heard = hear(data)
    assert (heard.seconds, spans(heard)) == (pytest.approx(5, abs=0.03), [(1.5, 3.5)])
    assert [lost for _, _, lost in heard.gaps] == [True]
    result = voxgauge.score(io.BytesIO(data))
    assert result.duration_s == pytest.approx(5, abs=0.03)
    [finding] = [finding for finding in result.findings if finding.code == "audio_missing"]
    assert (finding.start_s, finding.end_s) == pytest.approx((1.5, 3.5), abs=0.03)
    assert "2.00 s of packets are missing" in result.message


@either_way
@pytest.mark.parametrize("route", ["path", "pipe"])
@pytest.mark.parametrize("subtype", ["OPUS", "VORBIS"])
def test_ogg_keeps_time_over_lost_pages_and_skipped_timestamps(
    steady, tmp_path, subtype, route, extra
):
    data = encoded(steady, 16000, "OGG", subtype)
    pages, rate = list(pages_of(data)), 48000 if subtype == "OPUS" else 16000
    start_s, end_s = (page.granule / rate for page, _ in pages[2:4])
    lost = b"".join(own for page, own in pages if page.number != 3)
    skipped = rewritten(data, lambda page: 2 * rate * (page.number >= 3))
    with extra():
        lost, skipped = (hear(source_of(d, tmp_path / "a", route)) for d in (lost, skipped))
    assert (lost.seconds, spans(lost)) == (pytest.approx(5, abs=0.03), [(start_s, end_s)])
    assert (skipped.seconds, spans(skipped)) == (
        pytest.approx(7, abs=0.03),
        [(start_s, start_s + 2)],
    )


def test_scattered_losses_keep_their_time_and_are_told_together(steady):
    def fifth(packet, time_s):
        return None if round(time_s / 0.02) % 5 == 2 else time_s

    heard = hear(muxed(steady, 16000, "webm", "libopus", edit=fifth))
    assert heard.seconds == pytest.approx(5, abs=0.03)
    assert (len(heard.gaps), len(heard.missing)) == (50, 1)


@pytest.mark.parametrize("kind", ["webm", "mp4", "ogg"])
@pytest.mark.parametrize("noise", [0, 0.002])
def test_a_pause_that_the_sender_left_out_is_no_fault(clip, kind, noise):
    samples = np.r_[clip()[:32000], np.zeros(48000), clip()[32000:]]
    samples += np.random.default_rng(0).normal(0, noise, len(samples))

    def suppressed(packet, time_s):
        is_left_out = packet.size <= 2 if noise else 2.4 < time_s < 4.9
        return None if is_left_out and time_s < 6 else time_s

    options = {"dtx": "1", "application": "voip"} if noise else {}
    heard = hear(muxed(samples, 16000, kind, "libopus", 16000, edit=suppressed, **options))
    assert (heard.seconds, heard.missing) == (pytest.approx(7, abs=0.03), [])
    assert sum(seconds for _, seconds, lost in heard.gaps if not lost) > 1.5


def test_a_browsers_jitter_and_drift_are_no_gaps(steady):
    random, last_s = np.random.default_rng(0), -1.0

    def late(packet, time_s):
        nonlocal last_s
        last_s = max(time_s * 1.001 + random.exponential(0.012) * (time_s > 0), last_s + 0.001)
        return last_s if time_s < 19.5 else max(last_s - 1, time_s * 1.001)

    heard = hear(
        muxed(np.tile(steady, 4), 16000, "webm", "libopus", edit=late, compression_level="0")
    )
    assert (heard.gaps, heard.missing) == ([], [])


@pytest.mark.parametrize("kind", ["webm", "ogg"])
def test_timestamps_cannot_make_a_small_file_last_for_days(steady, kind):
    def stretched(packet, time_s):
        return time_s + 3000 * max(round(time_s * 50) - 100, 0)

    data, start = muxed(steady, 16000, kind, "libopus", edit=stretched), time.process_time()
    with open_recording(io.BytesIO(data)) as (recording, pieces):
        assert sum(getattr(piece, "seconds", 0) for piece in pieces) == pytest.approx(3000, abs=1)
    assert "too long to keep" in recording.missing[-1].text
    assert time.process_time() - start < 1


@pytest.mark.parametrize(
    ("name", "extra", "within_s"),
    [
        *[
            (name, nullcontext, 0.03)
            for name in ("a.spx", "live.webm", "aac.m4a", "a.amr", "a.g723sf")
        ],
        *[(name, without_extra, 0.03) for name in ("a.flac", "vorbis.ogg", "cbr.mp3", "a.gsm")],
        ("vbr.mp3", without_extra, 0.2),
        ("a.aac", nullcontext, 0.2),
    ],
)
def test_what_follows_a_zeroed_sector_is_scored_in_time(steady, tmp_path, name, extra, within_s):
    options = {"live": "1", "cluster_time_limit": "1000"}
    data = (
        muxed(steady, 16000, "webm", "libopus", None, options)
        if "webm" in name
        else made(name, lambda _: steady)
    )
    with extra():
        whole, heard = (
            hear(source_of(own, tmp_path / name, "path"))
            for own in (data, with_zeros(data, len(data) * 2 // 5, 512))
        )
    assert heard.seconds == pytest.approx(whole.seconds, abs=within_s)
    assert heard.samples[-4000:].std() == pytest.approx(whole.samples[-4000:].std(), rel=0.3)
    assert 0 < heard.missing[0].start_s < heard.missing[-1].end_s < whole.seconds


def test_zeros_inside_an_mp3_frame_are_found(steady):
    data = made("cbr.mp3", lambda _: steady)
    start = data.index(data[:2], len(data) // 2) + 200
    heard = hear(with_zeros(data, start, 100))
    assert heard.seconds == hear(data).seconds
    assert [lost.start_s for lost in heard.missing] == [pytest.approx(heard.seconds / 2, abs=0.1)]


@pytest.mark.parametrize("share", [0, 0.3])
@pytest.mark.parametrize(
    ("kind", "marker", "offset", "size"),
    [
        ("AIFF", b"SSND", 4, ">I"),
        ("AU", b".snd", 8, ">I"),
        ("CAF", b"data", 4, ">Q"),
        ("W64", b"data", 16, "<Q"),
    ],
)
def test_a_stale_size_loses_nothing(clip, tmp_path, kind, marker, offset, size, share):
    data = bytearray(encoded(clip(), 16000, kind))
    expected, _ = decoded(data)
    struct.pack_into(size, data, data.index(marker) + offset, int(share * len(data)))
    for route in ROUTES:
        with without_extra():
            heard = hear(source_of(data, tmp_path / "a", route))
        np.testing.assert_array_equal(heard.samples, expected)
        assert heard.missing == []


@pytest.mark.parametrize("size", [0, 8, 1000, 0xFFFFFFFF])
@pytest.mark.parametrize(
    ("name", "marker", "offset"), [("ima.aifc", b"SSND", 4), ("g721.au", b".snd", 8)]
)
def test_a_stale_size_of_compressed_audio_is_no_silent_loss(clip, name, marker, offset, size):
    data = bytearray(made(name, clip))
    struct.pack_into(">I", data, data.index(marker) + offset, size)
    heard = hear(bytes(data))
    assert bool(heard.missing) == (heard.seconds < 4)


def test_a_flac_that_states_too_short_a_length_loses_nothing(clip):
    data = bytearray(made("a.flac", clip))
    expected, _ = decoded(data)
    data[22:26] = (8192).to_bytes(4)
    np.testing.assert_array_equal(hear(bytes(data)).samples, expected)


@either_way
@pytest.mark.parametrize("kind", ["MP3", "FLAC", "OGG"])
def test_a_change_of_rate_or_channels_is_scored(clip, kind, extra):
    stereo = np.c_[clip(44100), clip(44100)]
    data = b"".join(
        encoded(*part, kind) for part in [(clip(), 16000), (clip(8000), 8000), (stereo, 44100)]
    )
    with extra():
        heard = hear(data)
    assert (heard.rate, heard.seconds, heard.missing) == (16000, pytest.approx(12, abs=0.001), [])
    for start in 64000, 128000:
        assert np.corrcoef(heard.samples[start : start + 60000], clip()[:60000])[0, 1] > 0.9
    assert len(heard.notes) == 2


def test_a_change_of_rate_leaves_no_seams():
    tone = np.sin(np.arange(44100 * 2) * 2 * np.pi * 1000 / 44100) / 2
    data = encoded(np.zeros(0), 8000, "WAV") + encoded(tone, 44100, "WAV", "FLOAT")
    expected = voxgauge.dsp.resample(tone, 44100, 8000)
    np.testing.assert_allclose(hear(Pipe(data)).samples, expected, atol=1e-6)


def test_a_mono_part_is_heard_by_every_party(clip):
    data = encoded(np.c_[clip(), -clip()], 16000, "FLAC") + made("a.flac", clip)
    (left, _), (right, _) = read_parties(io.BytesIO(data))
    np.testing.assert_allclose(
        [left, right], [np.r_[clip(), clip()], np.r_[-clip(), clip()]], atol=1e-4
    )


@pytest.mark.parametrize("name", ["a.g723", "a.G723SF"])
def test_asterisks_g723_is_read_as_plain_g723_is(clip, tmp_path, name):
    plain = muxed(clip(8000)[:16000], 8000, "g723_1", "g723_1", 6300)
    expected = voxgauge.score(io.BytesIO(plain), raw="g723")
    assert voxgauge.score(source_of(as_asterisk_writes(plain), tmp_path / name, "path")) == expected


def test_g729_with_annex_b_is_refused_by_name():
    plain = (FORMS / "clip.g729").read_bytes()
    with pytest.raises(voxgauge.AudioError, match="Annex B"):
        voxgauge.score(io.BytesIO(plain[:1000] + b"\x34\x40" + plain[1020:]), raw="g729")


@pytest.mark.parametrize(
    ("name", "like", "rate"),
    [
        ("a.wav16", "pcm.wav", 16000),
        ("a.spx16", "a.spx", 8000),
        ("a.spx32", "a.spx", 8000),
        ("a.adpcm", "ima.wav", 16000),
        ("a.r8", "a.sln", 8000),
        ("a.r16", "a.sln", 16000),
        ("a.L16", "a.sln", 8000),
    ],
)
def test_a_phone_systems_extensions_are_found_and_read(clip, tmp_path, name, like, rate):
    data = made(like, clip)
    heard = hear(source_of(data, tmp_path / name, "path"))
    assert list(walk(str(tmp_path))) == [str(tmp_path / name)]
    assert heard.rate == rate
    np.testing.assert_array_equal(
        heard.samples, hear(source_of(data, tmp_path / like, "path")).samples
    )


def test_freeswitchs_aal2_is_found_and_read(clip, tmp_path):
    (path := tmp_path / "a.AAL2-G726-32").write_bytes(
        muxed(clip(8000), 8000, "g726", "g726", 32000)
    )
    assert list(walk(str(tmp_path))) == [str(path)]
    assert np.corrcoef(hear(path).samples[:32000], clip(8000))[0, 1] > 0.9


def test_a_folder_loses_no_file_in_silence(tmp_path):
    causes = {
        "a.g719": "G.719",
        "a.iLBC": "iLBC",
        "a.pcm": "Asterisk.*mu-law",
        "a.siren14": "Siren14",
        "a.siren7": "Siren7",
    }
    for name in *causes, "notes.txt", ".hidden.txt":
        (tmp_path / name).write_bytes(bytes(range(200)))
    passed_over = []
    found = list(walk(str(tmp_path), passed_over.append))
    assert passed_over == [str(tmp_path / "notes.txt")]
    for path, cause in zip(found, causes.values(), strict=True):
        with pytest.raises(voxgauge.AudioError, match=cause):
            voxgauge.score(path)


def test_a_wav_of_64_bit_integers_is_read(clip):
    stored = (clip() * 2.0**31).astype("<i8") << 32
    data = bytearray(encoded(clip(), 16000, "WAV", "DOUBLE"))
    data[20:22], data[-stored.nbytes :] = b"\1\0", stored.tobytes()
    np.testing.assert_allclose(hear(bytes(data)).samples, clip(), atol=1e-7)


class Failing(io.BytesIO):
    def __init__(self, data, fail, can_seek):
        super().__init__(data)
        self._fail, self._can_seek, self._limit = fail, can_seek, len(data) * 2 // 3

    def seekable(self):
        return self._can_seek

    def read(self, size=-1):
        if self.tell() > self._limit:
            self._fail()
        return super().read(min(size, 1000))

    read1 = read


def _disk_fails():
    raise OSError(5, "Input/output error")


def _host_fails():
    raise LookupError("the bucket is gone")


@pytest.mark.parametrize("can_seek", [True, False])
@pytest.mark.parametrize(
    "name", "gsm.wav a.flac vbr.mp3 vorbis.ogg opus.webm aac.m4a a.aac".split()
)
def test_ctrl_c_and_read_errors_are_raised(clip, name, can_seek):
    data = made(name, clip)
    for fail, error, words in [
        (lambda: signal.raise_signal(signal.SIGINT), KeyboardInterrupt, None),
        (_disk_fails, voxgauge.AudioError, "Input/output error"),
        (_host_fails, LookupError, "bucket"),
    ]:
        with pytest.raises(error, match=words):
            hear(Failing(data, fail, can_seek))


@pytest.mark.parametrize("name", "pcm.aiff a.flac vbr.mp3 ffmpeg.opus live.webm a.aac".split())
def test_a_pipe_is_decoded_before_it_ends(steady, name):
    data = made(name, lambda _: np.tile(steady, 4))
    pipe = Pipe(data)
    with open_recording(pipe) as (_, pieces):
        next(piece for piece in pieces if isinstance(piece, Samples) and len(piece.samples))
        assert len(pipe.read(len(data))) > 0


@pytest.mark.parametrize("kind", ["MP3", "FLAC"])
def test_a_long_file_decodes_as_in_one_go_however_it_arrives(kind):
    samples = (
        np.random.default_rng(0).normal(0, 0.1, (700_000, 2))
        * np.linspace(0, 1, 700_000)[:, None] ** 4
    )
    data = encoded(samples, 44100, kind)
    expected = decoded(data)[0][:, 0]
    for source in io.BytesIO(data), Pipe(data, 30_000):
        np.testing.assert_array_equal(hear(source).samples, expected)


def test_an_mp3_in_a_wav_is_intact(clip):
    assert voxgauge.score(io.BytesIO(made("mp3.wav", clip))).message == ""


TAGS = [
    b"TAG" + b"\xff\xfb" * 62 + b"\0",
    b"ID3\4\0\0\0\0\1\0" + b"\xff\xf3" * 64,
    b"\5\0\0\0\0\0\0\0Title\0hello" + b"APETAGEX" + struct.pack("<4I8x", 2000, 51, 1, 0),
    bytes(3000),
]


@pytest.mark.parametrize("name", "vbr.mp3 a.aac a.flac vorbis.ogg opus.webm aac.m4a".split())
def test_tags_and_padding_after_the_audio_are_no_damage(clip, name):
    data = made(name, clip)
    for tail in TAGS:
        heard = hear(data + tail)
        assert (heard.seconds, heard.missing) == (hear(data).seconds, []), tail[:8]


def test_a_large_copy_moves_to_disk_whole(clip, monkeypatch):
    data = made("vorbis.ogg", clip)
    monkeypatch.setattr("voxgauge.audio.storage.MAX_MEMORY_BYTES", len(data) // 2)
    np.testing.assert_array_equal(hear(data).samples, decoded(data)[0])


@pytest.mark.parametrize("share", [0.001, 0.01, 0.5, 0.999])
def test_a_flipped_bit_in_flac_is_the_same_loss_from_a_path_as_from_memory(steady, tmp_path, share):
    """Only a path's file is decoded in place, and its frames look intact until they are decoded."""
    data = bytearray(EVERY_FORM["a.flac"].encode(steady, 16000))
    data[round(share * len(data))] ^= 4
    (tmp_path / "a.flac").write_bytes(data)
    result = voxgauge.score(tmp_path / "a.flac")
    assert "audio_missing" in [finding.code for finding in result.findings]
    assert result == voxgauge.score(bytes(data))
