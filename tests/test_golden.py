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
    "neural-2": ("cf51702c6d2a", [4.0605, 3.3516, 1.8405]),
    "p563-2": ("873460af5372", [3.7482, 3.2005, 1.4385]),
    "anique-2": ("71d540fc517b", [3.2068, 3.6873, 1.7719]),
    "augmented-2": ("86612e31618f", [3.7722, 3.8448, 1.7878]),
    "hmm-2": ("98be360addda", [3.0984, 2.6009, 1.9058]),
    "gan-1": ("7e15df55a40d", [3.0809, 3.0798, 1.3692]),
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
