import io
import pickle
import subprocess
import sys
import threading
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest
import soundfile
import soxr

import voxgauge
from voxgauge.model import SHIPPED


def test_clean_speech_gets_a_high_score_inside_its_interval(speech):
    result = voxgauge.score(speech, 16000)
    low, high = result.interval
    assert (result.status, result.scale, result.model) == ("ok", "wideband", SHIPPED["neural"])
    assert 1 <= low < result.mos < high <= 5
    assert result.mos > 3.8
    assert result.channels == (result,)
    assert pickle.loads(pickle.dumps(result)) == result


@pytest.mark.parametrize("scale", ["wideband", "narrowband"])
def test_more_noise_scores_lower(speech, with_noise, scale):
    scores = [
        voxgauge.score(with_noise(speech, snr), 16000, scale=scale).mos for snr in (45, 30, 15, 0)
    ]
    assert np.all(np.diff(scores) < -0.2)


def test_only_the_wideband_scale_charges_for_the_telephone_band(speech):
    telephone = soxr.resample(speech, 16000, 8000)

    def cost(scale):
        full, narrow = (
            voxgauge.score(*a, scale=scale).mos for a in ((speech, 16000), (telephone, 8000))
        )
        return full - narrow

    assert cost("wideband") > 0.4
    assert abs(cost("narrowband")) < 0.35


@pytest.mark.parametrize(
    ("kind", "subtype"),
    [("WAV", s) for s in ("PCM_16", "PCM_24", "FLOAT", "ALAW", "ULAW", "IMA_ADPCM", "GSM610")]
    + [("FLAC", "PCM_16"), ("OGG", "OPUS"), ("MP3", "MPEG_LAYER_III"), ("NIST", "PCM_16")],
)
def test_a_file_scores_as_its_samples_do(speech, tmp_path, kind, subtype):
    path = tmp_path / "long"
    soundfile.write(path, np.tile(speech, 3), 16000, subtype, format=kind)
    with soundfile.SoundFile(path) as file:
        expected = voxgauge.score(file.read(file.frames, "float32"), 16000)
    assert voxgauge.score(path) == expected
    assert voxgauge.score(str(path), 16000) == expected
    assert voxgauge.score(io.BytesIO(path.read_bytes())) == expected


def test_a_recording_is_its_worst_channel_with_speech(speech, with_noise):
    channels = [0 * speech, speech, with_noise(speech, 10)]
    result = voxgauge.score(np.stack(channels, axis=1), 16000)
    assert [c.mos for c in result.channels] == [voxgauge.score(c, 16000).mos for c in channels]
    assert [c.status for c in result.channels] == ["no_speech", "ok", "ok"]
    assert (result.channel, result.mos) == (2, result.channels[2].mos)


SECONDS = np.arange(5 * 8000) / 8000
HISS = np.random.default_rng(0).standard_normal(len(SECONDS))


@pytest.mark.parametrize(
    ("signal", "status"),
    [
        (np.zeros(0), "too_short"),
        (np.ones(1), "too_short"),
        (0 * SECONDS, "no_speech"),
        (np.full(40000, 8, np.int16), "no_speech"),  # Idle A-law.
        (HISS * 1e-40, "no_speech"),
        (HISS * 1e-4, "no_speech"),
        (HISS * 1e-3, "no_speech"),
        (HISS * 0.1, "not_speech"),
        (0.3 * np.sin(2 * np.pi * 1000 * SECONDS), "not_speech"),
    ],
)
def test_what_cannot_be_rated_gets_a_status_and_no_number(signal, status):
    result = voxgauge.score(signal, 8000)
    assert (result.status, result.mos, result.interval) == (status, None, None)
    assert result.message


@pytest.mark.parametrize("padding", [0, 40000])
def test_a_single_syllable_is_not_rated(speech, padding):
    result = voxgauge.score(np.pad(speech[12000:16000], padding), 16000)
    assert result.status != "ok"
    assert result.mos is None


def test_the_level_is_reported_in_dbov():
    result = voxgauge.score(np.tile(0.1 * np.sin(2 * np.pi * 500 * SECONDS), 6), 8000)
    assert result.measures.speech_level_dbov == pytest.approx(-23.01, abs=0.05)
    assert result.measures.activity == pytest.approx(1, abs=0.01)
    assert voxgauge.score(0 * SECONDS, 8000).measures.speech_level_dbov is None


@pytest.mark.parametrize(
    ("value", "words"), [(np.nan, "NaN"), (-np.inf, "infinite"), (900, "900, far outside")]
)
@pytest.mark.parametrize("dtype", [np.float32, np.float64])
def test_a_bad_sample_is_named_with_its_time(speech, value, words, dtype):
    signal = speech.astype(dtype)
    signal[40008] = value
    with pytest.raises(voxgauge.AudioError, match=rf"at 2\.50\d s is {words}"):
        voxgauge.score(signal, 16000)


@pytest.mark.parametrize(
    ("arguments", "options", "words"),
    [
        ((HISS,), {}, "needs its sample rate"),
        ((HISS, 8), {}, "8 Hz"),
        ((HISS, 10**30), {}, "192000"),
        ((HISS, 8000.5), {}, "whole number"),
        ((HISS, "8000"), {}, "whole number"),
        ((np.stack([HISS] * 3), 8000), {}, "batch of clips, use score_many"),
        ((np.zeros((9, 2, 2)), 8000), {}, "shape"),
        (([1, 2, 3], 8000), {}, "int64"),
        (([[1.0], [2.0, 3.0]], 8000), {}, "do not form an array"),
        ((HISS * 1j, 8000), {}, "complex"),
        ((None, 8000), {}, "object"),
        ((b"RIFF",), {}, "not readable as audio"),
        ((io.StringIO("RIFF"),), {}, "binary"),
        ((HISS, 8000), {"method": "pesq"}, "'pesq'; the choices are: neural"),
        ((HISS, 8000), {"scale": "full"}, "'full'; .* are: wideband, narrowband"),
        ((HISS, 8000), {"method": "p563", "scale": "wideband"}, "p563-2 the choices are: narrow"),
    ],
)
def test_bad_arguments_name_their_cause(arguments, options, words):
    with pytest.raises(voxgauge.Error, match=words):
        voxgauge.score(*arguments, **options)


def test_unreadable_files_name_themselves_and_their_cause(tmp_path, examples):
    (tmp_path / "notes.wav").write_text("not audio")
    (tmp_path / "empty.wav").touch()
    soundfile.write(tmp_path / "slow.wav", HISS / 9, 4000)
    soundfile.write(tmp_path / "nan.wav", HISS * np.nan, 8000, "FLOAT")
    causes = {
        "gone.wav": "No such file",
        "notes.wav": "not readable as audio",
        "empty.wav": "not readable as audio",
        "slow.wav": "4000 Hz",
        "nan.wav": "NaN",
    }
    for name, cause in causes.items():
        with pytest.raises(voxgauge.AudioError, match=f"{name}: .*{cause}"):
            voxgauge.score(tmp_path / name)
    with pytest.raises(voxgauge.AudioError, match="directory"):
        voxgauge.score(tmp_path)
    with pytest.raises(voxgauge.AudioError, match="16000 Hz, but the rate given is 8000"):
        voxgauge.score(examples / "synthetic_clean.flac", 8000)


def test_threads_share_a_model(speech, with_noise):
    clips = [with_noise(speech[: 30000 + 5000 * i], 5 + 2 * i) for i in range(16)]
    with ThreadPoolExecutor(4) as pool:
        together = list(pool.map(lambda clip: voxgauge.score(clip, 16000), clips))
    assert together == [voxgauge.score(clip, 16000) for clip in clips]


def test_the_gil_is_released(speech):
    """With switching all but off, this thread can run only when the other lets go of the GIL."""
    signal, stream, finished = np.tile(speech, 100), voxgauge.Stream(16000), []
    worker = threading.Thread(target=lambda: finished.append(stream.push(signal)))
    interval = sys.getswitchinterval()
    sys.setswitchinterval(100)
    try:
        worker.start()
        assert not finished
    finally:
        sys.setswitchinterval(interval)
        worker.join()


def test_scoring_a_file_loads_no_heavy_package(examples):
    heavy = "scipy torch onnxruntime av dask tqdm multiprocessing concurrent.futures".split()
    script = (
        "import sys, voxgauge, voxgauge.cli; voxgauge.score(sys.argv[1])\n"
        "voxgauge.cli.main(['score', sys.argv[1]], standalone_mode=False)\n"
        "sys.exit(sorted({*sys.argv[2:]} & set(sys.modules)) or 0)"
    )
    command = [sys.executable, "-c", script, examples / "synthetic_call.wav", *heavy]
    assert subprocess.run(command).returncode == 0
