import time

import pytest
import soundfile

import voxgauge
from voxgauge.cli import main

pytestmark = pytest.mark.benchmark(timer=time.process_time, min_rounds=3, max_time=0.5)

# In yardsticks, on a 10 s array at 16 kHz. Other inputs must reach half of it.
TARGETS = {"neural": 2, "p563": 0.8, "anique": 3, "augmented": 0.6, "hmm": 1}
every_method = pytest.mark.parametrize("method", TARGETS)


@every_method
def test_headline(race, make_clip, method):
    clip = make_clip(10)
    assert race(lambda: voxgauge.score(clip, 16000, method=method), 10) >= TARGETS[method]


@every_method
@pytest.mark.parametrize(
    ("seconds", "rate", "dtype"),
    [
        (10, 8000, "int16"),
        (10, 44100, "float64"),
        (10, 48000, "int16"),
        (1, 16000, "float32"),
        (600, 16000, "float32"),
    ],
)
def test_other_input(race, make_clip, method, seconds, rate, dtype):
    clip = make_clip(seconds, rate, dtype)
    assert race(lambda: voxgauge.score(clip, rate, method=method), seconds) >= TARGETS[method] / 2


@every_method
def test_command_on_a_folder(race, make_clip, tmp_path, method):
    for number in range(50):
        soundfile.write(tmp_path / f"{number}.wav", make_clip(8), 16000)
    arguments = [
        "score",
        str(tmp_path),
        "--method",
        method,
        "-o",
        str(tmp_path / "scores.csv"),
        "--overwrite",
        "--jobs=1",
    ]
    assert race(lambda: main(arguments, standalone_mode=False), 400) >= TARGETS[method] / 2
