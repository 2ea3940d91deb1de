"""The `neural` network in PyTorch. Its twins are csrc/neural/trunk.cpp and step_model.cpp."""

from collections.abc import Iterator, Mapping
from typing import Any, NamedTuple

import torch
from torch import Tensor, nn

from voxgauge import _core
from voxgauge.errors import ModelError
from voxgauge.training.labels.examples import FRAME_TARGETS, SPAN_TARGETS
from voxgauge.training.labels.mixing import CLEAN_MOS
from voxgauge.training.networks.layers import (
    CHANNEL_MULTIPLE,
    Geometry,
    InputLayer,
    Layer,
    Stack,
    Stacks,
    residual,
)
from voxgauge.training.neural import front_end
from voxgauge.training.simulator.chain import WIDE_HZ

SCALES = tuple(CLEAN_MOS)
STEP_OUTPUTS = ("weight", *FRAME_TARGETS)
SPAN_OUTPUTS = (*SPAN_TARGETS, *(f"log_deviation_{scale}" for scale in SCALES))
# The branches look two steps ahead, and the context 1 + 2 + 4 more.
DELAY_STEPS = 9
LEAST_WEIGHT_ODDS = -20


def _whole_vectors(count: int) -> int:
    return -(-count // CHANNEL_MULTIPLE) * CHANNEL_MULTIPLE


class Steps(NamedTuple):
    """Each has shape (batch, steps, ...)."""

    outputs: Tensor
    weights: Tensor
    evidence: Tensor

    def mean(self) -> Tensor:
        """The evidence of the whole span."""
        sums = (self.weights[..., None] * self.evidence).sum(dim=1)
        return sums / (self.weights.sum(dim=1, keepdim=True) + 1e-12)

    def seconds(self) -> Tensor:
        return self.weights.sum(dim=1) * (_core.STEP_MS / 1000)


class Network(Stacks):
    """Maps features to STEP_OUTPUTS and evidence, and a span's mean evidence to SPAN_OUTPUTS."""

    def __init__(self, width: int = 96) -> None:
        super().__init__()
        halving = Geometry((2, 3), (2, 2), frequency_padding=1, smooths=True)
        self.spectral = Stack(
            InputLayer(4, 16, Geometry((3, 2))),
            Layer(16, 16, halving),
            Layer(16, 32, Geometry((3, 3), (1, 2), frequency_padding=1)),
            Layer(32, 32, halving),
            Layer(32, width, Geometry((1, 8))),
        )
        halving = Geometry((2, 1), (2, 1), smooths=True)
        self.excitation = Stack(
            InputLayer(16, 48, Geometry((5, 1))),
            Layer(48, 48, halving),
            Layer(48, width, halving, gain=0.5),
        )
        self.high = Stack(
            InputLayer(16, 32, Geometry((4, 1)), gain=0.5), Layer(32, width, Geometry(), gain=0.3)
        )
        context = residual(1), residual(2), residual(4), residual(8, looks_ahead=False)
        outputs = _whole_vectors(len(STEP_OUTPUTS)) + _core.EVIDENCE_SIZE
        self.context = Stack(
            *(Layer(width, width, geometry, gain=0.3) for geometry in context),
            Layer(width, outputs, Geometry(relu=False), gain=0.3),
        )
        last = Layer(width, _whole_vectors(len(SPAN_OUTPUTS)), Geometry(relu=False), gain=0.05)
        for place, name in enumerate(SPAN_OUTPUTS):
            is_rating, is_deviation = name in (*SCALES, "sig", "bak"), name.startswith("log_dev")
            last.bias.data[place] = 3 * is_rating - is_deviation
        self.head = Stack(Layer(_core.EVIDENCE_SIZE, width, Geometry()), last)
        self.log_brevity_s = nn.Parameter(torch.zeros(()))

    def standardise_like(self, *maps: Tensor) -> None:
        for stack, x in zip((self.spectral, self.excitation, self.high), maps, strict=True):
            stack.standardise_like(x / _core.FIXED_ONE)

    def listen(self, spectra: Tensor, excitation: Tensor, high_band: Tensor) -> Tensor:
        """The sum of the three branches, from the front end's maps."""
        heard: Tensor = (
            self.spectral(spectra / _core.FIXED_ONE)
            + self.excitation(excitation / _core.FIXED_ONE)
            + self.high(high_band / _core.FIXED_ONE)
        )
        return heard

    def steps(self, heard: Tensor, has_weight: Tensor) -> Steps:
        """There are DELAY_STEPS fewer than the front end was asked for."""
        rows = self.context(heard)[:, 1 + DELAY_STEPS :, 0].float()
        # The weight learns only where speech is. It may not help the score by hiding steps.
        weights = rows[..., 0].detach().clamp(min=LEAST_WEIGHT_ODDS).sigmoid()
        return Steps(
            rows[..., : len(STEP_OUTPUTS)],
            weights * has_weight[:, 1:-DELAY_STEPS],
            rows[..., -_core.EVIDENCE_SIZE :].relu(),
        )

    def rate(self, mean_evidence: Tensor) -> Tensor:
        outputs: Tensor = self.head(mean_evidence[:, None, None])
        return outputs[:, 0, 0, : len(SPAN_OUTPUTS)]

    def entries(self) -> Iterator[tuple[str, Any]]:
        """All of a model file but its `deviation`."""
        yield from front_end.SETTINGS.items()
        yield "analysis_rate_hz", WIDE_HZ
        yield "rates", "steps"
        yield "delay_steps", DELAY_STEPS
        yield "step_outputs", " ".join(STEP_OUTPUTS)
        yield "outputs", " ".join(SPAN_OUTPUTS)
        yield "scales", " ".join(SCALES)
        yield from ((f"clean_mos_{scale}", mos) for scale, mos in CLEAN_MOS.items())
        yield "brevity_s", self.log_brevity_s.exp().item()
        yield from self.layer_entries()

    @classmethod
    def from_entries(cls, entries: Mapping[str, Any]) -> "Network":
        """The inputs' standardisation stays folded into the weights."""
        network = cls(width=len(entries["context.0.bias"]))
        network.load_entries(entries)
        return network

    def load_entries(self, entries: Mapping[str, Any]) -> None:
        """The inverse of `entries`."""
        if entries["rates"] != "steps" or entries["outputs"] != " ".join(SPAN_OUTPUTS):
            raise ModelError(
                "the model has an earlier kind of network, which can be fine-tuned on ratings but "
                "not trained on a corpus"
            )
        super().load_entries(entries)
        self.log_brevity_s.data = torch.tensor(entries["brevity_s"]).log()
