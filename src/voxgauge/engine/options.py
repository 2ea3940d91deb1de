"""The settings of scoring, checked once and shared by every recording of a run."""

from dataclasses import dataclass
from typing import TYPE_CHECKING

from voxgauge.audio import RawForm
from voxgauge.errors import UsageError
from voxgauge.model import Model, ModelSource, resolve_model, resolve_scale
from voxgauge.models.devices import Device
from voxgauge.result import Scale

if TYPE_CHECKING:
    from voxgauge.capture.options import CaptureOptions, PayloadTypes


@dataclass(frozen=True)
class Options:
    """All that decides a result, but for the audio. Resuming is keyed on each field's repr."""

    model: Model
    scale: Scale
    raw: RawForm | None = None
    srmr: bool = False
    capture: "CaptureOptions | None" = None

    @classmethod
    def of(
        cls,
        *,
        method: str | None = None,
        scale: Scale | None = None,
        model: ModelSource = None,
        raw: str | None = None,
        rate: int | None = None,
        channels: int | None = None,
        srmr: bool = False,
        device: Device | None = None,
        jitter_buffer: str | None = None,
        payload_types: "PayloadTypes | None" = None,
        identities: bool = False,
    ) -> "Options":
        """Checks the arguments of `score`. `rate` and `channels` are those of `raw`."""
        if raw is None and (rate, channels) != (None, None):
            name = "channels" if rate is None else "rate"
            raise UsageError(
                f"--{name} describes raw audio, so it needs --raw (in Python, {name}= needs raw=)"
            )
        model = resolve_model(method, model, device)
        form = None if raw is None else RawForm.of(raw, rate, channels)
        capture = None
        if jitter_buffer is not None or payload_types or identities:
            from voxgauge.capture.options import CaptureOptions

            capture = CaptureOptions.of(jitter_buffer, payload_types, identities)
        return cls(model, resolve_scale(scale, model), form, bool(srmr), capture)
