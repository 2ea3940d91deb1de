"""`voxgauge score -`"""

import sys
from collections.abc import Callable, Iterable, Sequence
from contextlib import suppress

from voxgauge.audio import open_audio, read_blocks
from voxgauge.errors import UsageError
from voxgauge.result import Window
from voxgauge.rows import Format, LiveRow, whole_row, window_row
from voxgauge.scoring import Options, finish


def score_pipe(options: Options, form: Format, write: Callable[[bytes], object]) -> None:
    """Writes each window as it ends, and each channel's whole result when the audio does."""
    if sys.stdin.isatty():
        raise UsageError("- reads audio from a pipe, but standard input is a terminal")
    with open_audio(sys.stdin.buffer, options.raw) as audio:
        streams = [
            options.stream(audio.samplerate, keep_windows=False) for _ in range(audio.channels)
        ]
        shared = {
            "file": "-",
            "scale": options.scale,
            "model": options.model.id,
            "channels": audio.channels,
        }

        def show(windows: Iterable[Sequence[Window]]) -> None:
            rows = [
                window_row(window, channel=channel, **shared)
                for channel, own in enumerate(windows)
                for window in own
            ]
            if rows:
                write(form.lines(sorted(rows, key=lambda row: row.start_s)))

        write(form.header(LiveRow))
        with suppress(KeyboardInterrupt):  # It is how a source with no end is ended.
            for block in read_blocks(audio):
                show(map(lambda stream, samples: stream.push(samples), streams, block.T))
        results = finish(streams, audio.notes).channels
        show(result.windows for result in results)
        write(form.lines(whole_row(result, **shared) for result in results))
