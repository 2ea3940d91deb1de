"""The content enjoyment axis of Audiobox Aesthetics, by Meta: a score from 1 to 10.

The first use downloads its weights from Hugging Face, unless they are in `HF_HOME`.
"""

import os
import warnings

import torch
from torch import Tensor

from voxgauge.errors import DependencyError
from voxgauge.training.labels.labellers.labeller import Network, in_float32, require

REPOSITORY, AXIS = "facebook/audiobox-aesthetics", "CE"


def is_downloaded() -> bool:
    """Whether the weights are at hand, so that no connection is needed."""
    require(
        "Audiobox Aesthetics",
        ("audiobox_aesthetics", "huggingface_hub", "safetensors"),
        "huggingface_hub safetensors && pip install --no-deps audiobox-aesthetics==0.0.4",
    )
    os.environ["HF_HUB_DISABLE_TELEMETRY"] = "1"  # The library reads this as it is imported.
    from huggingface_hub import try_to_load_from_cache

    return isinstance(try_to_load_from_cache(REPOSITORY, "model.safetensors"), str)


def load(device: torch.device) -> Network:
    is_offline = is_downloaded()
    from audiobox_aesthetics.model.aes import AesMultiOutput

    with warnings.catch_warnings():
        warnings.filterwarnings("ignore", ".*weight_norm", FutureWarning)
        try:
            model = AesMultiOutput.from_pretrained(REPOSITORY, local_files_only=is_offline)
        except OSError as error:
            raise DependencyError(f"could not download {REPOSITORY}: {error}") from error
    model.eval().to(device)
    encoder, head = model.wavlm_model, in_float32(model.proj_layer[AXIS])
    # Rounding the samples to bfloat16 would add a modulated noise of its own.
    first_layer = encoder.feature_extractor.conv_layers[0]
    first_layer[0] = in_float32(first_layer[0])
    layer_weights = model.layer_weights[AXIS].detach().softmax(dim=0)
    scale = model.target_transform[AXIS]

    # The model's own `forward` turns autocasting off, and computes three axes that we do not use.
    def rate(signals: Tensor) -> Tensor:
        (_, layers), _ = encoder.extract_features(
            signals, output_layer=model.nth_layer, ret_layer_results=True
        )
        means = torch.stack([frames.float().mean(dim=0) for frames, _ in layers], dim=-1)
        embedding = torch.nn.functional.normalize((means * layer_weights).sum(dim=-1), dim=-1)
        scores: Tensor = head(embedding) * scale["std"] + scale["mean"]
        return scores

    return rate
