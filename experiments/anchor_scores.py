"""Prints every method's mean score for familiar conditions, on speakers held out of training."""

from pathlib import Path

import click
from unseen import Unseen

from voxgauge.model import SHIPPED
from voxgauge.result import Scale
from voxgauge.training.simulator.acoustics import Noise
from voxgauge.training.simulator.chain import Step
from voxgauge.training.simulator.terminal import Telephone
from voxgauge.training.simulator.transmission import Transmission

CLIPS = 24
LINE, G729 = Telephone(irs=True), Transmission("g729", 8)
CONDITIONS: dict[str, list[Step]] = {
    "Clean wideband": [],
    "AMR-WB 12.65": [Transmission("amr_wb", 12.65)],
    "G.711": [LINE, Transmission("alaw", 64)],
    "G.711, 5 % loss": [LINE, Transmission("alaw", 64, loss=0.05)],
    "G.729": [LINE, G729],
    "G.729, 5 % loss": [LINE, Transmission("g729", 8, loss=0.05)],
    "G.729 three times": [LINE, G729, G729, G729],
    "Wideband, room noise at 10 dB": [Noise("hoth", 10)],
}
COLUMNS: list[tuple[str, Scale]] = [("neural", "wideband"), *((m, "narrowband") for m in SHIPPED)]


@click.command(help=__doc__)
@click.argument("data", type=click.Path(exists=True, path_type=Path))
def main(data: Path) -> None:
    unseen = Unseen(data, CLIPS)
    print("| Condition |", " | ".join(f"`{method}` {scale}" for method, scale in COLUMNS), "|")
    print("|---" * (1 + len(COLUMNS)) + "|")
    for name, steps in CONDITIONS.items():
        means = (unseen.mean(steps, method=method, scale=scale) for method, scale in COLUMNS)
        print(f"| {name} |", " | ".join(f"{mean:.1f}" for mean in means), "|")


if __name__ == "__main__":
    main()
