"""`voxgauge simulate`"""

from pathlib import Path

import click

from voxgauge.cli import options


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
@click.option("--clips", type=click.IntRange(1, 999_999), default=1000, help="How many in all.")
@click.option(
    "--hush",
    type=click.FloatRange(0, 60),
    default=0,
    metavar="DB",
    help="Lower the clean speech's own background noise by so much.",
)
@click.option(
    "--mix",
    type=click.Choice(["field", "lab"]),
    default="field",
    help="Calls as they come in the field, or the conditions of listening tests.",
)
@options.seed
@options.jobs
def simulate(
    speech: tuple[Path, ...],
    noise: tuple[Path, ...],
    rooms: tuple[Path, ...],
    output: Path,
    clips: int,
    hush: float,
    mix: str,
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

    simulate(
        output, Sources(speech, noise, rooms, hush), clips=clips, seed=seed, mix=mix, jobs=jobs
    )
    click.echo(f"The corpus is in {click.format_filename(output)}", err=True)
