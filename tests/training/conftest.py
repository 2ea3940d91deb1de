import numpy as np
import pytest
import soundfile

import voxgauge
import voxgauge.dsp
from voxgauge.audio import libraries
from voxgauge.training.simulator.corpus import read_corpus
from voxgauge.training.simulator.simulate import simulate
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


@pytest.fixture(scope="session")
def full_band(tmp_path_factory, speech):
    """A folder with one speaker at 48 kHz, whose top octaves follow the speech's level."""
    folder, low = tmp_path_factory.mktemp("full"), voxgauge.dsp.resample(speech, 16000, 48000)
    envelope = np.convolve(np.abs(low), np.hanning(480) / 240, "same")
    breath = 0.1 * envelope * np.random.default_rng(0).standard_normal(len(low))
    soundfile.write(folder / "cy.wav", low + breath, 48000, "FLOAT")
    return folder


@pytest.fixture(scope="session")
def tiny_mimi(tmp_path_factory, missing):
    """The folder of an untrained Mimi of the real one's form, stored in bfloat16."""
    try:
        import torch
        from transformers import MimiConfig, MimiModel
    except ImportError as error:
        missing(str(error))
    torch.manual_seed(0)
    sizes = {"hidden_size": 16, "intermediate_size": 16, "num_filters": 2, "upsample_groups": 16}
    attention = {"num_hidden_layers": 1, "num_attention_heads": 2, "num_key_value_heads": 2}
    codes = {"codebook_size": 16, "codebook_dim": 8, "vector_quantization_hidden_dimension": 8}
    model = MimiModel(MimiConfig(**sizes, **attention, **codes))
    for name, buffer in model.named_buffers():
        if name.endswith("embed_sum"):
            buffer.normal_()
    folder = tmp_path_factory.mktemp("mimi")
    model.bfloat16().save_pretrained(folder)
    return folder


@pytest.fixture(scope="session")
def corpus(tmp_path_factory, sources, codecs):
    """16 clips. Their label file is made up, so that the labellers need not run."""
    from voxgauge.training.labels.mixing import VOTES
    from voxgauge.training.labels.opinions import HEADER

    folder = tmp_path_factory.mktemp("corpus")
    simulate(folder, sources, clips=16)
    rows = [
        [clip.key, *(VOTES[name].clean - 0.4 * len(clip.entry["steps"]) for name in HEADER[1:])]
        for clip in read_corpus(folder)
    ]
    lines = (",".join(map(str, row)) + "\n" for row in [HEADER, *rows])
    (folder / "labels.csv").write_text("".join(lines))
    return folder
