from dataclasses import replace

import numpy as np
import onnx
import pytest
import soundfile
import torch

import voxgauge
from voxgauge.gan.inversion import Inverter
from voxgauge.gan.spectrogram import Blocks, FrontEnd
from voxgauge.training.gan import adversarial, autograd
from voxgauge.training.gan.export import export_inversion
from voxgauge.training.gan.mos_map import fitted_map
from voxgauge.training.gan.networks import ARCHITECTURES, Architecture, Generator
from voxgauge.training.gan.trainer import read_speech
from voxgauge.training.rated_window import RatedWindow

SMALL = Architecture((16,), ("leaky", "linear"), (32,), components=4, latents=4, learning_rate=3e-3)


@pytest.fixture(scope="module", autouse=True)
def one_thread():
    before = torch.get_num_threads()
    torch.set_num_threads(1)
    yield
    torch.set_num_threads(before)


@pytest.fixture(scope="module")
def squares():
    """Images of 6 by 6 that vary along two directions."""
    rng = np.random.default_rng(0)
    images = 0.5 + rng.standard_normal((500, 2)) @ rng.normal(0, 0.1, (2, 36))
    return Blocks(images.reshape(-1, 6).astype(np.float32), np.arange(500) * 6)


@pytest.mark.parametrize(
    ("widths", "activations"),
    [
        ((10, 24, 20, 50), ("leaky", "leaky", "linear")),
        ((10, 60, 60, 50), ("relu", "sigmoid", "linear")),
        ((2, 30, 30, 50), ("relu", "relu", "sigmoid")),
    ],
)
def test_the_graph_equals_pytorch_and_its_autograd(widths, activations):
    torch.manual_seed(0)
    original = Generator(widths, activations).requires_grad_(False)
    graph, start = export_inversion(original), original.start().numpy()
    onnx.checker.check_model(graph, full_check=True)
    inverter, latents = Inverter(graph, start, 30), torch.randn(9, widths[0])
    images = original(latents).numpy()
    np.testing.assert_allclose(inverter.generate(latents.numpy()), images, atol=2e-3)
    expected = autograd.invert(autograd.generator_in(graph), images, start, 30)
    assert np.abs(expected - start).mean() > 0.1
    np.testing.assert_allclose(inverter.invert(images), expected, atol=1e-3)


def test_the_shipped_inversion_equals_autograd_over_all_its_steps(folders):
    model = voxgauge.Model.shipped("gan")
    inverter = model._rater.encoder.inverter
    images = read_speech([folders / "speech"], FrontEnd())[0].images()[::12]
    generator = autograd.generator_in(model.entries()["inversion.onnx"])
    ours = inverter.invert(images)
    theirs = autograd.invert(generator, images, inverter.start, inverter.steps)
    # Rounding can put a step on the other side of a rectifier's kink, and then paths part a little.
    assert np.median(np.abs(ours - theirs)) < 0.02 * theirs.std()
    errors = [np.square(inverter.generate(z) - images).mean() for z in (ours, theirs, 0 * ours)]
    assert errors[0] == pytest.approx(errors[1], rel=1e-3)
    assert errors[0] < 0.7 * errors[2]


def test_the_generator_learns_the_mean_and_the_covariance(squares):
    made = adversarial.train_generator(squares, SMALL, 900)(torch.randn(2000, 4)).numpy()
    real = squares.images()
    assert np.abs(made.mean(0) - real.mean(0)).max() < 0.06
    assert np.linalg.norm(np.cov(made.T) - np.cov(real.T)) < 0.4 * np.linalg.norm(np.cov(real.T))


@pytest.mark.parametrize(
    "architecture", [SMALL, replace(ARCHITECTURES["thesis"], hidden=(9, 9), discriminator=(7, 7))]
)
def test_an_interrupted_training_ends_as_an_unbroken_one(
    squares, tmp_path, monkeypatch, architecture
):
    def train(*checkpoint):
        return adversarial.train_generator(squares, architecture, 12, 0, *checkpoint).state_dict()

    expected, advance, taken = train(), adversarial.Contest.advance, []

    def interrupted(contest):
        taken.append(contest.step)
        if len(taken) == 7:
            raise KeyboardInterrupt
        advance(contest)

    monkeypatch.setattr(adversarial, "CHECKPOINT_EVERY_S", 0)
    monkeypatch.setattr(adversarial.Contest, "advance", interrupted)
    with pytest.raises(KeyboardInterrupt):
        train(tmp_path / "c")
    torch.testing.assert_close(train(tmp_path / "c"), expected, rtol=0, atol=0)
    assert taken == [*range(7), *range(6, 12)]


def test_a_checkpoint_of_something_else_is_refused(squares, tmp_path):
    adversarial.train_generator(squares, SMALL, 3, 0, tmp_path / "c")
    (tmp_path / "text").write_text("hello")
    other = Blocks(squares.rows + 1, squares.starts)
    for blocks, steps, seed, name, words in [
        (other, 3, 0, "c", "other speech"),
        (squares, 3, 1, "c", "another seed"),
        (squares, 2, 0, "c", "at step 3, past the 2"),
        (squares, 3, 0, "text", "not a checkpoint"),
    ]:
        with pytest.raises(voxgauge.UsageError, match=words):
            adversarial.train_generator(blocks, SMALL, steps, seed, tmp_path / name)


def test_clean_speech_alone_makes_a_model(cli, folders, tmp_path, speech, with_noise):
    options = "--method=gan", "--steps=400", "--inversion-steps=100", "--jobs=1"
    run = cli("train", folders / "speech", *options, "-o", tmp_path / "m.vgm")
    assert run.exit_code == 0, run.stderr
    assert [path.name for path in tmp_path.iterdir()] == ["m.vgm"]
    clean, noisy = (
        voxgauge.score(x, 16000, model=tmp_path / "m.vgm") for x in (speech, with_noise(speech, 10))
    )
    assert clean.mos > noisy.mos + 1


def test_the_map_follows_its_labels(speech, with_noise):
    encoder = voxgauge.Model.shipped("gan")._rater.encoder
    signals = [with_noise(speech, snr_db) for snr_db in range(8, 38, 3)]
    divergences = np.array([voxgauge.latent_divergence([x], 16000) for x in signals])
    rated = [RatedWindow(x, 16000, 90 / d) for x, d in zip(signals, divergences, strict=True)]
    curve = fitted_map(encoder, rated)["map"]
    assert np.interp(divergences, *curve) == pytest.approx(90 / divergences, abs=0.1)
    with pytest.raises(voxgauge.UsageError, match="only 2 labelled clips"):
        fitted_map(encoder, rated[:2])


@pytest.mark.parametrize(
    ("arguments", "words"),
    [
        (". --method=gan", "too little speech"),
        ("a.wav --method=gan", "folders of clean speech"),
        (". --method=gan --epochs=2", "--epochs does not apply to gan"),
        (". --method=gan --clips=2", "without --map-corpus"),
        (". --method=gan --map-corpus=.", "voxgauge simulate"),
        (". --method=gan --checkpoint=gone/c", "there is no folder gone"),
        (". --method=gan --checkpoint=m.vgm", "both the model and the --checkpoint"),
        (". --method=gan --device=abacus", "cannot use the device"),
        (". --method=hmm --steps=2", "--steps does not apply to hmm"),
    ],
)
def test_a_training_that_cannot_work_is_refused(
    cli, speech, tmp_path, monkeypatch, arguments, words
):
    monkeypatch.chdir(tmp_path)
    soundfile.write("a.wav", speech[:30000], 16000)
    assert words in cli("train", *arguments.split(), "--jobs=1", "-o", "m.vgm").stderr
