"""Finds the day in a date or a time, as call records and file names write it."""

import re
from collections.abc import Collection
from datetime import date

from voxgauge.errors import TableError

_YEAR = r"((?:19|20)\d\d)"
_YEAR_FIRST = re.compile(rf"{_YEAR}([-/._]?)(\d\d)\2(\d\d)")
_IN_PATH = re.compile(rf"(?<!\d){_YEAR_FIRST.pattern}(?=\d{{4}}(?:\d\d)?(?!\d)|(?!\d))")
_TIME = r"(?:[T ,_]+\d\d?[:.]?\d\d.*)?"
_WHOLE_YEAR_FIRST = re.compile(rf"{_YEAR}(?:[-/._](\d\d?)[-/._](\d\d?)|(\d\d)(\d\d)){_TIME}")
_WHOLE_YEAR_LAST = re.compile(rf"(\d\d?)([-/.])(\d\d?)\2({_YEAR}|\d\d){_TIME}")


def _day(year: str, month: str, day: str) -> str | None:
    try:
        return date(int(year) + 2000 * (len(year) == 2), int(month), int(day)).isoformat()
    except ValueError:
        return None


def day_in(path: str) -> str | None:
    """The last date in a path that has the year first, as YYYY-MM-DD."""
    days = (_day(year, month, day) for year, _, month, day in reversed(_IN_PATH.findall(path)))
    return next(filter(None, days), None)


def _year_last(matches: dict[str, re.Match[str]]) -> dict[str, str] | None:
    """The whole column tells whether its days or its months come first."""
    day_first = {key: _day(m[4], m[3], m[1]) for key, m in matches.items()}
    month_first = {
        key: _day(m[4], m[1], m[3]) if m[2] != "." else None for key, m in matches.items()
    }
    readings = [days for days in (day_first, month_first) if all(days.values())]
    if len(readings) == 2 and day_first != month_first:
        key = next(key for key in matches if day_first[key] != month_first[key])
        raise TableError(
            f"the date {key!r} could be {day_first[key]} or {month_first[key]}; "
            "write dates with the year first"
        )
    return {key: day for key, day in readings[0].items() if day} if readings else None


def as_days(keys: Collection[str]) -> dict[str, str] | None:
    """For each key its day, as YYYY-MM-DD. None unless all are dates, with or without a time."""
    days, year_last = {}, {}
    for key in keys:
        if (m := _WHOLE_YEAR_FIRST.fullmatch(key)) and (
            day := _day(m[1], m[2] or m[4], m[3] or m[5])
        ):
            days[key] = day
        elif m := _WHOLE_YEAR_LAST.fullmatch(key):
            year_last[key] = m
        else:
            return None
    others = _year_last(year_last)
    return None if others is None or not keys else days | others
