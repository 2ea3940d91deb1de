import time

import numpy as np
import pytest
import soundfile

import voxgauge
from voxgauge.cli import main

pytestmark = pytest.mark.benchmark(timer=time.process_time, min_rounds=2, max_time=0.3)

# In yardsticks, on a 10 s array at 16 kHz. `neural` must reach it on every input, and the others
# half of it.
TARGETS = {"neural": 2, "p563": 0.8, "anique": 3, "augmented": 0.6, "hmm": 1, "gan": 0.2}
MOST_SLOWDOWN = 1.5
every_method = pytest.mark.parametrize("method", TARGETS)


def least(method):
    return TARGETS[method] / (1 if method == "neural" else 2)


@every_method
def test_headline(race, make_clip, method):
    clip = make_clip(10)
    assert race(lambda: voxgauge.score(clip, 16000, method=method), 10) >= TARGETS[method]


@every_method
@pytest.mark.parametrize(
    ("rate", "dtype", "channels"),
    [(8000, "int16", 1), (8000, "int16", 2), (44100, "float32", 1), (48000, "int16", 2)],
)
def test_other_input(race, make_clip, method, rate, dtype, channels):
    clip = np.stack([make_clip(10, rate, dtype)] * channels, axis=1)
    assert race(lambda: voxgauge.score(clip, rate, method=method), 10 * channels) >= least(method)


@every_method
def test_short_and_long_input(make_clip, note, method):
    def speed(seconds):
        clip, times = make_clip(seconds), []
        for _ in range(max(1, 150 // seconds)):
            start = time.process_time()
            result = voxgauge.score(clip, 16000, method=method)
            times.append(time.process_time() - start)
        assert result.status == "ok"
        return seconds / np.median(times)

    shortest = 2 if method == "gan" else 1  # It rates nothing shorter.
    short, usual, long = speed(shortest), speed(10), speed(3600)
    note(
        f"per second of audio, against 10 s: {usual / short:.2f} short, {usual / long:.2f} an hour"
    )
    assert usual / min(short, long) <= MOST_SLOWDOWN


@every_method
def test_command_on_a_folder(race, make_clip, tmp_path, method):
    for number in range(50):
        soundfile.write(tmp_path / f"{number}.wav", make_clip(8), 16000)
    output = ["-o", str(tmp_path / "scores.csv"), "--overwrite"]
    arguments = ["score", str(tmp_path), "--method", method, "--jobs=1", *output]
    assert race(lambda: main(arguments, standalone_mode=False), 400) >= least(method)
