"""What holds for any model that rates in steps, whatever its weights."""

import numpy as np
import pytest
import torch

import voxgauge
from voxgauge.training.neural.fitting import export
from voxgauge.training.neural.front_end import features
from voxgauge.training.neural.network import Network


@pytest.fixture(scope="module")
def clip(speech, with_noise):
    return with_noise(np.resize(speech[8000:], 13 * 16000), 25)


@pytest.fixture(scope="module")
def model(clip):
    """Untrained, but with scores that follow the audio."""
    torch.manual_seed(0)
    network = Network(width=32)
    network.standardise_like(*map(torch.from_numpy, features(clip, 16000, 100)[:3]))
    network.head.layers[-1].weight.data *= 10
    return voxgauge.Model(export(network))


def test_the_score_follows_the_audio(model, clip, with_noise):
    scores = [voxgauge.score(x, 16000, model=model).mos for x in (clip, with_noise(clip, 5))]
    assert abs(scores[0] - scores[1]) > 0.02


@pytest.mark.parametrize("rate", [8000, 44100])
def test_any_chunking_gives_exactly_the_files_result(model, clip, rate):
    signal = voxgauge.dsp.resample(clip, 16000, rate)
    stream = voxgauge.Stream(rate, model=model)
    for piece in np.split(
        signal, np.sort(np.random.default_rng(0).integers(len(signal), size=300))
    ):
        stream.push(piece)
    assert stream.finish() == voxgauge.score(signal, rate, model=model)


def test_padding_does_not_move_the_score(model, clip):
    plain, padded = (
        voxgauge.score(x, 16000, model=model) for x in (clip, np.pad(clip, (9234, 80000)))
    )
    assert padded.mos == pytest.approx(plain.mos, abs=0.002)


def test_no_length_is_a_cliff(model, clip):
    one, two = (voxgauge.score(clip[:size], 16000, model=model) for size in (191840, 192000))
    assert (len(one.windows), len(two.windows)) == (1, 2)
    assert one.mos == pytest.approx(two.mos, abs=0.005)


def test_there_is_a_live_score_within_4_s(model, clip):
    stream = voxgauge.Stream(16000, model=model)
    stream.push(clip[: 4 * 16000])
    assert stream.current().mos == pytest.approx(
        voxgauge.score(clip, 16000, model=model).mos, abs=0.3
    )
