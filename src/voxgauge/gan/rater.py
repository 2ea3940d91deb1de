"""Rates a window: its blocks, their latents, the divergence of those, and the map to MOS."""

import numpy as np
from numpy.typing import NDArray

from voxgauge.errors import ModelError
from voxgauge.gan.divergence import Latents, log_likelihood, norm
from voxgauge.gan.inversion import Inverter
from voxgauge.gan.spectrogram import SIDE, Floats, FrontEnd
from voxgauge.models.devices import Device
from voxgauge.models.file import Entries

PARAMETERS = ("divergence", "log_likelihood")
MAX_STEPS = 10_000


def _require(condition: bool | np.bool_, problem: str) -> None:
    if not condition:
        raise ModelError(f"the model file {problem}")


def _tensor(entries: Entries, name: str, *shape: int | None) -> Floats:
    """None stands for any length."""
    _require(not isinstance(entries.get(name, ""), str | bytes), f"lacks '{name}'")
    tensor = np.asarray(entries[name], np.float32)
    _require(
        tensor.ndim == len(shape)
        and all(wanted in (None, n) for wanted, n in zip(shape, tensor.shape, strict=True)),
        f"has the wrong shape for '{name}'",
    )
    return tensor


class Encoder:
    """The part of the method that saw no labels."""

    def __init__(self, entries: Entries, device: Device = "cpu") -> None:
        floor_db, ceiling_db, boost_db = _tensor(entries, "front_end", 3).tolist()
        _require(
            -120 <= floor_db <= ceiling_db - 1 <= 120 and 0 <= boost_db <= 120,
            "has front-end settings that are out of range",
        )
        self.front_end = FrontEnd(floor_db, ceiling_db, boost_db)
        steps = float(_tensor(entries, "inversion.steps"))
        _require(steps.is_integer() and 1 <= steps <= MAX_STEPS, f"needs 1 to {MAX_STEPS} steps")
        _require(isinstance(entries.get("inversion.onnx"), bytes), "lacks 'inversion.onnx'")
        start = _tensor(entries, "inversion.start", None)
        self.inverter = Inverter(entries["inversion.onnx"], start, int(steps), device)
        _require(self.inverter.pixels == SIDE**2, "holds a generator of other images")

    def __call__(self, window: Floats, speech: NDArray[np.bool_]) -> Latents:
        blocks = self.front_end.blocks(window, speech)
        return Latents(self.inverter.invert(blocks.images()), blocks.starts)


class Rater:
    """What the core's stream calls for each window."""

    def __init__(self, entries: Entries, device: Device) -> None:
        self.encoder = Encoder(entries, device)
        self._divergences, self._mos = _tensor(entries, "map", 2, None)
        _require(
            np.all(np.diff(self._divergences) > 0) and np.all(np.diff(self._mos) <= 0),
            "has a map that does not fall as the divergence rises",
        )

    def __call__(
        self, window: Floats, speech: NDArray[np.bool_]
    ) -> tuple[float, tuple[float, ...]] | None:
        """The MOS and the PARAMETERS, or None if the speech is too short."""
        latents = self.encoder(window, speech)
        if (divergence := norm(latents)) is None:
            return None
        mos = float(np.interp(divergence, self._divergences, self._mos))
        return mos, (divergence, log_likelihood(latents))
