import time

import pytest
import soundfile

import voxgauge
from voxgauge.cli import main

pytestmark = pytest.mark.benchmark(timer=time.process_time, min_rounds=3, max_time=0.5)


def test_headline(race, make_clip):
    clip = make_clip(10)
    assert race(lambda: voxgauge.score(clip, 16000), 10) >= 2


@pytest.mark.parametrize("rate", [8000, 44100, 48000])
@pytest.mark.parametrize("dtype", ["int16", "float64"])
def test_rates(race, make_clip, rate, dtype):
    clip = make_clip(10, rate, dtype)
    assert race(lambda: voxgauge.score(clip, rate), 10) >= 1


@pytest.mark.parametrize("seconds", [1, 3600])
def test_lengths(race, make_clip, seconds):
    clip = make_clip(seconds)
    assert race(lambda: voxgauge.score(clip, 16000), seconds) >= 1


@pytest.mark.parametrize("suffix", ["wav", "flac"])
def test_command_on_a_folder(race, make_clip, tmp_path, suffix):
    for number in range(100):
        soundfile.write(tmp_path / f"{number}.{suffix}", make_clip(8), 16000)
    arguments = ["score", str(tmp_path), "-o", str(tmp_path / "scores.csv"), "--overwrite"]
    assert race(lambda: main(arguments, standalone_mode=False), 800) >= 1
