"""Compares each capture's score with that of the audio played, and its figures with tshark's.

Each folder holds NAME.pcap, and as NAME.flac or NAME.wav what the callee played of the caller's
voice. experiments/softphone_calls.py makes such a folder.
"""

import re
import subprocess
from pathlib import Path
from typing import NamedTuple

import click
import numpy as np

import voxgauge
from voxgauge.capture.network import Network

# A row of tshark's table, from the destination's port on. Three of its numbers are delays.
_ROW = re.compile(r"(\d+) 0x([0-9A-F]{8}) .*?(\d+) +(-?\d+) \(.*?%\)(?: +\S+){4} +(\S+)")


class Counts(NamedTuple):
    packets: int
    lost: int
    jitter_ms: float


def tshark_counts(capture: Path, network: Network) -> Counts:
    command = ["tshark", "-n", "-q", "-o", "rtp.heuristic_rtp:TRUE", "-z", "rtp,streams", "-r"]
    table = subprocess.run([*command, capture], capture_output=True, text=True, check=True).stdout
    return next(
        Counts(int(packets), int(lost), float(jitter_ms))
        for port, ssrc, packets, lost, jitter_ms in _ROW.findall(table)
        if int(ssrc, 16) == network.ssrc and network.destination.endswith(f":{port}")
    )


def _number(value: float | None) -> str:
    return "none" if value is None else f"{value:.2f}"


@click.command(help=__doc__)
@click.argument("folders", nargs=-1, type=click.Path(exists=True, path_type=Path))
@click.option("--jitter-buffer")
def main(folders: tuple[Path, ...], jitter_buffer: str | None) -> None:
    print("| Call | Capture | Played | Packets | Lost | Jitter, ms |\n" + "|---" * 6 + "|")
    scores: dict[str, list[tuple[float, float]]] = {str(folder): [] for folder in folders}
    for capture in (path for folder in folders for path in sorted(folder.glob("*.pcap"))):
        heard = voxgauge.score(capture, jitter_buffer=jitter_buffer).channels[0]
        audio = next(filter(Path.exists, map(capture.with_suffix, (".flac", ".wav"))))
        played, ours = voxgauge.score(audio).mos, heard.network
        assert ours is not None
        theirs = tshark_counts(capture, ours)
        print(
            f"| {capture.stem} | {_number(heard.mos)} | {_number(played)} "
            f"| {ours.packets} ({theirs.packets}) | {ours.packets_lost} ({theirs.lost}) "
            f"| {ours.jitter_ms:.2f} ({theirs.jitter_ms:.2f}) |"
        )
        if heard.mos and played:
            scores[str(capture.parent)].append((heard.mos, played))
    print("\ntshark's figures are in brackets.")
    for name, pairs in [*scores.items(), ("all", [p for own in scores.values() for p in own])]:
        differences = np.subtract(*np.transpose(pairs))
        print(
            f"{name}: {len(pairs)} calls, r = {np.corrcoef(np.transpose(pairs))[0, 1]:.3f}, "
            f"mean difference {differences.mean():+.2f}, unsigned {np.abs(differences).mean():.2f}"
        )


if __name__ == "__main__":
    main()
