"""A result as a small table, which a notebook shows in place of its repr."""

from collections.abc import Iterable
from html import escape

from voxgauge.engine.catalogue import CAUSES, MEASURES
from voxgauge.result import Result

_HEADINGS = ("channel", "MOS", "90% interval", "cause to fix", "SNR", "speech", "remarks")


def _row(tag: str, cells: Iterable[str]) -> str:
    return "<tr>" + "".join(f"<{tag}>{escape(cell)}</{tag}>" for cell in cells) + "</tr>"


def _cells(party: Result) -> tuple[str, ...]:
    snr_db = party.measures.snr_db
    return (
        str(party.channel),
        "" if party.mos is None else f"{party.mos:.2f}",
        "{:.1f} to {:.1f}".format(*party.interval) if party.interval else "",
        CAUSES[party.cause] if party.cause else "",
        "" if snr_db is None else MEASURES["snr_db"].words(snr_db),
        f"{party.speech_s:.1f} s",
        party.message,
    )


def html_table(result: Result) -> str:
    caption = f"{result.duration_s:.1f} s, {result.scale} scale, {result.model}"
    rows = "".join(_row("td", _cells(party)) for party in result.channels)
    return f"<table><caption>{escape(caption)}</caption>{_row('th', _HEADINGS)}{rows}</table>"
