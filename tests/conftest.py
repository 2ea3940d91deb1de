import os
from pathlib import Path

import numpy as np
import pytest
import soundfile
from click.testing import CliRunner
from hypothesis import settings

from voxgauge.cli import main

ROOT = Path(__file__).parent.parent

settings.register_profile("seeded", derandomize=True, max_examples=25, deadline=None, database=None)
settings.load_profile("seeded")


@pytest.fixture(scope="session")
def missing():
    """Skips a test that lacks something from outside the checkout. CI must have it all."""
    return pytest.fail if os.environ.get("CI") else pytest.skip


@pytest.fixture(scope="session")
def data(missing):
    folder = ROOT.parent / "shared" / "data"
    if not folder.is_dir():
        missing("needs the speech and listening tests in ../shared/data")
    return folder


@pytest.fixture(scope="session")
def examples():
    return ROOT / "examples"


@pytest.fixture(scope="session")
def speech(examples):
    """Almost 8 s of clean synthetic speech at 16 kHz."""
    samples, _ = soundfile.read(examples / "synthetic_clean.flac", dtype="float32")
    samples.flags.writeable = False
    return samples


@pytest.fixture(scope="session")
def with_noise():
    def add(signal, snr_db):
        noise = np.random.default_rng(0).standard_normal(len(signal), np.float32)
        return signal + noise * signal.std() * np.float32(10 ** (-snr_db / 20))

    return add


@pytest.fixture(scope="session")
def cli():
    def run(*arguments):
        return CliRunner().invoke(main, [str(a) for a in arguments], catch_exceptions=False)

    return run
