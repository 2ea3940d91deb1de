"""Builds a simulated corpus, or carries on with one."""

import json
from functools import partial
from pathlib import Path
from typing import Any

from voxgauge.errors import UsageError
from voxgauge.training.simulator import libraries
from voxgauge.training.simulator.clip import make_clip
from voxgauge.training.simulator.corpus import MANIFEST, Clip, drop_unfinished_line, read_corpus
from voxgauge.training.simulator.sources import Sources
from voxgauge.training.workers import map_in_order

# Raise this with any change that alters the audio of a given seed: it retires stored labels.
SIMULATOR_VERSION = 1


def _write_clip(
    folder: Path, sources: Sources, origin: dict[str, Any], number: int
) -> dict[str, Any]:
    chain, entry = make_clip(sources, origin["seed"], number, origin.get("mix", "field"))
    entry["origin"] = origin
    Clip(folder, entry).write(chain)
    return entry


def simulate(
    folder: Path, sources: Sources, *, clips: int, seed: int = 0, mix: str = "field", jobs: int = 1
) -> None:
    """Brings the corpus in `folder` up to `clips` clips. The result does not depend on `jobs`."""
    libraries.require()
    origin: dict[str, Any] = {
        "seed": seed,
        "sources": sources.fingerprint(),
        "simulator": SIMULATOR_VERSION,
    }
    if sources.hush_db:
        origin["hush_db"] = float(sources.hush_db)
    if mix != "field":
        origin["mix"] = mix
    folder.mkdir(parents=True, exist_ok=True)
    manifest = folder / MANIFEST
    if not manifest.exists() and any(folder.iterdir()):
        raise UsageError(f"{folder} is neither empty nor a corpus; choose another folder")
    done = read_corpus(folder) if manifest.exists() else []
    if done and done[0].entry.get("origin") != origin:
        raise UsageError(
            f"{folder} holds a corpus made with another seed, --hush or --mix, other sources, or "
            "another version of the simulator; choose another folder"
        )
    drop_unfinished_line(manifest)
    write = partial(_write_clip, folder, sources, origin)
    with manifest.open("a", encoding="utf-8", buffering=1) as log:
        for entry in map_in_order(write, range(len(done), clips), jobs, "simulating"):
            log.write(json.dumps(entry) + "\n")
