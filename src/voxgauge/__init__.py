"""Estimates how listeners would rate a speech recording (MOS), with no reference signal.

>>> import voxgauge
>>> voxgauge.score("examples/synthetic_clean.flac").status
'ok'
"""

from importlib import import_module as _import_module
from pathlib import Path as _Path
from typing import TYPE_CHECKING as _TYPE_CHECKING

# First, since importing it turns ONNX Runtime's telemetry off.
from voxgauge.models import onnx_runtime as _onnx_runtime  # noqa: F401

# isort: split
from voxgauge import _core
from voxgauge._core import instruction_set
from voxgauge.capture.network import Network
from voxgauge.errors import (
    AudioError,
    DependencyError,
    Error,
    ModelError,
    TableError,
    UsageError,
)
from voxgauge.model import Model
from voxgauge.result import (
    CallSummary,
    Cause,
    Event,
    EventTotal,
    Finding,
    Measures,
    RecordingResult,
    Result,
    Stretch,
    Window,
)
from voxgauge.scoring import features, score, score_call
from voxgauge.stream import Call, Stream

# These load on first use, so that scoring a file starts quickly.
_LAZY = {
    "Comparison": "voxgauge.evaluation.comparison",
    "Failure": "voxgauge.batch.outcome",
    "FileResult": "voxgauge.batch.outcome",
    "compare": "voxgauge.evaluation.sides",
    "latent_divergence": "voxgauge.gan.recording_sets",
    "score_many": "voxgauge.batch.many",
}
if _TYPE_CHECKING:
    from voxgauge import dsp
    from voxgauge.batch.many import score_many
    from voxgauge.batch.outcome import Failure, FileResult
    from voxgauge.evaluation.comparison import Comparison
    from voxgauge.evaluation.sides import compare
    from voxgauge.gan.recording_sets import latent_divergence
else:

    def __getattr__(name: str) -> object:
        if name == "dsp":
            return _import_module("voxgauge.dsp")
        if name not in _LAZY:
            raise AttributeError(f"module 'voxgauge' has no attribute {name!r}")
        return getattr(_import_module(_LAZY[name]), name)

    def __dir__() -> list[str]:
        return sorted({*globals(), *__all__})


__version__ = _core.VERSION

__all__ = [
    "AudioError",
    "Call",
    "CallSummary",
    "Cause",
    "Comparison",
    "DependencyError",
    "Error",
    "Event",
    "EventTotal",
    "Failure",
    "FileResult",
    "Finding",
    "Measures",
    "Model",
    "ModelError",
    "Network",
    "RecordingResult",
    "Result",
    "Stream",
    "Stretch",
    "TableError",
    "UsageError",
    "Window",
    "compare",
    "dsp",
    "features",
    "get_include",
    "get_library",
    "instruction_set",
    "latent_divergence",
    "score",
    "score_call",
    "score_many",
]


def get_include() -> str:
    """The folder of `voxgauge.h`."""
    return str(_Path(__file__).resolve().with_name("include"))


def get_library() -> str:
    """The shared library's file. Link with this path, and add its folder to the run path."""
    return str(next(_Path(__file__).resolve().with_name("lib").glob("libvoxgauge*")))
