"""Labels the rated clips whose recipe and clean reference are known, and compares with listeners.

These clips set the labels' constants, so the figures are optimistic. Distill-MOS's and DNSMOS's
opinions are those in each set's peer_scores.csv.
"""

import csv
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import click
import numpy as np
import torch
from scipy import signal as sp

from voxgauge import _core
from voxgauge.audio import read_mono
from voxgauge.training.labels.evidence import Evidence
from voxgauge.training.labels.labellers import LABELLERS
from voxgauge.training.labels.mixing import RATINGS, mix_labels
from voxgauge.training.labels.opinions import HEARD_SAMPLES
from voxgauge.training.simulator.chain import FRAMES_PER_S, MARKS, WIDE_HZ, Signal
from voxgauge.training.simulator.utterance import speech_frames

Row = dict[str, str]

FRAME = WIDE_HZ // FRAMES_PER_S
GAIN = np.float32(0.05)  # -26 dBov
COMPARED = {
    "tcd_voip": {"mos": "wideband"},
    "p835_wideband": {"mos": "wideband", "sig": "sig", "bak": "bak"},
}
CHOP_MODES = {"1": "zeroed", "2": "deleted", "3": "repeated"}
CHOP_MARKS = {"zeroed": "muted", "repeated": "repeated"}


def _rows(path: Path) -> list[Row]:
    with path.open(newline="") as file:
        return list(csv.DictReader(file))


def _steps(row: Row) -> Iterator[dict[str, Any]]:
    """The simulator's steps that the condition amounts to. Noise is left to be measured."""
    noise = {"step": "noise", "kind": "recorded", "snr_db": -100}
    if "params" not in row:
        if "mnru" in row["condition"]:
            _, snr, mnru = row["condition"].split("_")
            yield noise | {"snr_db": float(snr.removeprefix("snr"))}
            yield {"step": "mnru", "q_db": float(mnru.removeprefix("mnru"))}
        return
    match dict(setting.split("=") for setting in row["params"].split(";")):
        case {"MNRU Q": q_db}:
            yield {"step": "mnru", "q_db": float(q_db)}
        case {"Chop Mode": mode, "Chop Rate": per_s} if float(per_s):
            yield {"step": "chop", "mode": CHOP_MODES[mode]}
        case {"Clip Gain": gain}:
            yield {"step": "overload", "headroom_db": -20 * np.log10(GAIN * float(gain))}
        case {"Echo Alpha": gain, "Echo Delay": delay_ms, "Feedback Factor": feedback}:
            settings = {"gain": gain, "delay_ms": delay_ms, "feedback": feedback}
            yield {"step": "echo"} | {name: float(value) for name, value in settings.items()}
        case {"Competing Speaker SNR": snr_db} if snr_db.isdigit():
            yield noise | {"kind": "talker"}
        case {"Noise Type": kind} if kind.isalpha():
            yield noise | {"kind": kind}


def _evidence(signal: Signal, reference: Signal, steps: list[dict[str, Any]]) -> Evidence:
    lag = np.abs(sp.correlate(signal, reference)).argmax() - len(reference) + 1
    size = min(len(signal), len(reference)) // FRAME * FRAME
    signal, reference = np.roll(signal, -lag)[:size], reference[:size]
    marks = {name: np.zeros(size // FRAME, np.bool_) for name in (*MARKS, "suppressed")}
    marks["speech"] = speech_frames(_core.normalise(reference, WIDE_HZ), WIDE_HZ)
    if steps and steps[0]["step"] == "chop":
        error, clean = (
            np.square(x).reshape(-1, FRAME).sum(1) for x in (signal - reference, reference)
        )
        marks[CHOP_MARKS[steps[0]["mode"]]] = error > 0.4 * clean
    else:
        signal = signal * (reference @ reference) / (signal @ reference)
    measured = {"band_hz": (0, WIDE_HZ / 2), "colouration_db": 0, "high_error_db": None}
    return Evidence.gather(
        signal,
        reference,
        marks | {"origin": np.arange(size // FRAME)},
        {"rate_hz": WIDE_HZ, "steps": steps, "measured": measured},
    )


def _audiobox(folder: Path, file: str, kept: Path) -> float:
    known = {(row["set"], row["file"]): row["audiobox"] for row in _rows(kept)}
    if (folder.name, file) in known:
        return float(known[folder.name, file])
    signal = _core.normalise(read_mono(folder / file)[0], WIDE_HZ)[:HEARD_SAMPLES] * GAIN
    labeller = next(labeller for labeller in LABELLERS if labeller.name == "audiobox")
    score = float(labeller(torch.tensor(signal)[None]))
    with kept.open("a") as log:
        log.write(f"{folder.name},{file},{score:.3f}\n")
    return score


def labelled(folder: Path, kept: Path) -> Iterator[tuple[Row, dict[str, float]]]:
    """Each row of a set's ratings, with our labels. Clips with deleted frames cannot be aligned."""
    peers = {row["file"]: row for row in _rows(folder / "peer_scores.csv")}
    for row in _rows(folder / "ratings.csv"):
        steps, file = list(_steps(row)), row["file"]
        if any(step.get("mode") == "deleted" for step in steps):
            continue
        reference = row.get("ref") or f"audio/c0_{row['speaker']}.flac"
        evidence = _evidence(read_mono(folder / file)[0], read_mono(folder / reference)[0], steps)
        opinions = {
            "distill_mos": float(peers[file]["distill_mos"]),
            "dnsmos": float(peers[file]["dnsmos_p808"]),
            "audiobox": _audiobox(folder, file, kept),
        }
        if damage := evidence.damage(slice(None)):
            ratings = mix_labels(opinions, damage, evidence.band_shares).ratings
            yield row, dict(zip(RATINGS, ratings, strict=True))


@click.command(help=__doc__)
@click.argument("data", type=click.Path(exists=True, path_type=Path))
@click.option("--kept", type=Path, default="audiobox.csv", help="Where Audiobox's scores are kept.")
def main(data: Path, kept: Path) -> None:
    if not kept.exists():
        kept.write_text("set,file,audiobox\n")
    for name, columns in COMPARED.items():
        clips = list(labelled(data / "rated" / name, kept))
        for column, rating in columns.items():
            theirs, ours = np.array([(float(row[column]), got[rating]) for row, got in clips]).T
            r, offset = np.corrcoef(theirs, ours)[0, 1], np.mean(ours - theirs)
            print(
                f"{name}, {column}: {len(clips)} clips, r {r:.3f}, labels {offset:+.2f} on average"
            )


if __name__ == "__main__":
    main()
