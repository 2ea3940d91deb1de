"""`voxgauge extract`"""

import itertools
import sys
from collections.abc import Iterator
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from voxgauge.audio import End
from voxgauge.audio.lookahead import pieces_of
from voxgauge.capture.extraction import file_name, write_wav
from voxgauge.capture.options import CaptureOptions
from voxgauge.capture.pipe import arrivals
from voxgauge.cli import options
from voxgauge.cli.capture_options import playout_options
from voxgauge.errors import AudioError, UsageError
from voxgauge.tables.rows import printable
from voxgauge.tables.writing import replacing

if TYPE_CHECKING:
    from voxgauge.capture.calls import CapturedCall


def _calls(capture: str, chosen: CaptureOptions) -> Iterator["CapturedCall"]:
    from voxgauge.capture.calls import find_calls

    try:
        if capture == "-":
            with arrivals(sys.stdin.buffer) as data:
                yield from find_calls(data, chosen)
        else:
            with open(capture, "rb") as file:
                yield from find_calls(pieces_of(file), chosen)
    except AudioError as error:
        raise AudioError(f"{capture}: {error}") from None


def _write(call: "CapturedCall", path: Path, overwrite: bool, capture: str) -> bool:
    """Returns whether the call had any sound."""
    pieces = call.pieces(at_one_rate=True)
    recording, first = next(pieces)
    remarks = [party.unheard for party in recording.parties if party.unheard]
    if has_sound := len(remarks) < len(recording.parties):
        path.parent.mkdir(parents=True, exist_ok=True)
        options.check_output(path, overwrite, reads=[capture])
        every_piece = itertools.chain([first], (piece for _, piece in pieces))
        with replacing(path) as file:
            write_wav(file, recording, (p for p in every_piece if not isinstance(p, End)))
        click.echo(printable(str(path)))
        remarks += [*recording.notes, *(missing.text for missing in recording.missing)]
    for remark in dict.fromkeys(remarks):
        click.echo(printable(f"call {call.id}: {remark}"), err=True)
    return has_sound


@click.command()
@click.argument("capture", type=click.Path(exists=True, dir_okay=False, allow_dash=True))
@click.option(
    "-o",
    "--output",
    type=click.Path(file_okay=False, path_type=Path),
    default=".",
    help="The folder to write to.",
)
@click.option("--call", "ids", metavar="ID", multiple=True, help="Only the call with this id.")
@playout_options
@options.overwrite
def extract(
    capture: str, output: Path, ids: tuple[str, ...], overwrite: bool, **settings: Any
) -> None:
    """Write each call in a packet capture as a WAV file, as it was heard.

    The caller's voice is on the left channel. CAPTURE is pcap or pcapng, or - for standard input.
    """
    name = "capture" if capture == "-" else Path(capture).name
    unfound, are_all_written = set(ids), True
    for number, call in enumerate(_calls(capture, CaptureOptions.of(**settings)), 1):
        if not ids or call.id in ids:
            unfound.discard(call.id)
            path = output / file_name(name, number, call.id)
            are_all_written &= _write(call, path, overwrite, capture)
    if unfound:
        raise UsageError(f"{capture} holds no call with the id {', '.join(sorted(unfound))}")
    if not are_all_written:
        sys.exit(1)
