"""`voxgauge simulate`"""

from pathlib import Path

import click

from voxgauge.cli import options

BROAD_HUSH_DB = 25


@click.command()
@click.option(
    "--speech",
    type=options.FOLDER,
    multiple=True,
    required=True,
    help="Clean speech, with a subfolder for each speaker. Repeat for each corpus.",
)
@click.option("--noise", type=options.FOLDER, multiple=True, help="Recorded noise and music.")
@click.option("--rooms", type=options.FOLDER, multiple=True, help="Room impulse responses.")
@click.option(
    "-o",
    "--output",
    type=click.Path(file_okay=False, path_type=Path),
    required=True,
    help="The corpus's folder.",
)
@click.option(
    "--clips",
    type=click.IntRange(1, 999_999),
    help="How many in all.  [default: 1000, or 100 for calls]",
)
@click.option(
    "--mix",
    type=click.Choice(["field", "lab", "broad", "calls"]),
    default="field",
    help="field: faults as they come in calls. lab: the conditions of listening tests. broad: "
    "both, with full-band speech, neural codecs and rarer faults. calls: whole calls.",
)
@click.option(
    "--hush",
    type=click.FloatRange(0, 60),
    metavar="DB",
    help="Lower the clean speech's own background noise by so much.  [default: 0, or 25 for broad, "
    "where it applies to three clips in four]",
)
@click.option("--music", type=options.FOLDER, multiple=True, help="Hold music, for calls.")
@click.option(
    "--neural-codec",
    metavar="MODEL",
    default="kyutai/mimi",
    help="For broad: Mimi's folder, or its name in the Hugging Face cache.",
)
@click.option("--device", default="cpu", help="Where PyTorch runs the neural codec, such as cuda.")
@options.seed
@options.jobs
def simulate(
    speech: tuple[Path, ...],
    noise: tuple[Path, ...],
    rooms: tuple[Path, ...],
    output: Path,
    clips: int | None,
    mix: str,
    hush: float | None,
    music: tuple[Path, ...],
    neural_codec: str,
    device: str,
    seed: int,
    jobs: int,
) -> None:
    """Make a corpus of degraded calls from clean speech.

    Run it again to finish an interrupted corpus, or with more --clips to extend one. Without
    --noise or --rooms, synthetic ones are used.
    """
    with options.extra("simulate"):
        from voxgauge.training.simulator.simulate import simulate
        from voxgauge.training.simulator.sources import Sources

    if hush is None:
        hush = BROAD_HUSH_DB if mix == "broad" else 0
    sources = Sources(speech, noise, rooms, hush, neural_codec=neural_codec, device=device)
    count = clips or (100 if mix == "calls" else 1000)
    simulate(output, sources, clips=count, seed=seed, mix=mix, music=music, jobs=jobs)
    click.echo(f"The corpus is in {click.format_filename(output)}", err=True)
