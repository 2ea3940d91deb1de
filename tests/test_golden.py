"""An id stands for one set of weights and one set of scores. To move either, take a new id."""

import hashlib
from pathlib import Path

import pytest

import voxgauge
from voxgauge.model import SHIPPED

EXAMPLES = ("synthetic_clean.flac", "synthetic_call.wav")
TOLERANCE = 0.002
# id: (the start of the file's SHA-256, the MOS of each channel of the two examples)
GOLDEN = {
    "neural-2": ("d7f10c001cb4", [4.0132, 3.5267, 1.5356]),
    "p563-1": ("b60e61b80acf", [3.5712, 3.7327, 1.1653]),
    "anique-1": ("b087074486c8", [3.2262, 3.4383, 1.3939]),
    "augmented-1": ("81d4a461cc30", [3.4285, 4.3166, 1.2245]),
    "hmm-1": ("e50fb8c8db8c", [3.1966, 3.1209, 1.5644]),
    "gan-1": ("828a95c0488e", [3.0809, 3.2631, 1.3692]),
}


@pytest.mark.parametrize(("method", "model_id"), SHIPPED.items())
def test_weights_and_scores_hold(examples, method, model_id):
    digest, scores = GOLDEN[model_id]
    weights = Path(voxgauge.__file__).with_name("models") / f"{model_id}.vgm"
    results = [voxgauge.score(examples / name, method=method) for name in EXAMPLES]
    assert hashlib.sha256(weights.read_bytes()).hexdigest().startswith(digest)
    assert [c.mos for result in results for c in result.channels] == pytest.approx(
        scores, abs=TOLERANCE
    )
