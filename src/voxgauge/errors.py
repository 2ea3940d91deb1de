"""The exceptions that voxgauge raises. Audio that is readable but cannot be rated raises none."""

from collections.abc import Iterator
from contextlib import contextmanager


class Error(Exception):
    """Base of every voxgauge exception."""


class AudioError(Error, ValueError):
    """A file cannot be read, or samples are not usable audio."""


class ModelError(Error):
    """A model file is missing, damaged, or too new."""


class TableError(Error):
    """A table of ratings cannot be read, or is ambiguous."""


class UsageError(Error, ValueError):
    """An argument is missing or is not one of those accepted."""


class DependencyError(Error):
    """An optional package or system library is not installed."""


@contextmanager
def extra(name: str, work: str = "this command") -> Iterator[None]:
    """Around imports that need one of the package's extras."""
    try:
        yield
    except ModuleNotFoundError as error:
        raise DependencyError(
            f"{work} needs {error.name}, from voxgauge's '{name}' extra; "
            f"in a checkout, run: pip install '.[{name}]'"
        ) from error
