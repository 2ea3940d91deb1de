"""`voxgauge score -`"""

import io
import sys
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import contextmanager
from typing import Any

from voxgauge.audio import Gap, Pieces, Recording, Samples, open_source
from voxgauge.audio.lookahead import Lookahead
from voxgauge.audio.sources import holds_capture
from voxgauge.capture import read_capture
from voxgauge.engine.feeding import Feeder, Watcher
from voxgauge.engine.options import Options
from voxgauge.errors import UsageError
from voxgauge.result import Event, Finding, Result, Window
from voxgauge.tables.formats import Format
from voxgauge.tables.rows import LiveRow, start_row, whole_rows, window_rows


class _Printer(Watcher):
    def __init__(self, options: Options, form: Format, write: Callable[[bytes], object]) -> None:
        self._form, self._write = form, write
        self._header = form.header(LiveRow)  # It waits until the audio proves readable.
        self._shared: dict[str, Any] = {
            "file": "-",
            "scale": options.scale,
            "model": options.model.id,
        }

    def _send(self, rows: Iterable[LiveRow]) -> None:
        header, self._header = self._header, b""
        if data := header + self._form.lines(rows):
            self._write(data)

    def on_piece(self, recording: Recording, piece: Samples | Gap) -> None:
        self._shared |= {"channels": len(recording.parties), "call": recording.id}
        self._send(())

    def on_windows(self, windows: Sequence[Window]) -> None:
        in_order = sorted(windows, key=lambda window: window.start_s)
        self._send(row for window in in_order for row in window_rows(window, **self._shared))

    def on_start(self, channel: int, begun: Event | Finding) -> None:
        self._send([start_row(begun, channel=channel, **self._shared)])

    def on_result(self, result: Result) -> None:
        self._send(whole_rows(result, **self._shared))


@contextmanager
def _open(options: Options) -> Iterator[Pieces]:
    """A capture holds each call until it ends, so a quiet pipe or Ctrl-C must end its calls."""
    pipe = sys.stdin.buffer
    if isinstance(pipe, io.BufferedReader) and holds_capture(Lookahead([pipe.peek()])):
        from voxgauge.capture.pipe import arrivals

        with arrivals(pipe) as data:
            yield read_capture(data, options.capture)
    else:
        with open_source(pipe, options.raw, options.capture) as pieces:
            yield pieces


def score_pipe(
    options: Options,
    form: Format,
    write: Callable[[bytes], object],
    judge: Callable[[Result], object] = lambda _: None,
) -> None:
    """Writes each finding and long event as it begins, each window and event as it ends, and each
    channel's result when the audio does. `judge` is then given that result."""
    if sys.stdin.isatty():
        raise UsageError("- reads audio from a pipe, but standard input is a terminal")
    printer = _Printer(options, form, write)
    feeder = Feeder(options, keep_windows=False, watcher=printer)
    with _open(options) as pieces:
        try:
            for result in feeder.feed(pieces):
                printer.on_result(result)
                judge(result)
        except KeyboardInterrupt:  # It is how a source with no end is ended.
            for result in feeder.stop():
                printer.on_result(result)
                judge(result)
            raise
