import numpy as np
import pytest
import soundfile

import voxgauge
from voxgauge.training.simulator import libraries
from voxgauge.training.simulator.sources import Sources


@pytest.fixture(scope="session")
def codecs(missing):
    try:
        libraries.require()
    except voxgauge.DependencyError as error:
        missing(str(error))


@pytest.fixture(scope="session")
def folders(tmp_path_factory, speech):
    """Speech, noise and rooms, at odd rates and lengths."""
    root, rng = tmp_path_factory.mktemp("sources"), np.random.default_rng(0)
    for name in "speech/ann", "speech/bea/chapter", "noise", "rooms":
        (root / name).mkdir(parents=True)
    soundfile.write(root / "speech/ann/1.flac", speech, 16000)
    soundfile.write(root / "speech/bea/chapter/1.wav", speech[:60000], 18000)
    soundfile.write(root / "speech/bea/chapter/2.wav", speech[60000:], 18000)
    soundfile.write(root / "noise/fan.wav", rng.uniform(-0.1, 0.1, (30000, 2)), 44100)
    tail = rng.uniform(-0.1, 0.1, 4000) * np.exp(-np.arange(4000) / 700)
    soundfile.write(root / "rooms/hall.wav", np.r_[np.zeros(50), 0.9, tail], 16000)
    return root


@pytest.fixture(scope="session")
def sources(folders):
    return Sources([folders / "speech"], [folders / "noise"], [folders / "rooms"])
