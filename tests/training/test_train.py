from pathlib import Path

import numpy as np
import pytest
import torch

import voxgauge
from voxgauge import _core
from voxgauge.model import SHIPPED
from voxgauge.training.corpora import Corpora
from voxgauge.training.labels.mixing import LISTENER_DEVIATION
from voxgauge.training.neural.fitting import fit, label_errors
from voxgauge.training.neural.from_corpus import export
from voxgauge.training.neural.network import Network, features
from voxgauge.training.screen.fitting import train_screen
from voxgauge.training.screen.network import Screen
from voxgauge.training.screen.network import features as screen_features
from voxgauge.training.simulator.corpus import read_corpus


@pytest.mark.parametrize("size", [16000, 16161, 50477, 124000])
@pytest.mark.parametrize("width", [16, 64, 96])
def test_the_core_equals_pytorch(speech, with_noise, tmp_path, size, width):
    signal = np.resize(with_noise(speech, 25)[8000:], size)
    spectra, excitation = (torch.from_numpy(x)[None] for x in features(signal, 16000))
    torch.manual_seed(size)
    network = Network(width)
    network.spectra_input.standardise_like(spectra)
    network.excitation_input.standardise_like(excitation)
    with torch.no_grad():
        for name, parameter in network.named_parameters():
            parameter += torch.randn_like(parameter) * (0.05 if "bias" in name else 0.003)
        _, outputs = network(spectra, excitation)
    (tmp_path / "m.vgm").write_bytes(export(network))
    for index, scale in enumerate(["wideband", "narrowband"]):
        result = voxgauge.score(signal, 16000, scale=scale, model=tmp_path / "m.vgm")
        assert result.mos == pytest.approx(outputs[0, index].item(), abs=1e-3)
        deviation = np.hypot(outputs[0, 2 + index].exp().item(), LISTENER_DEVIATION)
        assert result.mos - result.interval[0] == pytest.approx(1.645 * deviation, abs=1e-3)


def test_training_can_go_on_from_a_model(cli, corpus, tmp_path, speech):
    shipped = Path(voxgauge.__file__).with_name("models") / f"{SHIPPED['neural']}.vgm"
    run = cli(
        "train", corpus, "--start-from", shipped, "-o", tmp_path / "m.vgm", "--epochs=1", "--jobs=1"
    )
    assert run.exit_code == 0, run.stderr
    before, after = (voxgauge.score(speech, 16000, model=m) for m in (shipped, tmp_path / "m.vgm"))
    assert 0 < abs(after.mos - before.mos) < 0.6


def test_the_screen_in_the_core_equals_pytorch(speech):
    network = Screen()
    path = Path(voxgauge.__file__).with_name("models") / "screen-1.vgm"
    network.load_entries(_core.read_entries(path.read_bytes()))
    expected = network(torch.from_numpy(screen_features(speech, 16000))[None])[0].detach()
    got = _core.screen_odds(_core.normalise(speech, 16000), 16000)[:, 0, :3]
    np.testing.assert_allclose(got, expected, atol=0.1)


def test_a_screen_learns_to_tell_speech_from_a_tone(corpus, sources, speech):
    network = Screen()
    data = train_screen(read_corpus(corpus), sources, [], sounds=24, steps=40)
    network.load_entries(_core.read_entries(data))
    talk, tone = (
        network(torch.from_numpy(screen_features(signal, 16000))[None])[0].mean(dim=0)
        for signal in (speech, np.sin(np.arange(32000) / 5))
    )
    assert talk[0] > tone[0] + 1
    assert tone[1] > talk[1] + 1


def test_fitting_learns_the_labels(corpus):
    examples = Corpora([corpus]).examples()
    errors = [
        label_errors(n, examples)
        for epoch, n in enumerate(fit(examples, 50, 0, None))
        if epoch in (0, 49)
    ]
    assert np.all(np.array(errors[1]) < 0.8 * np.array(errors[0]))
