"""Distill-MOS, by Microsoft: a MOS from 1 to 5."""

import contextlib
import io
import sys
import types

import torch

from voxgauge.training.labels.labellers.labeller import Network, in_float32, require


def load(device: torch.device) -> Network:
    packages = "--no-deps distillmos==0.9.1 xls-r-sqa==0.1.0"
    require("Distill-MOS", ("distillmos", "xls_r_sqa"), packages)
    # It imports torchaudio, which would bring a CUDA build of torch, only to read files. The
    # stand-in is taken away again, so that it does not mislead other libraries.
    stand_in = types.ModuleType("torchaudio")
    try:
        sys.modules.setdefault("torchaudio", stand_in)
        import distillmos
    finally:
        if sys.modules["torchaudio"] is stand_in:
            del sys.modules["torchaudio"]

    with contextlib.redirect_stdout(io.StringIO()):
        model = distillmos.ConvTransformerSQAModel()
    model.transformer_pool_attn.pool = in_float32(model.transformer_pool_attn.pool)
    network: Network = model.eval().to(device, memory_format=torch.channels_last)
    return network
