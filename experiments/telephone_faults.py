"""Checks `neural` on codec chains, packet loss and languages, with held-out speakers."""

import csv
from collections import defaultdict
from dataclasses import replace
from pathlib import Path

import click
import numpy as np
from unseen import Unseen

import voxgauge
from voxgauge.training.simulator.chain import Step
from voxgauge.training.simulator.terminal import Mnru, Telephone
from voxgauge.training.simulator.transmission import Transmission

LINE, G729 = Telephone(irs=True), Transmission("g729", 8)
CODECS = {
    "G.711": Transmission("alaw", 64),
    "G.729": G729,
    "AMR-NB": Transmission("amr_nb", 12.2),
    "AMR-WB": Transmission("amr_wb", 12.65),
    "Opus": Transmission("opus", 16),
}
WIDEBAND = ("AMR-WB", "Opus")
SUP23_CODECS = CODECS | {"G.726": Transmission("g726", 32), "GSM-FR": Transmission("gsm", 13)}
LOSSES = (0, 0.01, 0.03, 0.05, 0.1, 0.2)
LEVELS_DBOV = (-26, -12, -6, 0)


def _tandem(codecs: list[Transmission]) -> list[Step]:
    """Each at a slightly different level. G.726 would otherwise code its own output unchanged."""
    return [replace(codec, level_dbov=-26 - 0.4 * i) for i, codec in enumerate(codecs)]


def replay_sup23(unseen: Unseen) -> dict[str, tuple[float, float]]:
    """Listeners' mean and ours, for each condition of P.Sup23's experiment 1 that we can make."""
    means = {}
    with (unseen.data / "rated" / "sup23_exp1_conditions.csv").open() as file:
        for row in csv.DictReader(file):
            names = row["chain"].replace("x 4", "G.726 > G.726 > G.726").split(" > ")
            steps = _tandem([SUP23_CODECS[name] for name in names if name in SUP23_CODECS])
            steps += [Mnru(float(row["mnru_q_db"]))] if row["mnru_q_db"] else []
            if len(steps) == len(names):
                ours = unseen.mean([LINE, *steps], scale="narrowband")
                means[f"{row['chain']} {row['mnru_q_db']}"] = float(row["mos"]), ours
    return means


def ladders(unseen: Unseen, name: str) -> dict[str, list[float]]:
    """Mean scores as each fault of one codec gets worse."""
    codec = CODECS[name]
    chains: dict[str, list[list[Step]]] = {
        "random loss": [[replace(codec, loss=loss)] for loss in LOSSES],
        "bursty loss": [[replace(codec, loss=loss, burst=3)] for loss in LOSSES],
        "overload": [[replace(codec, level_dbov=level)] for level in LEVELS_DBOV],
    }
    chains["tandem"] = [_tandem([codec] * stages) for stages in (1, 2, 3)]
    line, scale = ([], "wideband") if name in WIDEBAND else ([LINE], "narrowband")
    return {
        fault: [unseen.mean([*line, *chain], scale=scale) for chain in rungs]
        for fault, rungs in chains.items()
    }


def languages(data: Path) -> dict[str, float]:
    """The mean score of the clean files. Most of their speakers were trained on."""
    scores = defaultdict(list)
    with (data / "clean" / "manifest.csv").open() as file:
        for row in csv.DictReader(file):
            scores[row["language"]].append(voxgauge.score(data / "clean" / row["file"]).mos)
    return {name: float(np.mean([m for m in some if m])) for name, some in sorted(scores.items())}


@click.command(help=__doc__)
@click.argument("data", type=click.Path(exists=True, path_type=Path))
@click.option("--clips", default=24, help="For each condition.")
def main(data: Path, clips: int) -> None:
    unseen = Unseen(data, clips)
    replayed = replay_sup23(unseen)
    for name, (theirs, ours) in replayed.items():
        print(f"{name:<28}listeners {theirs:.2f}, ours {ours:.2f}")
    pairs = np.array(list(replayed.values())).T
    error = np.sqrt(np.mean(np.square(pairs[0] - pairs[1])))
    print(
        f"P.Sup23, {len(replayed)} conditions: r {np.corrcoef(pairs)[0, 1]:.3f}, RMSE {error:.2f}"
    )
    for name in CODECS:
        for fault, means in ladders(unseen, name).items():
            verdict = "falls" if (np.diff(means) < 0).all() else "DOES NOT FALL"
            print(f"{name}, {fault}:", *(f"{mean:.2f}" for mean in means), verdict)
    print("Clean speech:", *(f"{name} {mean:.2f}" for name, mean in languages(data).items()))


if __name__ == "__main__":
    main()
