"""`voxgauge report` as a command, in CPU time, beside `voxgauge score` on the same audio."""

import numpy as np
import pytest
import soundfile
from meter import MOST_MB, cost

from voxgauge.tables.formats import FORMATS
from voxgauge.tables.rows import CAUSE_COLUMNS, Row, columns

MOST_PAGE_BYTES = 1_500_000


def described(spent, page):
    page_kb = page.stat().st_size // 1000
    return f"{spent.cpu_s:.2f} s of CPU, {spent.peak_mb:.0f} MB, a page of {page_kb} kB"


def test_calls(make_clip, tmp_path, note):
    """Two parties in A-law. The longest is there to show that memory does not grow."""
    clip, peaks = make_clip(8, 8000), []
    for seconds in 8, 3600, 4 * 3600:
        path, page = tmp_path / "call.wav", tmp_path / f"{seconds}.html"
        with soundfile.SoundFile(path, "w", 8000, 2, "ALAW") as file:
            for number in range(seconds // 8):
                muted = clip * (np.arange(len(clip)) // 2000 != number % 100)
                file.write(np.c_[muted, np.roll(clip, 1000 * number)])
        spent = cost("report", path, "-o", page)
        note(f"{seconds} s: {described(spent, page)}")
        peaks.append(spent.peak_mb)
        assert page.stat().st_size < MOST_PAGE_BYTES
        if seconds <= 3600:
            scoring_s = cost("score", path, "-o", tmp_path / f"{seconds}.csv").cpu_s
            note(f"{seconds} s: scoring alone takes {scoring_s:.2f} s of CPU")
            assert spent.cpu_s < 1.3 * scoring_s + 0.5
    assert peaks[2] < min(MOST_MB, peaks[1] + 5)


@pytest.mark.parametrize("form", ["csv", "jsonl"])
def test_100_000_rows(tmp_path, note, form):
    rng, causes = np.random.default_rng(0), [*CAUSE_COLUMNS, None]
    filled = {name: 0 if name.startswith("events") else 12.345 for name in columns()}

    def row(number):
        mos = round(1 + 3.7 * rng.beta(4, 2), 3)
        cells = {
            "file": f"calls/{number // 2000:03}/call-{number // 2:08}.wav",
            "channel": number % 2,
            "status": "ok",
            "mos": mos,
            "cause": causes[min(int(mos * rng.uniform(0.2, 1.6)), 5)],
            "scale": "wideband",
            "model": "neural-2",
            "events_mute": int(rng.poisson(0.3)),
            "message": "",
            "fingerprint": "abcdefgh-abcdefghijklmnop",
        }
        return Row(**filled | cells)

    path, page = tmp_path / f"scores.{form}", tmp_path / "scores.html"
    path.write_bytes(FORMATS[form].header() + FORMATS[form].lines(map(row, range(100_000))))
    spent = cost("report", path, "-o", page)
    note(described(spent, page))
    assert page.stat().st_size < MOST_PAGE_BYTES
    assert spent.cpu_s < 5
    assert spent.peak_mb < MOST_MB + path.stat().st_size / 1e6
