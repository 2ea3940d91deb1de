"""What training may compute on: a PyTorch device, and a number of cores."""

from collections.abc import Iterator
from contextlib import contextmanager

from threadpoolctl import threadpool_limits

from voxgauge.errors import UsageError


def choose_device(device: str | None) -> str:
    """The device, such as `cpu` or `cuda:1`, once it is known to work. None is a GPU if PyTorch
    has one."""
    if device == "cpu":  # Spares the wait for importing PyTorch.
        return device
    import torch

    if device is None:
        return "cuda" if torch.cuda.is_available() else "cpu"
    try:
        torch.zeros(1, device=device).cpu()
    except (AssertionError, ImportError, RuntimeError) as error:
        reason = str(error).strip().splitlines()[0].split(". ")[0]
        raise UsageError(f"PyTorch cannot use the device {device!r}: {reason}") from error
    return device


@contextmanager
def torch_threads(count: int) -> Iterator[None]:
    import torch

    before = torch.get_num_threads()
    torch.set_num_threads(count)
    try:
        yield
    finally:
        torch.set_num_threads(before)


@contextmanager
def cores(jobs: int) -> Iterator[None]:
    """Holds PyTorch, and the BLAS and OpenMP libraries that are loaded, to so many threads."""
    with torch_threads(jobs), threadpool_limits(jobs):
        yield
