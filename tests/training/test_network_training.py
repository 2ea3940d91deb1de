"""Training the `neural` network and the screen, and their agreement with the core."""

from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest
import torch

import voxgauge
from voxgauge import _core, dsp
from voxgauge.models.file import encode_model
from voxgauge.training.corpora import Corpora
from voxgauge.training.neural.fitting import NetworkSettings, export, train_network
from voxgauge.training.neural.front_end import features, steps_in
from voxgauge.training.neural.network import DELAY_STEPS, SPAN_OUTPUTS, Network
from voxgauge.training.neural.tunable import tunable
from voxgauge.training.neural.tuning import NeuralTrainer
from voxgauge.training.rated_window import RatedWindow
from voxgauge.training.screen import network as screen
from voxgauge.training.screen.fitting import ScreenSettings, train_screen

NEURAL_2 = Path(voxgauge.__file__).with_name("models") / "neural-2.vgm"
ODDS, WEIGHT, EVIDENCE = slice(1, 6), 22, slice(24, None)  # Columns of _core.analyse_steps.


def shown(signal, rate):
    parts = features(signal, rate, steps_in(signal, rate) + DELAY_STEPS)
    return [torch.from_numpy(part)[None] for part in parts]


def screened(network, signal, rate):
    spectra = screen.features(signal, rate, steps_in(signal, rate) + screen.DELAY_STEPS)
    return network(torch.from_numpy(spectra)[None])[0].detach()


@pytest.fixture(scope="module")
def labelled(corpus):
    return Corpora([corpus]).examples()


@pytest.mark.parametrize(("rate", "width"), [(8000, 96), (16000, 16), (16000, 64), (44100, 96)])
@torch.no_grad()
def test_the_core_equals_pytorch(speech, with_noise, rate, width):
    signal = with_noise(dsp.resample(speech[8000:58477], 16000, rate), 25)
    *maps, has_weight = shown(signal, rate)
    torch.manual_seed(width)
    network = Network(width)
    network.standardise_like(*maps)
    for name, parameter in network.named_parameters():
        parameter += torch.randn_like(parameter) * (0.05 if "bias" in name else 0.003)
    expected = network.steps(network.listen(*maps), has_weight)
    model = voxgauge.Model(export(network))

    steps = _core.analyse_steps(signal, rate, model._native)
    np.testing.assert_allclose(steps[:, WEIGHT], expected.weights[0], atol=0.005)
    np.testing.assert_allclose(steps[:, EVIDENCE], expected.evidence[0], atol=0.03)
    outputs = dict(zip(SPAN_OUTPUTS, network.rate(expected.mean())[0].tolist(), strict=True))
    for scale in model.scales:
        result = voxgauge.score(signal, rate, scale=scale, model=model)
        assert [result.mos, result.sig, result.bak] == pytest.approx(
            [outputs[name] for name in (scale, "sig", "bak")], abs=0.005
        )


def test_the_screen_in_the_core_equals_pytorch(speech):
    network = screen.Screen()
    (path,) = Path(voxgauge.__file__).with_name("models").glob("screen-*.vgm")
    network.load_entries(_core.read_entries(path.read_bytes()))
    got = _core.analyse_steps(speech, 16000)[:, ODDS]
    np.testing.assert_allclose(got, screened(network, speech, 16000), atol=0.1)


def test_a_screen_learns_to_tell_speech_from_a_tone(sources, codecs, speech):
    network = screen.Screen()
    settings = ScreenSettings(clips=12, sounds=24, batches=50, batch=16)
    network.load_entries(_core.read_entries(train_screen(sources, sources, [], settings)))
    talk, tone = (
        screened(network, signal, 16000).mean(dim=0)
        for signal in (speech, np.sin(np.arange(32000) / 5))
    )
    assert talk[0] > tone[0] + 1
    assert tone[1] > talk[1] + 1


def test_training_learns_the_labels(labelled):
    def held_out(example):
        clip = replace(example.clip, entry=example.clip.entry | {"split": "validation"})
        return replace(example, clip=clip)

    settings = NetworkSettings(epochs=4, batch=4, reuse=5)
    first, *_, last = train_network([*labelled, *map(held_out, labelled)], settings)
    assert last.errors["wideband"] < 0.9 * first.errors["wideband"]
    assert 0 < last.unsteadiness < 0.2


def test_a_checkpoint_of_another_training_is_refused_and_kept(labelled, tmp_path):
    settings = NetworkSettings(epochs=1, checkpoint=tmp_path / "checkpoint")
    (done,) = train_network(labelled[:2], settings)
    assert [epoch.model for epoch in train_network(labelled[:2], settings)] == [done.model]
    saved = settings.checkpoint.read_bytes()
    with pytest.raises(voxgauge.UsageError, match="not a checkpoint of this training"):
        next(train_network(labelled[:3], settings))
    assert settings.checkpoint.read_bytes() == saved


@pytest.mark.parametrize("kind", ["windows", "steps"])
def test_fine_tuning_starts_from_the_cores_own_score_and_moves_it(speech, with_noise, kind):
    torch.manual_seed(0)
    start = voxgauge.Model(NEURAL_2 if kind == "windows" else export(Network(16)))
    clips = [with_noise(speech[8000:40000], snr_db) for snr_db in range(5, 45, 5)]
    trainer = NeuralTrainer(epochs=2, start_from=start)
    rows = trainer.analyse([RatedWindow(clip, 16000, 0) for clip in clips])
    before = np.array([voxgauge.score(clip, 16000, model=start).mos for clip in clips])
    network = tunable(start.entries())
    assert [network.outputs(row)[1][0].item() for row in rows] == pytest.approx(before, abs=0.01)

    tuned = voxgauge.Model(
        encode_model("neural", trainer.train(rows, before + 0.5) | {"deviation": 0}, None)
    )
    assert tuned.scales == ("wideband",)
    after = [voxgauge.score(clip, 16000, model=tuned).mos for clip in clips]
    assert after == pytest.approx(before + 0.5, abs=0.1)
