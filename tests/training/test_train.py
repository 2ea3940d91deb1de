import numpy as np
import pytest
import torch

import voxgauge
from voxgauge.training import labellers
from voxgauge.training.corpus import read_corpus
from voxgauge.training.examples import prepare_examples
from voxgauge.training.labels import LISTENER_DEVIATION
from voxgauge.training.neural.fitting import fit, label_errors
from voxgauge.training.neural.network import Network, features
from voxgauge.training.neural.scratch import export
from voxgauge.training.opinions import collect_opinions
from voxgauge.training.simulate import simulate
from voxgauge.training.simulator.clip import degrade, make_clip
from voxgauge.training.simulator.sources import Sources
from voxgauge.training.simulator.timing import Chop


@pytest.mark.parametrize("size", [16000, 16161, 50477, 124000])
@pytest.mark.parametrize("width", [16, 64, 96])
def test_the_core_equals_pytorch(speech, with_noise, tmp_path, size, width):
    signal = with_noise(speech, 25)[-size:]
    spectra, excitation = (torch.from_numpy(x)[None] for x in features(signal))
    torch.manual_seed(size)
    network = Network(width)
    network.spectra_input.standardise_like(spectra)
    network.excitation_input.standardise_like(excitation)
    with torch.no_grad():
        for name, parameter in network.named_parameters():
            parameter += torch.randn_like(parameter) * (0.05 if "bias" in name else 0.003)
        network.head[-1].bias[4] = network.frames[0].bias[0] = 3  # "This is speech."
        steps, outputs = network(spectra, excitation)
    (tmp_path / "m.vgm").write_bytes(export(network))
    for index, scale in enumerate(["wideband", "narrowband"]):
        result = voxgauge.score(signal, 16000, scale=scale, model=tmp_path / "m.vgm")
        assert result.mos == pytest.approx(outputs[0, index].item(), abs=1e-4)
        deviation = np.hypot(outputs[0, 2 + index].exp().item(), LISTENER_DEVIATION)
        assert result.mos - result.interval[0] == pytest.approx(1.645 * deviation, abs=1e-4)
    speech_s = steps[0, :, 0].sigmoid().mean().item() * size / 16000
    assert result.windows[0].speech_s == pytest.approx(speech_s, rel=1e-4)


@pytest.fixture(scope="module")
def corpus(tmp_path_factory, sources, codecs):
    folder = tmp_path_factory.mktemp("corpus")
    simulate(folder, sources, clips=16)
    return folder


def test_the_labellers_hear_noise(speech, with_noise):
    for labeller in labellers.distill_mos, labellers.dnsmos:
        assert 5 > labeller(speech) > labeller(with_noise(speech, 5)) + 0.7 > 1.7


def test_train_writes_a_model_and_keeps_its_labels(cli, corpus, tmp_path, monkeypatch):
    def train(name, *options):
        run = cli("train", corpus, "-o", tmp_path / name, "--epochs=1", "--jobs=1", *options)
        assert run.exit_code == 0, run.stderr
        return (tmp_path / name).read_bytes()

    train("part.vgm", "--clips=5", "--id=lab-1")
    assert voxgauge.Model(tmp_path / "part.vgm").id == "lab-1"
    with (corpus / "labels.csv").open("a") as log:
        log.write("torn,3.")
    first = train("first.vgm")
    monkeypatch.delattr(labellers, "distill_mos")
    assert train("again.vgm") == first != train("other.vgm", "--seed=1")
    assert "exists" in cli("train", corpus, "-o", tmp_path / "first.vgm").stderr


def test_fitting_learns_the_labels(corpus):
    clips = read_corpus(corpus)
    examples = prepare_examples(clips, collect_opinions(clips, corpus / "labels.csv", 1), 1)
    errors = [
        label_errors(n, examples)
        for epoch, n in enumerate(fit(examples, 50, 0))
        if epoch in (0, 49)
    ]
    assert np.all(np.array(errors[1]) < 0.8 * np.array(errors[0]))


def test_a_folder_that_is_no_corpus_is_refused(cli, tmp_path):
    assert "voxgauge simulate" in cli("train", tmp_path, "-o", tmp_path / "m.vgm").stderr


@pytest.mark.parametrize("method", ["p563", "anique", "augmented", "hmm"])
def test_the_other_methods_train_on_a_corpus(cli, corpus, tmp_path, speech, method):
    options = ["--predistortion=minmax"] if method == "augmented" else []
    run = cli("train", corpus, "--method", method, *options, "-o", tmp_path / "m.vgm", "--jobs=1")
    assert float(run.stderr.split()[-1]) < 0.7
    assert voxgauge.score(speech, 16000, model=tmp_path / "m.vgm").status == "ok"


def test_no_p563_parameter_is_constant_or_infinite_on_simulated_calls(data, codecs):
    sources = Sources([data / "clean/vctk"], [data / "noise"], [data / "rir"])
    calls = [make_clip(sources, 0, number)[0] for number in range(300)]
    calls.append(
        degrade(
            sources.speakers[0], 768, [Chop("repeated", 3, 7)], sources, np.random.default_rng(0)
        )
    )
    results = [voxgauge.score(call.signal / 50, call.rate_hz, method="p563") for call in calls]
    parameters = np.array([list(r.parameters.values()) for r in results if r.status == "ok"])
    assert np.isfinite(parameters).all()
    assert np.ptp(parameters, axis=0).min() > 0
