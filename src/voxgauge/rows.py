"""Results as rows, one for each file and channel, and the formats that they are written in."""

import csv
import json
from collections.abc import Callable, Iterable
from dataclasses import asdict, astuple, dataclass, fields
from typing import Any, TextIO

from voxgauge.result import Result


@dataclass(frozen=True, kw_only=True)
class Row:
    file: str
    channel: int | None = None
    status: str
    mos: float | None = None
    mos_low: float | None = None
    mos_high: float | None = None
    scale: str | None = None
    model: str | None = None
    duration_s: float | None = None
    speech_level_dbov: float | None = None
    activity: float | None = None
    message: str = ""


def _rounded(value: float | None, digits: int) -> float | None:
    return None if value is None else round(value, digits)


def rows_of(file: str, result: Result | str) -> list[Row]:
    """A text in place of a result says why the file could not be read."""
    if isinstance(result, str):
        return [Row(file=file, status="error", message=result)]
    return [
        Row(
            file=file,
            channel=r.channel,
            status=r.status,
            mos=_rounded(r.mos, 3),
            mos_low=_rounded(r.interval and r.interval[0], 3),
            mos_high=_rounded(r.interval and r.interval[1], 3),
            scale=r.scale,
            model=r.model,
            duration_s=round(r.duration_s, 3),
            speech_level_dbov=_rounded(r.measures.speech_level_dbov, 1),
            activity=round(r.measures.activity, 2),
            message=r.message,
        )
        for r in result.channels
    ]


def printable(text: str) -> str:
    """With control characters escaped, so that a file's name cannot drive a terminal."""
    return "".join(c if c.isprintable() else ascii(c)[1:-1] for c in text)


def write_table(rows: Iterable[Row], out: TextIO) -> None:
    """For people. The file comes last, so that columns line up before all names are known."""
    line = "{:>4}  {:<12}  {:<10}  {:<10}  {:>7}  {}\n".format
    out.write(line("MOS", "90% interval", "scale", "status", "channel", "file"))
    for row in rows:
        rated = row.mos is not None
        out.write(
            line(
                f"{row.mos:.2f}" if rated else "-",
                f"{row.mos_low:.1f} to {row.mos_high:.1f}" if rated else "-",
                row.scale or "-",
                row.status,
                "-" if row.channel is None else row.channel,
                printable(f"{row.file}: {row.message}" if row.message else row.file),
            )
        )


def write_csv_cells(header: Iterable[str], rows: Iterable[Iterable[Any]], out: TextIO) -> None:
    """Each row begins with a file's name."""
    # The csv module quotes a carriage return only if it is part of the line terminator.
    writer = csv.writer(out, lineterminator="\r\n")
    writer.writerow(header)
    for file, *rest in rows:
        # A spreadsheet would run such a name as a formula. After "./" it is the same path, as text.
        risky = file.startswith(("=", "+", "-", "@")) or file[:1].isspace()
        writer.writerow(["./" + file if risky else file, *rest])


def write_csv(rows: Iterable[Row], out: TextIO) -> None:
    write_csv_cells([field.name for field in fields(Row)], map(astuple, rows), out)


def write_jsonl(rows: Iterable[Row], out: TextIO) -> None:
    for row in rows:
        out.write(json.dumps(asdict(row)) + "\n")


WRITERS: dict[str, Callable[[Iterable[Row], TextIO], None]] = {
    "table": write_table,
    "csv": write_csv,
    "jsonl": write_jsonl,
}
