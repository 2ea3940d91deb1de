"""Trained models: the shipped ones, and those in files."""

import fnmatch
import os
from collections.abc import Callable
from functools import cache, partial
from pathlib import Path
from typing import Any, Literal, get_args

from voxgauge import _core
from voxgauge.errors import ModelError, UsageError
from voxgauge.models.devices import DEVICES, Device
from voxgauge.result import Scale

Method = Literal["neural", "p563", "anique", "augmented", "hmm", "gan"]
DEFAULT_METHOD: Method = "neural"
_MODELS = Path(__file__).with_name("models")


def _latest_id(method: str) -> str:
    """A model's file is named for its id, METHOD-N. New weights get a higher N."""
    ids = (
        name.removesuffix(".vgm") for name in fnmatch.filter(os.listdir(_MODELS), f"{method}-*.vgm")
    )
    return max(ids, key=lambda model_id: (len(model_id), model_id))


SHIPPED: dict[str, str] = {method: _latest_id(method) for method in get_args(Method)}


def _read(path: str | os.PathLike[str]) -> bytes:
    with open(path, "rb") as file:
        size = os.fstat(file.fileno()).st_size
        if size > _core.MAX_MODEL_BYTES:
            raise ModelError(f"a model file is at most {_core.MAX_MODEL_BYTES >> 20} MB")
        return file.read(size)


class Model:
    """A model file, loaded. It is immutable, so threads and streams can share it."""

    def __init__(self, source: str | os.PathLike[str] | bytes, *, device: Device = "cpu") -> None:
        """Takes the file's path, or its contents. Only a `gan` model can run on "cuda", and it
        raises DependencyError if ONNX Runtime cannot."""
        if device not in DEVICES:
            raise UsageError(f"the device is {device!r}; the choices are: {', '.join(DEVICES)}")
        _core.instruction_set()  # A bad VOXGAUGE_SIMD must not be blamed on each file in turn.
        self._device = device
        where = "" if isinstance(source, bytes) else f"{os.fspath(source)}: "
        try:
            self._data = source if isinstance(source, bytes) else _read(source)
            self._native = self._load()
        except OSError as error:
            raise ModelError(f"{where}{error.strerror}") from error
        except ModelError as error:
            raise ModelError(f"{where}{error}") from None
        self._parameter_names = self._native.parameter_names

    def _load(self) -> _core.Model:
        entries = _core.read_entries(self._data)
        if isinstance(method := entries.get("method"), str) and method == "gan":
            from voxgauge.gan.rater import PARAMETERS, Rater

            self._rater = Rater(entries, self._device)
            return _core.hosted_model(self._data, PARAMETERS, self._rater)
        native = _core.Model(self._data)
        if self._device != "cpu":
            raise UsageError(
                f"the device is {self._device!r}, but {native.method} runs only on the CPU"
            )
        return native

    @staticmethod
    def shipped(method: str = DEFAULT_METHOD, *, device: Device = "cpu") -> "Model":
        """The model that comes with voxgauge for a method. It is loaded once for each device."""
        return _shipped(method, device)

    def entries(self) -> dict[str, Any]:
        """The file's weights and settings by name, without its id and method."""
        entries = _core.read_entries(self._data)
        return {name: value for name, value in entries.items() if name not in ("id", "method")}

    def __reduce__(self) -> tuple[Callable[[bytes], "Model"], tuple[bytes]]:
        return partial(Model, device=self._device), (self._data,)

    @property
    def id(self) -> str:
        """Names these weights and no others."""
        return self._native.id

    @property
    def method(self) -> str:
        return self._native.method

    @property
    def device(self) -> Device:
        return self._device

    @property
    def scales(self) -> tuple[Scale, ...]:
        """The scales that it can score on, its default first."""
        return tuple(self._native.scales)

    def __repr__(self) -> str:
        return f"<voxgauge.Model {self.id}>"


ModelSource = Model | str | os.PathLike[str] | None


@cache
def _shipped(method: str, device: Device) -> Model:
    if method not in SHIPPED:
        raise UsageError(f"the method is {method!r}; the choices are: {', '.join(SHIPPED)}")
    return Model(_MODELS / f"{SHIPPED[method]}.vgm", device=device)


def resolve_model(method: str | None, model: ModelSource, device: Device | None = None) -> Model:
    """The model that the `method`, `model` and `device` arguments ask for."""
    if model is None:
        return _shipped(method or DEFAULT_METHOD, device or "cpu")
    if not isinstance(model, Model):
        model = Model(model, device=device or "cpu")
    elif device and device != model.device:
        model = Model(model._data, device=device)
    if method not in (None, model.method):
        raise UsageError(f"the method is {method!r}, but {model.id} is a {model.method!r} model")
    return model


def resolve_scale(scale: Scale | None, model: Model) -> Scale:
    if scale is not None and scale not in model.scales:
        choices = ", ".join(model.scales)
        if scale == "fullband":
            choices += "; only a neural model that voxgauge train made from a corpus has fullband"
        raise UsageError(f"the scale is {scale!r}; with {model.id} the choices are: {choices}")
    return scale or model.scales[0]
