"""Writes a file without harm to what a command reads, or to the file's earlier contents."""

import os
import stat
from collections.abc import Iterable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import BinaryIO

from voxgauge.errors import UsageError

Input = str | os.PathLike[str] | None
"""A path, "-" for standard input, or None for an option that was not given."""

_DESCRIPTORS = ("/dev/fd/", "/dev/stdin", "/dev/stdout", "/dev/stderr", "/proc/self/")
_NAME_CHARACTERS = 50  # At four bytes each, they leave room for more in a name of 255 bytes.


def is_descriptor(path: str | os.PathLike[str]) -> bool:
    """Whether it names something that only this process has open, as `<(command)` does."""
    name = os.fspath(path)
    with suppress(OSError, ValueError):
        if not name.startswith(_DESCRIPTORS):
            name = os.readlink(name)
    return name.startswith(_DESCRIPTORS)


def is_plain_file(output: Path | None) -> bool:
    """Whether it is one, or will be: not standard output, a pipe or a device."""
    if output is None or is_descriptor(output):
        return False
    return output.is_file() or not output.exists()


def names_of(output: Path, inputs: Iterable[Input]) -> Iterator[str]:
    """Those of `inputs` that are the file `output`, under its own name or through a link."""
    if not output.is_file():
        return
    target = output.stat()
    for name in (os.fspath(given) for given in inputs if given):
        with suppress(OSError, ValueError):
            if os.path.samestat(target, os.stat(0 if name == "-" else name)):
                yield name


def check_not_read(output: Path, inputs: Iterable[Input]) -> None:
    """Raises UsageError if writing `output` would replace one of `inputs`."""
    for name in names_of(output, inputs):
        alias = "" if Path(name) == output else f" ({'standard input' if name == '-' else name})"
        raise UsageError(f"{output} is an input{alias}, so it cannot be the output")


def name_beside(target: Path, suffix: str) -> Path:
    """A new hidden name in the same folder, from which a rename cannot be left half done."""
    return target.with_name(f".{target.name[:_NAME_CHARACTERS]}.{os.urandom(4).hex()}{suffix}")


@contextmanager
def replacing(path: Path) -> Iterator[BinaryIO]:
    """A new file that takes the place of `path` when the block ends, unless that raises.

    So a full disk or Ctrl-C leaves an earlier file whole. A symbolic link is followed, permissions
    are kept, and a pipe or a device is simply written to.
    """
    if not is_plain_file(path):
        with path.open("ab") as stream:
            yield stream
        return
    target = path.resolve()
    part = name_beside(target, ".part")
    try:
        with part.open("xb") as file:
            if target.exists():
                target.open("ab").close()  # A file that is protected from writing stays so.
                with suppress(OSError):  # Some file systems have no permissions.
                    part.chmod(stat.S_IMODE(target.stat().st_mode))
            yield file
            file.flush()
            os.fsync(file.fileno())
        part.replace(target)
    except OSError as error:
        if error.errno and error.filename in (None, str(part)):
            raise OSError(error.errno, error.strerror, str(path)) from None
        raise
    finally:
        with suppress(OSError):
            part.unlink()


def save(path: Path, data: bytes) -> None:
    """`Path.write_bytes`, by way of `replacing`."""
    with replacing(path) as file:
        file.write(data)
