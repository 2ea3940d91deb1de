import time

import numpy as np
import pytest

from voxgauge.training.augmented.trainer import AugmentedTrainer
from voxgauge.training.rated_window import RatedWindow

pytestmark = [
    pytest.mark.benchmark(timer=time.process_time, min_rounds=3, max_time=0.5),
    pytest.mark.usefixtures("time_yardstick"),
]


def test_the_thesis_workload(benchmark, note, make_clip):
    """The features of 1,328 clips of 8 s, then the pre-distortion and the five-unit network."""
    rng, clean = np.random.default_rng(0), make_clip(16)
    snrs_db = rng.uniform(5, 40, 1328)
    noise = clean.std() * rng.standard_normal(len(clean), np.float32)
    recordings = [
        RatedWindow(
            (clean + noise * np.float32(10 ** (-snr_db / 20)))[start : start + 128000].copy(),
            16000,
            1 + snr_db / 12,
        )
        for snr_db, start in zip(snrs_db, rng.integers(128000, size=1328), strict=True)
    ]
    trainer = AugmentedTrainer()
    rows = benchmark.pedantic(trainer.analyse, [recordings])
    start = time.process_time()
    trainer.train(rows, [r.mos for r in recordings])
    fitting_s = time.process_time() - start
    note(f"features {benchmark.stats.stats.median:.1f} s, fitting {fitting_s:.1f} s")
    assert benchmark.stats.stats.median < 30
    assert fitting_s < 60
