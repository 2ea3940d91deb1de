"""Estimates how listeners would rate a speech recording (MOS), with no reference signal.

>>> import voxgauge
>>> voxgauge.score("examples/synthetic_clean.flac").status
'ok'
"""

from pathlib import Path as _Path

from voxgauge import dsp
from voxgauge._core import instruction_set
from voxgauge.batch.many import score_many
from voxgauge.batch.outcome import Failure, FileResult
from voxgauge.errors import (
    AudioError,
    DependencyError,
    Error,
    ModelError,
    TableError,
    UsageError,
)
from voxgauge.gan.recording_sets import latent_divergence
from voxgauge.model import Model
from voxgauge.result import Cause, Event, Measures, Result, Stretch, Window
from voxgauge.scoring import features, score
from voxgauge.stream import Stream

__version__ = "0.1.0"

__all__ = [
    "AudioError",
    "Cause",
    "DependencyError",
    "Error",
    "Event",
    "Failure",
    "FileResult",
    "Measures",
    "Model",
    "ModelError",
    "Result",
    "Stream",
    "Stretch",
    "TableError",
    "UsageError",
    "Window",
    "dsp",
    "features",
    "get_include",
    "get_library",
    "instruction_set",
    "latent_divergence",
    "score",
    "score_many",
]


def get_include() -> str:
    """The folder of `voxgauge.h`."""
    return str(_Path(__file__).resolve().with_name("include"))


def get_library() -> str:
    """The shared library's file. Link with this path, and add its folder to the run path."""
    return str(next(_Path(__file__).resolve().with_name("lib").glob("libvoxgauge*")))
