"""Where the package keeps the C library, for extensions to build against."""

from pathlib import Path

_FOLDER = Path(__file__).resolve().parent


def get_include() -> str:
    """The folder of `voxgauge.h`."""
    return str(_FOLDER / "include")


def get_library() -> str:
    """The shared library's file. Link with this path, and add its folder to the run path."""
    return str(next((_FOLDER / "lib").glob("libvoxgauge*")))
