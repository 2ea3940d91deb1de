"""Scores one channel as its audio arrives."""

from collections.abc import Iterable

from numpy.typing import ArrayLike

from voxgauge import _core
from voxgauge.errors import AudioError
from voxgauge.model import ModelSource, resolve_model, resolve_scale
from voxgauge.result import Measures, Result, Scale, Window
from voxgauge.samples import check_rate, check_samples


def _window(score: _core.Score) -> Window:
    mos = score.mos if score.status == "ok" else None
    return Window(score.start_s, score.end_s, score.status, mos, score.speech_s)


class Stream:
    """One channel of live audio. Any chunking gives exactly the result of `score`, whose
    arguments these are."""

    def __init__(
        self,
        rate: int,
        *,
        method: str | None = None,
        scale: Scale | None = None,
        model: ModelSource = None,
        keep_windows: bool = True,
    ) -> None:
        """Without `keep_windows`, memory never grows, and the result has only the windows that
        `push` did not return."""
        self._keep_windows = keep_windows
        self.rate = check_rate(rate)
        self.model = resolve_model(method, model)
        self.scale: Scale = resolve_scale(scale, self.model)
        self._native = _core.Stream(self.model._native, self.rate, self.scale)
        self._windows: list[Window] = []

    def push(self, samples: ArrayLike) -> list[Window]:
        """Takes samples of shape (samples,), and returns the windows that they finish."""
        array = check_samples(samples)
        if array.ndim != 1:
            raise AudioError(
                f"a stream takes one channel, but the samples have shape {array.shape}"
            )
        finished = [_window(score) for score in self._native.push(array)]
        if self._keep_windows:
            self._windows += finished
        return finished

    def finish(self) -> Result:
        """Rates what is left, and returns the result for all that was pushed."""
        last, whole = self._native.finish()
        rated, level = whole.status == "ok", whole.level
        model = self.model._native

        def named(names: list[str], values: Iterable[float]) -> dict[str, float]:
            return dict(zip(names, values, strict=False)) if rated else {}

        return Result(
            status=whole.status,
            mos=whole.mos if rated else None,
            interval=(whole.mos_low, whole.mos_high) if rated else None,
            scale=self.scale,
            model=self.model.id,
            duration_s=whole.end_s,
            measures=Measures.of(level),
            windows=(*self._windows, *map(_window, last)),
            parameters=named(self.model._parameter_names, whole.parameters.tolist()),
            classes=named(model.class_names, whole.classes),
            flags=tuple(model.flags(whole.end_s, level)) if rated else (),
        )

    def __repr__(self) -> str:
        return f"<voxgauge.Stream at {self.rate} Hz, {self.model.id}, {self.scale}>"
