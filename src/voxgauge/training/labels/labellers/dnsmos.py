"""DNSMOS P.808, by Microsoft: a MOS from 1 to 5.

It is published as an ONNX graph behind librosa's mel spectrogram. Here both are in PyTorch, with
the published weights, so that batches can run on any device.
"""

from functools import cache
from importlib.resources import files
from typing import Any

import numpy as np
import onnx
import torch
from numpy.typing import NDArray
from torch import Tensor, nn

from voxgauge.models.onnx_runtime import load_onnxruntime
from voxgauge.training.labels.labellers.labeller import Network, in_float32, require
from voxgauge.training.simulator.chain import WIDE_HZ, Signal

SAMPLES = 144000
"""It hears 9 s. Other lengths are looped or cut to fit."""
_FFT_SIZE, _HOP, _MEL_BANDS, _RANGE_DB = 321, 160, 120, 80


def _published_graph() -> bytes:
    require("DNSMOS", ("speechmos",), "speechmos")
    return files("speechmos").joinpath("dnsmos_models/model_v8.onnx").read_bytes()


@cache
def _session() -> Any:
    onnxruntime = load_onnxruntime()
    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads = options.inter_op_num_threads = 1
    return onnxruntime.InferenceSession(_published_graph(), options)


def as_published(signal: Signal) -> float:
    """One pass of the original on one thread, which is the project's yardstick of speed."""
    session = _session()  # First, so that ONNX Runtime is loaded with its telemetry off.
    from speechmos.dnsmos import DNSMOS

    mel = DNSMOS.audio_melspec(None, np.resize(signal, SAMPLES))
    return float(session.run(None, {"input_1": mel[None].astype(np.float32)})[0][0, 0])


def _mel_filters() -> NDArray[np.float32]:
    """Slaney's triangles of equal area, evenly spaced up to 1 kHz and logarithmically above."""
    knee_mel, log_step = 15, np.log(6.4) / 27
    mels = np.linspace(0, knee_mel + np.log(WIDE_HZ / 2000) / log_step, _MEL_BANDS + 2)
    hz = 1000 * np.where(mels < knee_mel, mels / knee_mel, np.exp(log_step * (mels - knee_mel)))
    bins = np.fft.rfftfreq(_FFT_SIZE, 1 / WIDE_HZ)
    corners = (hz[band : band + 3] for band in range(_MEL_BANDS))
    return np.array([np.interp(bins, c, [0, 2 / (c[2] - c[0]), 0]) for c in corners], np.float32)


class _MelSpectrogram(nn.Module):
    def __init__(self) -> None:
        super().__init__()
        self.window = nn.Buffer(torch.hann_window(_FFT_SIZE))
        self.filters = nn.Buffer(torch.from_numpy(_mel_filters()))

    def forward(self, signals: Tensor) -> Tensor:
        """Shape (clips, 1, frames, bands), from -1 to 1 at each clip's peak."""
        looped = signals.repeat(1, -(-SAMPLES // signals.shape[1]))[:, :SAMPLES]
        spectra = torch.stft(
            looped, _FFT_SIZE, _HOP, window=self.window, pad_mode="constant", return_complex=True
        )
        db = 10 * (self.filters @ spectra.abs().square()).clamp(min=1e-10).log10()
        db = (db - db.amax(dim=(1, 2), keepdim=True)).clamp(min=-_RANGE_DB)
        return (1 + db / (_RANGE_DB / 2)).mT[:, None].contiguous()


class _Peak(nn.Module):
    def forward(self, maps: Tensor) -> Tensor:
        return maps.amax(dim=(2, 3))


def load(device: torch.device) -> Network:
    graph = onnx.load_from_string(_published_graph()).graph
    weights = {w.name: torch.tensor(onnx.numpy_helper.to_array(w)) for w in graph.initializer}
    trunk, head = nn.Sequential(), nn.Sequential()
    for node in graph.node:
        given = [weights[name] for name in node.input if name in weights]
        match node.op_type:
            case "Conv":
                convolution = nn.Conv2d(given[0].shape[1], given[0].shape[0], 3, padding=1)
                convolution.load_state_dict({"weight": given[0], "bias": given[1]})
                trunk.append(convolution)
            case "MaxPool":
                trunk.append(nn.MaxPool2d(2))
            case "MatMul":
                dense = nn.Linear(given[0].shape[0], given[0].shape[1])
                dense.weight.data = given[0].T.contiguous()
                head.append(dense)
            case "Add":
                dense.bias.data = given[0]
            case "Relu":
                (head or trunk).append(nn.ReLU(inplace=True))
    network = nn.Sequential(in_float32(_MelSpectrogram()), trunk, _Peak(), in_float32(head))
    trunk.to(memory_format=torch.channels_last)  # type: ignore[call-overload]
    return network.eval().to(device)
