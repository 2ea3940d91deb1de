"""Scores one channel as its audio arrives."""

from collections.abc import Iterable, Sequence
from typing import Literal

import numpy as np
from numpy.typing import ArrayLike

from voxgauge import _core
from voxgauge.audio.samples import check_rate, check_samples
from voxgauge.errors import AudioError, UsageError
from voxgauge.model import ModelSource, resolve_model, resolve_scale
from voxgauge.models.devices import Device
from voxgauge.result import Cause, Event, Measures, Result, Scale, Stretch, Window


def _causes(score: _core.Score) -> tuple[Cause, ...]:
    return tuple(Cause(*cause) for cause in score.causes)


def _window(score: _core.Score, events: Sequence[_core.Event]) -> Window:
    rated = score.status == "ok"
    return Window(
        start_s=score.start_s,
        end_s=score.end_s,
        status=score.status,
        mos=score.mos if rated else None,
        speech_s=score.speech_s,
        interval=score.interval if rated else None,
        causes=_causes(score),
        events=tuple(Event(e.kind, e.start_ms / 1000, e.end_ms / 1000) for e in events),
    )


class Stream:
    """One channel of live audio. Any chunking gives exactly the result of `score`, whose
    arguments these are.

    Without `keep_windows`, memory never grows, and the result has only the windows and events that
    `push` did not return.
    """

    def __init__(
        self,
        rate: int,
        *,
        method: str | None = None,
        scale: Scale | None = None,
        model: ModelSource = None,
        srmr: bool = False,
        device: Device | None = None,
        keep_windows: bool = True,
    ) -> None:
        self.rate = check_rate(rate)
        self.model = resolve_model(method, model, device)
        self.scale: Scale = resolve_scale(scale, self.model)
        self._native = _core.Stream(self.model._native, self.rate, self.scale, bool(srmr))
        self._keep_windows = keep_windows
        self._windows: list[Window] = []

    def push(self, samples: ArrayLike) -> list[Window]:
        """Takes samples of shape (samples,), and returns the windows that they finish."""
        if isinstance(samples, bytes | bytearray):
            raise UsageError(
                "the samples are bytes; pass G.711 to push_g711, and PCM through numpy.frombuffer"
            )
        array = check_samples(samples)
        if array.ndim != 1:
            raise AudioError(
                f"a stream takes one channel, but the samples have shape {array.shape}"
            )
        return self._finished(self._native.push(array))

    def push_g711(self, payload: bytes, law: Literal["alaw", "ulaw"]) -> list[Window]:
        """As `push`, for G.711 bytes as RTP carries them."""
        if law not in ("alaw", "ulaw"):
            raise UsageError(f"the law is {law!r}; the choices are: alaw, ulaw")
        push = self._native.push_alaw if law == "alaw" else self._native.push_mulaw
        return self._finished(push(np.frombuffer(payload, np.uint8)))

    def _finished(self, scores: list[tuple[_core.Score, list[_core.Event]]]) -> list[Window]:
        windows = [_window(*pair) for pair in scores]
        if self._keep_windows:
            self._windows += windows
        return windows

    def _flags(self, whole: _core.Score) -> tuple[str, ...]:
        flags = self.model._native.flags(whole.end_s, whole.level)
        if whole.is_too_quiet or whole.is_too_loud:
            fault = "quiet" if whole.is_too_quiet else "loud"
            flags.insert(0, f"the speech is far too {fault}, at {whole.level.dbov:.0f} dBov")
        return tuple(flags)

    def finish(self) -> Result:
        """Rates what is left, and returns the result for all that was pushed."""
        last, whole = self._native.finish()
        windows = (*self._windows, *(_window(*pair) for pair in last))
        events = (event for window in windows for event in window.events)
        rated = whole.status == "ok"

        def named(names: list[str], values: Iterable[float]) -> dict[str, float]:
            return dict(zip(names, values, strict=False)) if rated else {}

        return Result(
            status=whole.status,
            mos=whole.mos if rated else None,
            interval=whole.interval if rated else None,
            scale=self.scale,
            model=self.model.id,
            duration_s=whole.end_s,
            speech_s=whole.speech_s,
            causes=_causes(whole),
            worst=Stretch(*whole.worst) if rated else None,
            measures=Measures(*whole.measures),
            events=tuple(sorted(events, key=lambda event: event.start_s)),
            windows=windows,
            parameters=named(self.model._parameter_names, whole.parameters.tolist()),
            classes=named(self.model._native.class_names, whole.classes),
            flags=self._flags(whole) if rated else (),
        )

    def __repr__(self) -> str:
        return f"<voxgauge.Stream at {self.rate} Hz, {self.model.id}, {self.scale}>"
