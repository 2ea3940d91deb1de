"""Trains the `neural` method on a simulated corpus."""

from collections.abc import Iterator, Sequence

from voxgauge.models.file import Entries, encode_model
from voxgauge.training.labels.examples import Example
from voxgauge.training.labels.mixing import LISTENER_DEVIATION
from voxgauge.training.neural.fitting import fit, label_errors
from voxgauge.training.neural.network import Network


def export(network: Network, model_id: str | None = None) -> bytes:
    return encode_model(
        "neural", dict(network.entries()) | {"deviation": LISTENER_DEVIATION}, model_id
    )


def train_network(
    examples: Sequence[Example],
    epochs: int,
    seed: int,
    model_id: str | None,
    start: Entries | None = None,
) -> Iterator[tuple[bytes, list[float]]]:
    """After each epoch, yields the model's file and its RMSE on each scale against the labels of
    the held-out speakers, if there are any."""
    held_out = [example for example in examples if example.held_out and example.opinions]
    for network in fit(
        [example for example in examples if not example.held_out], epochs, seed, start
    ):
        yield export(network, model_id), label_errors(network, held_out) if held_out else []
