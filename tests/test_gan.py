"""The `gan` method as users meet it, and its statistics."""

import csv
import pickle
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import onnxruntime
import pytest
import soundfile
from scipy import signal as sp
from scipy import stats

import voxgauge
from voxgauge import _core, dsp
from voxgauge.gan.divergence import Latents, log_likelihood, norm
from voxgauge.gan.spectrogram import FrontEnd
from voxgauge.model import resolve_model
from voxgauge.models.file import encode_model


def apart(values):
    """Latents of blocks that do not overlap."""
    return Latents(values, np.arange(len(values)) * 64)


@pytest.fixture(scope="module")
def model():
    return voxgauge.Model.shipped("gan")


@pytest.fixture(scope="module")
def window(speech, with_noise):
    return _core.normalise(dsp.resample(with_noise(speech, 40), 16000, 8000), 8000)


def correlated(count, seed=0):
    mixing = np.eye(100) + 0.3 * np.random.default_rng(9).standard_normal((100, 100))
    return np.random.default_rng(seed).standard_normal((count, 100)) @ mixing + 3


def test_a_block_is_the_log_spectrogram_of_4160_samples(window):
    front_end, everywhere = FrontEnd(-200, 200), np.ones(4160, bool)
    (image,) = front_end.blocks(window[8000:12160], everywhere).images()
    power = sp.spectrogram(window[8000:12160], 1, np.hamming(128), noverlap=64, detrend=False)[2]
    # What is left is one gain for each bin.
    gains_db = 400 * image.reshape(64, 64) - 10 * np.log10(power[:64].T)
    assert gains_db.std(axis=0).max() < 0.01
    assert len(front_end.blocks(window[:4159], everywhere[1:]).starts) == 0


def test_a_handsets_response_and_long_pauses_hardly_count(speech, with_noise):
    signal = with_noise(speech, 25)
    plain, tilted = (
        voxgauge.latent_divergence([x], 16000) for x in (signal, sp.lfilter([1, -0.7], 1, signal))
    )
    assert tilted == pytest.approx(plain, abs=1)
    short, long = (
        voxgauge.latent_divergence([np.pad(speech, (0, s * 16000))], 16000) for s in (1, 4)
    )
    assert long == pytest.approx(short, abs=0.1)


@pytest.mark.parametrize("count", [30, 120, 2000])
def test_ideal_latents_give_the_same_norm_at_any_size(count):
    draws = np.random.default_rng(0).standard_normal((5, count, 100))
    found = np.mean([norm(apart(z)) for z in draws])
    assert found == pytest.approx(np.sqrt(100 + 100 * 99 / 119), abs=0.2)


@pytest.mark.parametrize(("covariance", "matrix"), [(False, np.corrcoef), (True, np.cov)])
@pytest.mark.parametrize("count", [40, 120, 3000])
def test_the_norm_is_that_of_120_blocks(covariance, matrix, count):
    expected = np.mean([np.linalg.norm(matrix(correlated(120, seed).T)) for seed in range(8)])
    found = [norm(apart(correlated(count, s)), covariance=covariance) for s in range(8)]
    assert np.mean(found) == pytest.approx(expected, rel=0.03)


def test_overlapping_blocks_are_not_taken_for_correlation():
    z = correlated(60)
    repeated = Latents.joined([Latents(np.tile(row, (8, 1)), np.arange(8) * 8) for row in z])
    assert norm(repeated) == pytest.approx(norm(apart(z)))


def test_the_log_likelihood_is_that_of_a_standard_normal():
    z = correlated(20)
    assert log_likelihood(apart(z)) == pytest.approx(stats.norm.logpdf(z).sum(1).mean())


def test_a_blocks_latents_do_not_depend_on_its_neighbours_or_the_session(model, window):
    encoder = model._rater.encoder
    images = encoder.front_end.blocks(window, np.ones(len(window), bool)).images()
    images = np.r_[images, images[::-1] ** 2]
    together, order = encoder.inverter.invert(images), np.random.default_rng(0).permutation(150)
    fresh = pickle.loads(pickle.dumps(model))._rater.encoder.inverter
    np.testing.assert_array_equal(fresh.invert(images[order]), together[order])
    for first, count in (0, 1), (140, 1), (7, 2), (30, 13):
        part = slice(first, first + count)
        np.testing.assert_array_equal(fresh.invert(images[part]), together[part])


def test_a_recordings_mos_is_the_map_of_its_divergence(model, speech, with_noise):
    signal = with_noise(speech, 20)
    result = voxgauge.score(signal, 16000, method="gan")
    for name, measure in ("divergence", "correlation"), ("log_likelihood", "log_likelihood"):
        expected = voxgauge.latent_divergence([signal], 16000, measure=measure)
        assert result.parameters[name] == pytest.approx(expected)
    expected = np.interp(result.parameters["divergence"], *model.entries()["map"])
    assert result.mos == pytest.approx(expected)


def test_a_second_of_speech_is_too_short_for_a_divergence(speech):
    second = speech[10000:26000]
    assert voxgauge.score(second, 16000, method="hmm").status == "ok"
    assert voxgauge.score(second, 16000, method="gan").status == "too_short"
    with pytest.raises(voxgauge.AudioError, match="too little speech"):
        voxgauge.latent_divergence([second], 16000)


def test_a_set_can_be_folders_paths_file_objects_or_channels(speech, tmp_path):
    halves = speech[:60000], speech[60000:120000]
    for name, half in zip("ab", halves, strict=True):
        soundfile.write(tmp_path / f"{name}.wav", half, 16000, "FLOAT")
    expected = pytest.approx(voxgauge.latent_divergence(halves, 16000))
    assert voxgauge.latent_divergence(tmp_path) == expected
    assert voxgauge.latent_divergence([np.stack(halves, 1), 0 * speech], 16000) == expected
    with (tmp_path / "a.wav").open("rb") as file:
        assert voxgauge.latent_divergence(iter([tmp_path / "b.wav", file])) == expected
    assert voxgauge.latent_divergence(halves, 16000, measure="covariance") != expected


@pytest.mark.parametrize(
    ("recordings", "options", "words"),
    [
        ([], {}, "none of the recordings"),
        ([np.zeros(30000)], {"rate": 8000}, "none of the recordings"),
        ([np.zeros(30000)], {}, "needs its sample rate"),
        (np.zeros(30000), {"rate": 8000}, "pass a list"),
        (["gone.wav"], {}, "gone.wav: No such file"),
        ([], {"measure": "mean"}, "choices are: correlation, covariance, log_likelihood"),
        ([], {"device": "tpu"}, "choices are: cpu, cuda"),
        ([], {"model": voxgauge.Model.shipped("p563")}, "is a 'p563' model"),
    ],
)
def test_a_bad_set_is_refused_with_the_cause(recordings, options, words):
    with pytest.raises(voxgauge.Error, match=words):
        voxgauge.latent_divergence(recordings, **options)


@pytest.mark.parametrize(
    ("change", "words"),
    [
        ({"inversion.onnx": b"not a graph"}, "graph that cannot be loaded"),
        ({"inversion.onnx": 3}, "lacks 'inversion.onnx'"),
        ({"inversion.start": [0, 0]}, "not its generator's inversion"),
        ({"inversion.steps": 1e6}, "1 to 10000 steps"),
        ({"front_end": [0, 0, 40]}, "out of range"),
        ({"front_end": "wide"}, "lacks 'front_end'"),
        ({"map": [1, 2]}, "wrong shape for 'map'"),
        ({"map": [[20, 40], [1, 4]]}, "does not fall"),
        ({"deviation": -1}, "negative deviation"),
    ],
)
def test_a_file_that_makes_no_model_is_refused(model, change, words):
    with pytest.raises(voxgauge.ModelError, match=words):
        voxgauge.Model(encode_model("gan", model.entries() | change, None))


@pytest.mark.parametrize(
    ("listed", "words"), [([], "install onnxruntime-gpu"), (["CUDA"], "did not start")]
)
@pytest.mark.filterwarnings("ignore:Specified provider")
def test_a_missing_gpu_is_an_error_and_not_a_fallback(model, monkeypatch, listed, words):
    if "CUDAExecutionProvider" in onnxruntime.get_available_providers():
        pytest.skip("ONNX Runtime has CUDA here")
    providers = [f"{name}ExecutionProvider" for name in (*listed, "CPU")]
    monkeypatch.setattr(onnxruntime, "get_available_providers", lambda: providers)
    with pytest.raises(voxgauge.DependencyError, match=words):
        voxgauge.Model.shipped("gan", device="cuda")
    with pytest.raises(voxgauge.DependencyError, match=words):
        voxgauge.latent_divergence([], model=model, device="cuda")


def test_the_other_methods_refuse_a_gpu():
    with pytest.raises(voxgauge.UsageError, match="hmm runs only on the CPU"):
        resolve_model("hmm", None, "cuda")


def test_threads_can_share_the_model(speech, with_noise):
    def score(snr_db):
        return voxgauge.score(with_noise(speech[:50000], snr_db), 16000, method="gan")

    with ThreadPoolExecutor(3) as pool:
        assert list(pool.map(score, range(10, 40, 5))) == list(map(score, range(10, 40, 5)))


def test_scoring_needs_neither_torch_nor_onnx(examples):
    program = (
        "import sys, voxgauge; assert voxgauge.score(sys.argv[1], method='gan').mos;"
        "sys.exit(sorted({'onnx', 'scipy', 'torch'} & set(sys.modules)) or 0)"
    )
    run = subprocess.run([sys.executable, "-c", program, examples / "synthetic_clean.flac"])
    assert run.returncode == 0


def test_the_model_can_be_calibrated(cli, listening_test, tmp_path, speech, with_noise):
    run = cli("calibrate", listening_test, "--method=gan", "-o", tmp_path / "mine.vgm")
    assert run.exit_code == 0, run.stderr
    good, bad = (
        voxgauge.score(with_noise(speech, snr_db), 16000, model=tmp_path / "mine.vgm")
        for snr_db in (35, 6)
    )
    assert good.scale == "calibrated"
    assert good.mos > bad.mos + 1


def test_the_divergence_follows_pesq_on_noizeus(data):
    with (data / "noizeus" / "pesq_by_condition.csv").open() as file:
        pesq = {row["condition"]: float(row["pesq_raw"]) for row in csv.DictReader(file)}
    found = {name: voxgauge.latent_divergence(data / "noizeus" / name) for name in pesq}
    assert np.corrcoef(list(found.values()), list(pesq.values()))[0, 1] <= -0.95
    for noise in "train", "airport", "street", "babble":
        falling = [*(found[f"{noise}_{snr}dB"] for snr in (0, 5, 10, 15)), found["clean"]]
        assert falling == sorted(falling, reverse=True)
