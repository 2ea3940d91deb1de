"""Gives the worst calls of a table their own pages, in a folder beside the table's page."""

import os
import re
from collections import defaultdict
from collections.abc import Callable
from pathlib import Path
from typing import Any
from urllib.parse import quote

from voxgauge.engine.options import Options
from voxgauge.errors import AudioError, DependencyError, UsageError
from voxgauge.model import SHIPPED
from voxgauge.report.documents import Links, call_pages
from voxgauge.tables.scores import Scores
from voxgauge.tables.writing import check_not_read, save

MAX_NAME_CHARACTERS = 50
PAGE_NAMES = "[0-9][0-9][0-9]-*.html"
Row = dict[str, Any]


def folder_of(page: Path) -> Path:
    return page.with_name(f"{page.stem}_calls")


def _files(row: Row, scores: Scores, table: Path) -> tuple[Path, ...]:
    """Of a call, which has two if its legs are stored apart. They are named as `score` saw them."""
    own = scores.take(scores["recording"] == row["recording"])
    names = dict.fromkeys(own["file"][own["channel"].argsort(kind="stable")])
    return tuple(Path(name) if Path(name).is_file() else table.parent / name for name in names)


def _options(model: str, scale: str, scoring: dict[str, Any]) -> Options:
    """The table's own method and scale, unless others are given."""
    method = model.rpartition("-")[0]
    if method in SHIPPED and not (scoring["method"] or scoring["model"] or scale == "calibrated"):
        scoring = scoring | {"method": method, "scale": scoring["scale"] or scale}
    return Options.of(**scoring)


def write_call_pages(
    rows: list[Row],
    scores: Scores,
    table: Path,
    output: Path,
    scoring: dict[str, Any],
    with_audio: bool,
    warn: Callable[[str], object],
) -> Links:
    """`output` is the table's page. A call that cannot be read gets a warning and no link."""
    jobs: defaultdict[tuple[tuple[Path, ...], str, str], dict[int, Row]] = defaultdict(dict)
    for number, row in enumerate(rows, 1):  # A capture is read once for all its calls.
        jobs[_files(row, scores, table), row["model"], row["scale"]][number] = row
    check_not_read(output, (file for files, _, _ in jobs for file in files))
    links, folder = {}, folder_of(output)
    earlier = set(folder.glob(PAGE_NAMES)) if rows else set()
    for (files, model, scale), own in jobs.items():
        options = _options(model, scale, scoring)
        ids = [row["call"] if row["ssrc"] else "" for row in own.values()]
        try:
            if absent := [file for file in files if not file.is_file()]:
                raise AudioError(f"{absent[0]}: no such file")
            pages = call_pages(files, options, ids, with_audio)
        except (AudioError, DependencyError, UsageError) as error:
            warn(f"no page for {error}")
            continue
        if options.model.id != model:
            warn(f"the page of {files[0]} has the scores of {options.model.id}, not of {model}")
        folder.mkdir(exist_ok=True)
        name = re.sub(r"[^\w.-]", "_", files[0].stem)[:MAX_NAME_CHARACTERS]
        for (number, row), page in zip(own.items(), pages, strict=True):
            save(path := folder / f"{number:03}-{name}.html", page)
            links[row["file"], row["call"]] = quote(os.fsencode(f"{folder.name}/{path.name}"))
            earlier.discard(path)
    for path in earlier:  # Nothing links to it now, and it may hold audio that this run left out.
        path.unlink()
    return links
