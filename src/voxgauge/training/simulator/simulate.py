"""Builds a simulated corpus, or carries on with one."""

import json
from collections.abc import Callable, Sequence
from functools import partial
from pathlib import Path
from typing import Any

from voxgauge.audio import libraries
from voxgauge.errors import UsageError
from voxgauge.training.simulator.calls.call import write_call
from voxgauge.training.simulator.clip import make_clip
from voxgauge.training.simulator.corpus import MANIFEST, Clip, drop_unfinished_line, read_manifest
from voxgauge.training.simulator.mixes import MIXES, TELEPHONE_LIBRARIES
from voxgauge.training.simulator.sources import MIMI, Sources, files_in, fingerprint, listing
from voxgauge.training.workers import map_in_order

# Raise this with any change that alters the audio of a given seed: it retires stored labels.
SIMULATOR_VERSION = 1
CALLS = "calls"
Entry = dict[str, Any]


def _write_clip(folder: Path, sources: Sources, seed: int, mix: str, number: int) -> Entry:
    chain, entry = make_clip(sources, seed, number, mix)
    Clip(folder, entry).write(chain)
    return entry


def _origin(sources: Sources, seed: int, mix: str, music: Sequence[Path]) -> Entry:
    """All that decides a corpus's audio. Defaults are left out."""
    origin: Entry = {"seed": seed, "sources": sources.fingerprint(), "simulator": SIMULATOR_VERSION}
    if sources.hush_db:
        origin["hush_db"] = float(sources.hush_db)
    if mix != "field":
        origin["mix"] = mix
    if mix == "broad" and sources.neural_codec != MIMI:
        origin["neural_codec"] = Path(sources.neural_codec).resolve().name
    if music:
        origin["music"] = fingerprint(listing(music))
    return origin


def simulate(
    folder: Path,
    sources: Sources,
    *,
    clips: int,
    seed: int = 0,
    mix: str = "field",
    music: Sequence[Path] = (),
    jobs: int = 1,
) -> None:
    """Brings the corpus in `folder` up to `clips` clips. The result does not depend on `jobs`.

    With the mix `calls`, each clip is a whole call of two parties, and `music` is the folders of
    what is played on hold.
    """
    if mix not in (*MIXES, CALLS):
        raise UsageError(f"there is no mix {mix!r}; choose from {', '.join(MIXES)} and {CALLS}")
    if music and mix != CALLS:
        raise UsageError(f"--music is for --mix {CALLS}; other mixes take music as --noise")
    sources.check_outside(folder, music)
    tracks = [path for place in music for path in files_in(place)]
    write: Callable[[int], Entry]
    if mix == CALLS:
        libraries.require(TELEPHONE_LIBRARIES)
        write = partial(write_call, folder, sources, seed, music=tracks)
    else:
        MIXES[mix].require(sources)
        write = partial(_write_clip, folder, sources, seed, mix)
    origin = _origin(sources, seed, mix, tracks)
    folder.mkdir(parents=True, exist_ok=True)
    manifest = folder / MANIFEST
    if not manifest.exists() and any(folder.iterdir()):
        raise UsageError(f"{folder} is neither empty nor a corpus; choose another folder")
    done = read_manifest(folder) if manifest.exists() else []
    if done and done[0].get("origin") != origin:
        raise UsageError(
            f"{folder} holds a corpus made with another seed, --hush or --mix, other sources, or "
            "another version of the simulator; choose another folder"
        )
    drop_unfinished_line(manifest)
    with manifest.open("a", encoding="utf-8", buffering=1) as log:
        for entry in map_in_order(write, range(len(done), clips), jobs, "simulating"):
            log.write(json.dumps({**entry, "origin": origin}) + "\n")
