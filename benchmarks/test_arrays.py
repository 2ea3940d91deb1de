"""`score_many` on clips in memory, beside a plain loop. It needs two idle cores."""

import time

import numpy as np
import pytest

import voxgauge

AUDIO_S, ROUNDS = 2000, 5


@pytest.mark.parametrize(("clip_s", "batch_size"), [(8, 16), (8, 250), (2, 1000)])
def test_speed_on_one_core_and_on_two(make_clip, note, clip_s, batch_size):
    """A batch of 16 is what a DataLoader gives."""
    batch = np.tile(make_clip(clip_s), (batch_size, 1))
    lengths = [batch.shape[1]] * batch_size
    ways = {
        "loop": lambda: [voxgauge.score(clip, 16000) for clip in batch],
        "one": lambda: list(voxgauge.score_many(batch, rate=16000, lengths=lengths, jobs=1)),
        "two": lambda: list(voxgauge.score_many(batch, rate=16000, lengths=lengths, jobs=2)),
    }
    times = {name: [] for name in ways}
    for _ in range(ROUNDS):  # In turn, so that a change in the machine's load touches all alike.
        for name, way in ways.items():
            start = time.perf_counter()
            for _ in range(AUDIO_S // (clip_s * batch_size)):
                way()
            times[name].append(time.perf_counter() - start)
    loop, one, two = map(min, times.values())
    note(f"one core {loop / one:.0%} of a loop's speed; two cores {loop / two:.2f} times it")
    assert loop / one >= 0.9
    assert loop / two >= 1.8
