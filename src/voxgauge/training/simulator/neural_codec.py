"""A learned codec: Kyutai's Mimi, through `transformers`. It alone here needs PyTorch."""

from dataclasses import dataclass
from functools import cache
from pathlib import Path
from typing import Any

import numpy as np

from voxgauge import _core
from voxgauge.errors import DependencyError
from voxgauge.training.devices import torch_threads
from voxgauge.training.simulator.chain import Chain, Step
from voxgauge.training.simulator.packages import package
from voxgauge.training.simulator.signals import amplitude

MIMI_HZ = 24000
INPUT_DBOV = -24


def find_weights(name: str) -> Path:
    """The folder of a model, given as a folder or by its name in the Hugging Face cache."""
    if Path(name, "config.json").is_file():
        return Path(name)
    try:
        config = package("huggingface_hub").try_to_load_from_cache(name, "config.json")
    except ValueError:  # It cannot be a model's name.
        config = None
    if not isinstance(config, str):
        raise DependencyError(
            f"the neural codec {name} is neither a model's folder nor in the Hugging Face cache; "
            f"fetch it with: hf download {name}"
        )
    return Path(config).parent


@cache
def _model(name: str, device: str) -> Any:
    torch, transformers = package("torch"), package("transformers")
    transformers.logging.disable_progress_bar()
    # Weights may be stored in bfloat16, but the quantiser needs more precision to work in.
    model = transformers.MimiModel.from_pretrained(find_weights(name), dtype=torch.float32)
    return model.to(device).eval()


@dataclass(frozen=True)
class NeuralCodec(Step):
    """Mimi with 1 to 32 codebooks, each of 137.5 bit/s. It is made to be used with 8."""

    codebooks: int

    def apply(self, chain: Chain) -> None:
        torch, sources = package("torch"), chain.sources
        model = _model(sources.neural_codec, sources.device)
        gain = np.float32(amplitude(INPUT_DBOV))
        signal = _core.resample(chain.signal * gain, chain.rate_hz, MIMI_HZ)
        # Clips are spread over processes, and PyTorch's sums depend on the number of its threads.
        with torch_threads(1), torch.inference_mode():
            audio = torch.from_numpy(signal).to(sources.device)[None, None]
            codes = model.encode(audio, num_quantizers=self.codebooks).audio_codes
            decoded = model.decode(codes).audio_values[0, 0, : len(signal)].cpu().numpy()
        chain.set_decoded(_core.resample(decoded, MIMI_HZ, chain.rate_hz) / gain)
