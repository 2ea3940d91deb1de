"""The formats that rows are written in."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass

from voxgauge.tables.rows import LiveRow, Row, columns, csv_line, printable

JSON_START = b'{"file": '

# For people. The file comes last, so that columns line up before all names are known.
_table_cells = "{:>4}  {:<12}  {:<13}  {:<10}  {:<10}  {:>7}  {}\n".format


def _table_header(names: list[str]) -> str:
    last = "span" if "span" in names else "file"
    return _table_cells("MOS", "90% interval", "main cause", "scale", "status", "channel", last)


def _subject(row: Row) -> str:
    """What a row is of: its file, its call, and in detail its part of that."""
    words = [] if row.file == "-" else [row.file]
    if row.call and not row.file.startswith(row.call):  # Paired legs have it in their names.
        words.append(f"call {row.call}")
    if isinstance(row, LiveRow) and row.status is None:
        until = "s and going on" if row.span == "start" else f"to {row.end_s:.2f} s"
        words.append(f"{row.event or row.findings} {row.start_s:.2f} {until}")
    elif isinstance(row, LiveRow) and row.status != "error":
        words.append(f"{row.span} {row.start_s:.1f} to {row.end_s:.1f} s")
    return ", ".join(words)


def _table_line(row: Row) -> str:
    what = _subject(row)
    if row.status is None:
        channel = "-" if row.channel is None else row.channel
        return _table_cells("", "", "", "", "", channel, printable(what))
    return _table_cells(
        "-" if row.mos is None else f"{row.mos:.2f}",
        "-" if row.mos_low is None else f"{row.mos_low:.1f} to {row.mos_high:.1f}",
        row.cause or "-",
        row.scale or "-",
        row.status,
        "-" if row.channel is None else row.channel,
        printable(f"{what}: {row.message}" if row.message else what),
    )


def _csv_row(row: Row) -> str:
    return csv_line(vars(row).values())


def _no_header(_: list[str]) -> str:
    return ""


def _json_line(row: Row) -> str:
    import json  # Other formats start sooner without it.

    return json.dumps(vars(row)) + "\n"


@dataclass(frozen=True)
class Format:
    name: str
    _header: Callable[[list[str]], str]
    _line: Callable[[Row], str]

    def header(self, kind: type[Row] = Row) -> bytes:
        return self._header(columns(kind)).encode()

    def lines(self, rows: Iterable[Row]) -> bytes:
        return "".join(map(self._line, rows)).encode(errors="backslashreplace")


FORMATS = {
    form.name: form
    for form in (
        Format("table", _table_header, _table_line),
        Format("csv", csv_line, _csv_row),
        Format("jsonl", _no_header, _json_line),
    )
}
