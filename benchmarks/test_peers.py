"""voxgauge beside the open models and the library that do the same work."""

import time

import numpy as np
import pytest
import torch
from markov_oracle import in_hmmlearn, random_hmm

import voxgauge
from voxgauge.training.labels import labellers

pytestmark = [
    pytest.mark.benchmark(timer=time.process_time, min_rounds=3, max_time=0.5),
    pytest.mark.usefixtures("time_yardstick"),
]
SCORERS = {
    "voxgauge": lambda clip: voxgauge.score(clip, 16000),
    "DNSMOS": labellers.dnsmos.as_published,
    "Distill-MOS": lambda clip: labellers.LABELLERS[0](torch.tensor(clip)[None]),
}


@pytest.mark.parametrize("name", SCORERS)
def test_a_clip_of_10_s(race, make_clip, name):
    torch.set_num_threads(1)
    clip = make_clip(10)
    SCORERS[name](clip)
    assert (race(lambda: SCORERS[name](clip), 10) >= 2) == (name == "voxgauge")


def cpu_time(work, rounds=3):
    def once():
        start = time.process_time()
        work()
        return time.process_time() - start

    return min(once() for _ in range(rounds))


@pytest.mark.parametrize(("full", "target"), [(False, 50), (True, 20)])
def test_nine_markov_models_against_hmmlearn(benchmark, note, full, target):
    models = [random_hmm(16, 16, 29, full, seed) for seed in range(9)]
    ours, theirs = [m.native() for m in models], [in_hmmlearn(m) for m in models]
    frames = np.random.default_rng(0).standard_normal((500, 29))
    benchmark(lambda: [model.log_likelihood(frames) for model in ours])
    ratio = (
        cpu_time(lambda: [model.score(frames) for model in theirs]) / benchmark.stats.stats.median
    )
    note(f"{ratio:.0f} times as fast as hmmlearn")
    assert ratio >= target


@pytest.mark.parametrize("full", [False, True])
def test_an_em_iteration_against_hmmlearn(benchmark, note, full):
    model = random_hmm(16, 16, 29, full)
    frames = np.random.default_rng(0).standard_normal((5000, 29))
    twin = in_hmmlearn(model)
    twin._init_covar_priors()
    twin._fix_priors_shape()
    twin._init = lambda *_: None  # Its k-means start is no part of an iteration.
    twin.covars_ = twin.covars_.copy()
    benchmark(lambda: model.refit(np.split(frames, 10), 1))
    ratio = cpu_time(lambda: twin.fit(frames, [500] * 10), 1) / benchmark.stats.stats.median
    note(f"{ratio:.0f} times as fast as hmmlearn")
    assert ratio >= 10
