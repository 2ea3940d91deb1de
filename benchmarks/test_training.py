import time

import numpy as np
import pytest
from markov_oracle import in_hmmlearn, random_hmm

from voxgauge.training.augmented.trainer import AugmentedTrainer
from voxgauge.training.recording import Recording

pytestmark = [
    pytest.mark.benchmark(timer=time.process_time, min_rounds=3, max_time=0.5),
    pytest.mark.usefixtures("time_yardstick"),
]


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


def test_the_thesis_workload(benchmark, note, make_clip):
    """The features of 1,328 clips of 8 s, then the pre-distortion and the five-unit network."""
    rng, clean = np.random.default_rng(0), make_clip(16)
    snrs_db = rng.uniform(5, 40, 1328)
    noise = clean.std() * rng.standard_normal(len(clean), np.float32)
    recordings = [
        Recording(
            (clean + noise * np.float32(10 ** (-snr_db / 20)))[start : start + 128000].copy(),
            16000,
            1 + snr_db / 12,
        )
        for snr_db, start in zip(snrs_db, rng.integers(128000, size=1328), strict=True)
    ]
    trainer = AugmentedTrainer()
    rows = benchmark.pedantic(trainer.analyse, [recordings])
    fitting_s = cpu_time(lambda: trainer.train(rows, [r.mos for r in recordings]), 1)
    note(f"features {benchmark.stats.stats.median:.1f} s, fitting {fitting_s:.1f} s")
    assert benchmark.stats.stats.median < 30
    assert fitting_s < 60
