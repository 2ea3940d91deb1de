"""From a simulated corpus to the bytes of a model file."""

from collections.abc import Callable, Sequence
from pathlib import Path

import torch

from voxgauge.errors import UsageError
from voxgauge.training.corpus import read_corpus
from voxgauge.training.examples import prepare_examples
from voxgauge.training.model_file import encode_model
from voxgauge.training.neural.fitting import fit, label_errors
from voxgauge.training.neural.network import Network
from voxgauge.training.opinions import collect_opinions

# How far listeners' MOS lies from our labels, beyond the network's own doubt. It was set so that
# the intervals hold nine in ten of the ratings of TCD-VoIP's talker FA.
LISTENER_DEVIATION = 0.35


def export(network: Network, model_id: str | None = None) -> bytes:
    entries = {**dict(network.entries()), "listener_deviation": LISTENER_DEVIATION}
    return encode_model("neural", entries, model_id)


def train_neural(
    corpus: Path,
    *,
    labels: Path,
    epochs: int,
    seed: int = 0,
    jobs: int = 1,
    clips: int | None = None,
    model_id: str | None = None,
    report: Callable[[int, Sequence[float], bytes], None] | None = None,
) -> bytes:
    """Labels the corpus's first `clips` clips, or all, and fits a network to them.

    After each epoch, `report` gets its number, the RMSE on each scale against the labels of the
    held-out speakers (empty if there are none), and the model so far.
    """
    chosen = read_corpus(corpus)[:clips]
    if not any(clip.has_speech and clip.entry["split"] == "train" for clip in chosen):
        raise UsageError(f"{corpus} has no speech outside the held-out speakers; add more speakers")
    torch.set_num_threads(jobs)
    examples = prepare_examples(chosen, collect_opinions(chosen, labels, jobs), jobs)
    held_out = [example for example in examples if example.held_out and example.opinions]
    training = [example for example in examples if not example.held_out]
    for epoch, network in enumerate(fit(training, epochs, seed), 1):
        model = export(network, model_id)
        if report:
            report(epoch, label_errors(network, held_out) if held_out else [], model)
    return model
