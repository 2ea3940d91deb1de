"""The devices that PyTorch can work on."""

from voxgauge.errors import UsageError


def check_device(device: str) -> None:
    """Raises unless PyTorch can compute on the device, such as `cuda` or `cuda:1`."""
    if device == "cpu":  # Spares the wait for importing PyTorch.
        return
    import torch

    try:
        torch.zeros(1, device=device).cpu()
    except (AssertionError, ImportError, RuntimeError) as error:
        reason = str(error).strip().splitlines()[0]
        raise UsageError(f"PyTorch cannot use the device {device!r}: {reason}") from error
