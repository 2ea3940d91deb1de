"""Each instruction set is forced in a process of its own, since the choice is made once."""

import json
import os
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest
import soundfile
import soxr

import voxgauge
from voxgauge import _core


def python(instruction_set, *arguments):
    environment = os.environ | {"VOXGAUGE_SIMD": instruction_set}
    return subprocess.run(
        [sys.executable, *arguments], env=environment, capture_output=True, text=True
    )


def test_the_widest_set_is_the_default():
    assert _core.instruction_sets()[-1] in python("", "-m", "voxgauge", "--version").stdout


@pytest.mark.parametrize("name", _core.instruction_sets())
def test_every_set_passes_the_kernel_tests(name):
    assert f"({name})" in python(name, "-m", "voxgauge", "--version").stdout
    run = python(
        name, "-m", "pytest", "-q", "-p", "no:cacheprovider", Path(__file__).parent / "kernels"
    )
    assert run.returncode == 0, run.stdout


def test_every_set_gives_the_same_mos(speech, with_noise, tmp_path):
    for rate, snr_db in (8000, 15), (16000, 90), (44100, 30), (48000, 5):
        signal = soxr.resample(with_noise(speech, snr_db), 16000, rate)
        soundfile.write(tmp_path / f"{rate}.wav", signal, rate)
    script = (
        "import pathlib, sys, voxgauge\n"
        "print([voxgauge.score(p).mos for p in sorted(pathlib.Path(sys.argv[1]).iterdir())])"
    )
    scores = [
        json.loads(python(name, "-c", script, tmp_path).stdout) for name in _core.instruction_sets()
    ]
    assert np.ptp(scores, axis=0).max() < 0.002
    assert scores[-1][0] == pytest.approx(voxgauge.score(tmp_path / "16000.wav").mos, abs=0.002)


def test_an_unknown_set_is_an_error_and_not_a_fallback(examples):
    run = python("mmx", "-m", "voxgauge", "score", examples / "synthetic_clean.flac")
    assert run.returncode == 1
    assert "VOXGAUGE_SIMD is 'mmx', but this processor offers: baseline" in run.stderr
