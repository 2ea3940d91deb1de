"""`voxgauge report` and `voxgauge compare` as commands, in CPU time."""

import numpy as np
import pytest
import soundfile
from meter import MOST_MB, cost

from voxgauge.tables.formats import FORMATS
from voxgauge.tables.rows import CAUSE_COLUMNS, Row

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


def write_scores(path, seed):
    """100,000 rows with every column filled: two-party calls on 40 trunks, over 30 days."""
    rng, causes = np.random.default_rng(seed), [*CAUSE_COLUMNS, None]
    filled = {
        name: 0 if name.startswith("events") else 0.125 for name in vars(Row(file="", status=""))
    }

    def row(number):
        mos, call = round(1 + 3.7 * rng.beta(4, 2), 3), number // 2
        cells = {
            "file": f"{path.stem}/trunk-{call % 40}/2027-03-{1 + call // 1700:02}/{call:08}.wav",
            "channel": number % 2,
            "status": "ok",
            "mos": mos,
            "mos_low": round(mos - 0.5, 3),
            "mos_high": round(mos + 0.5, 3),
            "duration_s": round(rng.exponential(200), 3),
            "cause": causes[min(int(mos * rng.uniform(0.2, 1.6)), 5)],
            "scale": "wideband",
            "model": "neural-2",
            "events_mute": int(rng.poisson(0.3)),
            "findings": "one_way" * (rng.random() < 0.02),
            "call": None,
            "message": "",
            "fingerprint": "abcdefgh-abcdefghijklmnop",
        }
        return Row(**{name: cells.get(name, usual) for name, usual in filled.items()})

    form = FORMATS[path.suffix[1:]]
    path.write_bytes(form.header() + form.lines(map(row, range(100_000))))
    return path


@pytest.mark.parametrize("form", ["csv", "jsonl"])
def test_100_000_rows(tmp_path, note, form):
    a, b = (write_scores(tmp_path / f"{name}.{form}", seed) for seed, name in enumerate("ab"))
    records, page = tmp_path / "records.csv", tmp_path / "scores.html"
    records.write_text("uniqueid,agent\n" + "".join(f"{n:08},{n % 300}\n" for n in range(50_000)))
    report = "report", a, "-o", page, "--overwrite"
    commands = {
        "report": report,
        "--by folder:2": (*report, "--by=folder:2"),
        "--by date": (*report, "--by=date"),
        "--by agent --with": (*report, "--by=agent", "--with", records),
        "compare": ("compare", a, b),
    }
    costs = {name: cost(*command) for name, command in commands.items()}
    for name, spent in costs.items():
        note(f"{name}: {spent}")
    assert page.stat().st_size < MOST_PAGE_BYTES
    assert max(spent.cpu_s for spent in costs.values()) < 5
