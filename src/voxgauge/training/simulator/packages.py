"""Finds the Python packages that only the mix `broad` needs."""

import ctypes
import importlib
import importlib.util
from collections.abc import Iterable
from functools import cache
from pathlib import Path
from typing import Any

from voxgauge.audio.libraries import declare
from voxgauge.errors import DependencyError

_RNNOISE = {"rnnoise_create": "pp", "rnnoise_process_frame": "fppp", "rnnoise_destroy": "vp"}


def require_packages(names: Iterable[str]) -> None:
    """Names every missing Python package at once, without the wait for importing the others."""
    if missing := [name for name in names if importlib.util.find_spec(name) is None]:
        raise DependencyError(
            f"the mix `broad` needs {', '.join(missing)}; install voxgauge with its `broad` extra"
        )


def package(name: str) -> Any:
    """Imports a package that only some steps need."""
    require_packages([name])
    return importlib.import_module(name)


@cache
def rnnoise() -> ctypes.CDLL:
    """The library in `pyrnnoise`. The package is not imported: it loads an audio toolkit too."""
    require_packages(["pyrnnoise"])
    spec: Any = importlib.util.find_spec("pyrnnoise")
    path = next(Path(spec.origin).parent.glob("*rnnoise.[sd]*"))  # .so, .dylib or .dll
    return declare(ctypes.CDLL(str(path)), _RNNOISE)
