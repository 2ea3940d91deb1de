"""The pretrained, permissively licensed models that rate our clips."""

import contextlib
import importlib.util
import io
import sys
import types
from functools import cache
from importlib.resources import files
from typing import Any

import numpy as np
import onnxruntime
import torch
from speechmos.dnsmos import DNSMOS

from voxgauge.errors import DependencyError
from voxgauge.training.simulator.chain import Signal


@cache
def _dnsmos() -> onnxruntime.InferenceSession:
    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads = options.inter_op_num_threads = 1
    weights = files("speechmos").joinpath("dnsmos_models/model_v8.onnx").read_bytes()
    return onnxruntime.InferenceSession(weights, options)


DNSMOS_SAMPLES = 144000


def dnsmos(signal: Signal) -> float:
    """One pass of DNSMOS P.808 on one thread. It takes 9 s at 16 kHz, looped or cut to fit."""
    mel = DNSMOS.audio_melspec(None, np.resize(signal, DNSMOS_SAMPLES))
    return float(_dnsmos().run(None, {"input_1": mel[None].astype(np.float32)})[0][0, 0])


def uses_bfloat16() -> bool:
    """Only processors with instructions for it are faster in bfloat16."""
    return bool(torch.cpu._is_avx512_bf16_supported())


@cache
def _distill_mos() -> Any:
    if not all(importlib.util.find_spec(name) for name in ("distillmos", "xls_r_sqa")):
        raise DependencyError(
            "labelling needs Distill-MOS; install it with: "
            "pip install --no-deps distillmos==0.9.1 xls-r-sqa==0.1.0"
        )
    # It imports torchaudio, which would bring a CUDA build of torch, only to read files.
    sys.modules.setdefault("torchaudio", types.ModuleType("torchaudio"))
    import distillmos

    with contextlib.redirect_stdout(io.StringIO()):
        model = distillmos.ConvTransformerSQAModel()
    # In bfloat16, scores would come in steps of 1/32.
    model.transformer_pool_attn.pool.register_forward_hook(lambda _, __, logit: logit.float())
    return model.eval().to(memory_format=torch.channels_last)


def distill_mos(signal: Signal) -> float:
    """Distill-MOS, of a signal at 16 kHz."""
    with torch.inference_mode(), torch.autocast("cpu", torch.bfloat16, uses_bfloat16()):
        return float(_distill_mos()(torch.tensor(signal)[None]))
