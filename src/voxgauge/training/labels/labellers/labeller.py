"""What all labellers have in common."""

import importlib.util
from collections.abc import Callable
from dataclasses import dataclass
from functools import cache

import torch
from torch import Tensor

from voxgauge.errors import DependencyError

Network = Callable[[Tensor], Tensor]


def uses_bfloat16(device: str = "cpu") -> bool:
    """Only accelerators, and processors with instructions for it, are faster in bfloat16."""
    return torch.device(device).type != "cpu" or bool(torch.cpu._is_avx512_bf16_supported())


def require(labeller: str, modules: tuple[str, ...], packages: str) -> None:
    if not all(importlib.util.find_spec(name) for name in modules):
        raise DependencyError(
            f"labelling needs {labeller}; install it with: pip install {packages}"
        )


@dataclass(frozen=True)
class Labeller:
    name: str
    """Its column in a label file."""
    load: Callable[[torch.device], Network]

    def __call__(self, signals: Tensor) -> Tensor:
        """Scores of shape (clips,), for 16 kHz signals of shape (clips, samples) on any device."""
        device = signals.device
        network = _loaded(self, device)
        with (
            torch.inference_mode(),
            torch.autocast(device.type, torch.bfloat16, uses_bfloat16(str(device))),
        ):
            return network(signals).float().flatten()


@cache
def _loaded(labeller: Labeller, device: torch.device) -> Network:
    return labeller.load(device)


def in_float32(module: torch.nn.Module) -> torch.nn.Module:
    """The module, exempt from autocasting. In bfloat16, scores would come in steps of 1/32."""
    return _InFloat32(module)


class _InFloat32(torch.nn.Module):
    def __init__(self, module: torch.nn.Module) -> None:
        super().__init__()
        self.module = module

    def forward(self, inputs: Tensor) -> Tensor:
        with torch.autocast(inputs.device.type, enabled=False):
            outputs: Tensor = self.module(inputs.float())
        return outputs
