import time

import numpy as np
import pytest
import torch

import voxgauge
from voxgauge.gan.spectrogram import FrontEnd
from voxgauge.gan.windows import map_windows
from voxgauge.training.gan import autograd

pytestmark = [
    pytest.mark.benchmark(timer=time.process_time, min_rounds=3, max_time=0.5),
    pytest.mark.usefixtures("time_yardstick"),
]

MOST_MS_A_BLOCK = 10


@pytest.mark.parametrize("count", [1, 120])
def test_inversion_against_batched_autograd(benchmark, note, make_clip, count):
    torch.set_num_threads(1)
    model = voxgauge.Model.shipped("gan")
    encoder, generator = (
        model._rater.encoder,
        autograd.generator_in(model.entries()["inversion.onnx"]),
    )
    (blocks,) = map_windows(encoder.front_end.blocks, make_clip(10), 16000)
    images, inverter = blocks.images()[:count], encoder.inverter
    ours = benchmark(inverter.invert, images)
    ours_s, theirs_s = benchmark.stats.stats.median, np.inf
    for _ in range(3):
        start = time.process_time()
        theirs = autograd.invert(generator, images, inverter.start, inverter.steps)
        theirs_s = min(theirs_s, time.process_time() - start)
    note(
        f"{1000 * ours_s / count:.2f} ms a block, "
        f"{theirs_s / ours_s:.1f} times as fast as autograd; "
        f"latents differ by {np.median(np.abs(ours - theirs)):.1e} of {theirs.std():.2f}"
    )
    assert len(images) == count
    assert theirs_s / ours_s >= 3
    assert 1000 * ours_s / count <= MOST_MS_A_BLOCK


def test_scoring(benchmark, race, make_clip):
    clip = make_clip(10)
    race(lambda: voxgauge.score(clip, 16000, method="gan"), 10)
    blocks = sum(len(b.starts) for b in map_windows(FrontEnd().blocks, clip, 16000))
    assert 1000 * benchmark.stats.stats.median / blocks <= MOST_MS_A_BLOCK
