"""The formats that rows are written in."""

import json
from collections.abc import Callable, Iterable
from dataclasses import dataclass

from voxgauge.tables.rows import LiveRow, Row, columns, csv_line, printable

JSON_START = b'{"file": '

# For people. The file comes last, so that columns line up before all names are known.
_table_cells = "{:>4}  {:<12}  {:<13}  {:<10}  {:<10}  {:>7}  {}\n".format


def _table_header(names: list[str]) -> str:
    last = "span" if "span" in names else "file"
    return _table_cells("MOS", "90% interval", "main cause", "scale", "status", "channel", last)


def _table_line(row: Row) -> str:
    what = row.file
    if isinstance(row, LiveRow):
        if name := row.event or (row.status is None and row.findings):
            until = "and going on" if row.span == "start" else f"to {row.end_s:.2f} s"
            what = f"{name} {row.start_s:.2f}{' s' * (row.span == 'start')} {until}"
            return _table_cells(
                "", "", "", "", "", "-" if row.channel is None else row.channel, what
            )
        what = f"{row.span} {row.start_s:.1f} to {row.end_s:.1f} s"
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
