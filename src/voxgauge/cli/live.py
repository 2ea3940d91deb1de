"""`voxgauge score -`"""

import sys
from collections import Counter
from collections.abc import Callable, Iterable, Sequence
from contextlib import ExitStack, suppress

from voxgauge.audio import open_audio
from voxgauge.errors import UsageError
from voxgauge.result import EventKind, Window
from voxgauge.scoring import Options, finish
from voxgauge.tables.formats import Format
from voxgauge.tables.rows import LiveRow, whole_row, window_rows


def score_pipe(options: Options, form: Format, write: Callable[[bytes], object]) -> None:
    """Writes each window and event as it ends, and each channel's result when the audio does."""
    if sys.stdin.isatty():
        raise UsageError("- reads audio from a pipe, but standard input is a terminal")
    with ExitStack() as stack:
        audio = stack.enter_context(open_audio(sys.stdin.buffer, options.raw))
        streams = [
            options.stream(audio.samplerate, keep_windows=False) for _ in range(audio.channels)
        ]
        shared = {
            "file": "-",
            "scale": options.scale,
            "model": options.model.id,
            "channels": audio.channels,
        }
        events: list[Counter[EventKind]] = [Counter() for _ in streams]

        def send(data: bytes) -> None:
            try:
                write(data)
            except OSError:
                stack.close()  # Or it would be taken for a fault of the audio.
                raise

        def show(windows: Iterable[Sequence[Window]]) -> None:
            ended = [(window, channel) for channel, own in enumerate(windows) for window in own]
            rows = []
            for window, channel in sorted(ended, key=lambda pair: pair[0].start_s):
                events[channel].update(event.kind for event in window.events)
                rows += window_rows(window, channel=channel, **shared)
            if rows:
                send(form.lines(rows))

        send(form.header(LiveRow))
        with suppress(KeyboardInterrupt):  # It is how a source with no end is ended.
            for block in audio.blocks:
                show(map(lambda stream, samples: stream.push(samples), streams, block.T))
        results = finish(streams, audio.notes).channels
        show(result.windows for result in results)
        send(form.lines(whole_row(r, events[r.channel], **shared) for r in results))
