"""Whole commands, start-up included, in CPU time."""

import numpy as np
import soundfile
from meter import cost, python


def test_one_file_against_importing_numpy_and_soundfile(make_clip, tmp_path, note, monkeypatch):
    monkeypatch.delenv("PYTHONDONTWRITEBYTECODE", raising=False)  # An installed package has it.
    soundfile.write(tmp_path / "call.wav", make_clip(8), 16000)
    runs = [
        (
            python("-c", "import numpy, soundfile").wall_s,
            cost("score", tmp_path / "call.wav").wall_s,
        )
        for _ in range(15)
    ]
    imports_s, score_s = np.median(runs, axis=0)
    note(f"{score_s:.3f} s against {imports_s:.3f} s by the clock: {score_s / imports_s:.2f} times")
    assert score_s <= 2 * imports_s


def test_the_other_commands(make_clip, tmp_path, note):
    calls, clean, rng = tmp_path / "calls", make_clip(8), np.random.default_rng(0)
    calls.mkdir()
    ratings = ["file,mos,condition"]
    for number, snr_db in enumerate(np.linspace(5, 40, 200)):
        noise = rng.normal(0, clean.std() * 10 ** (-snr_db / 20), len(clean))
        soundfile.write(calls / f"{number}.wav", clean + noise, 16000)
        ratings.append(f"calls/{number}.wav,{1 + snr_db / 12:.2f},c{number // 4}")
    table, corpus, one = tmp_path / "ratings.csv", tmp_path / "corpus", "--jobs=1"
    table.write_text("\n".join(ratings))
    commands = {
        "features": ["features", calls, "-o", tmp_path / "features.npz", one],
        "evaluate": ["evaluate", table],
        "train on ratings": ["train", table, "--method=augmented", "-o", tmp_path / "a.vgm", one],
        "simulate": ["simulate", "--speech", calls, "--clips=200", "-o", corpus, one],
        "label, and an epoch": ["train", corpus, "--epochs=1", "-o", tmp_path / "b.vgm", one],
    }
    for name, arguments in commands.items():
        spent = cost(*arguments)
        note(f"{name}, 200 clips of 8 s: {spent}")
        assert spent.cpu_s < 200 * 8 / 20
