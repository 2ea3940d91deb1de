"""Wrote the files beside it. It runs with voxgauge 0.1.0 installed, from the checkout's root."""

import json
import os
import tempfile
from pathlib import Path

import numpy as np
import soundfile
import torch
from click.testing import CliRunner

import voxgauge
from voxgauge.cli import main
from voxgauge.training.neural.network import Network
from voxgauge.training.neural.tuning import NeuralTrainer

assert not hasattr(voxgauge, "Call"), "only 0.1.0 can write these"
HERE = Path(__file__).resolve().parent
speech, _ = soundfile.read("examples/synthetic_clean.flac", dtype="float32")
call = Path("examples/synthetic_call.wav").read_bytes()


def noisy(signal, snr_db):
    noise = np.random.default_rng(0).standard_normal(len(signal), np.float32)
    return signal + noise * signal.std() * np.float32(10 ** (-snr_db / 20))


def run(*arguments):
    done = CliRunner().invoke(main, list(map(str, arguments)), catch_exceptions=False)
    assert done.exit_code in (0, 1), done.output


os.chdir(tempfile.mkdtemp())
lines = ["file,mos"]
for snr_db in range(4, 40, 3):
    for name, part in ("a", speech[:56000]), ("b", speech[64000:]):
        soundfile.write(f"{name}{snr_db}.wav", noisy(part, snr_db), 16000)
        lines.append(f"{name}{snr_db}.wav,{1 + snr_db / 12 + 0.1 * np.sin(len(lines)):.3f}")
Path("ratings.csv").write_text("\n".join(lines) + "\n")

# A narrow network stands in for the shipped one, to keep the file small.
torch.manual_seed(0)
NeuralTrainer._shipped = Network.from_entries(dict(Network(width=16).entries()))
run("train", "ratings.csv", "--epochs=100", "-o", HERE / "tuned-neural.vgm")
run("train", "ratings.csv", "--method=augmented", "-o", HERE / "trained-augmented.vgm")
run("calibrate", "ratings.csv", "--method=p563", "-o", HERE / "calibrated-p563.vgm")

scores = {}
for path in sorted(HERE.glob("*.vgm")):
    results = [voxgauge.score(x, 16000, model=path) for x in (speech, noisy(speech, 15))]
    scores[path.name] = [[r.model, r.scale, r.mos, *r.interval] for r in results]
(HERE / "scores.json").write_text(json.dumps(scores, indent=1) + "\n")

Path("call.wav").write_bytes(call)
Path("empty.wav").touch()
soundfile.write("one_way.wav", np.c_[speech / 30, 0 * speech], 16000)
for suffix in "csv", "jsonl":
    run("score", "a10.wav", "call.wav", "empty.wav", "one_way.wav", "-o", HERE / f"table.{suffix}")
