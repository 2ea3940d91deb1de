"""Finds the day in a date or a time, as call records and file names write it."""

import re
from collections.abc import Collection
from datetime import UTC, date, datetime, timedelta

from voxgauge.errors import TableError

_YEAR = r"((?:19|20)\d\d)"
_YEAR_FIRST = re.compile(rf"{_YEAR}([-/._]?)(\d\d)\2(\d\d)")
_IN_PATH = re.compile(rf"(?<!\d){_YEAR_FIRST.pattern}(?=\d{{4}}(?:\d\d)?(?!\d)|(?!\d))")
_TIME = r"(?:[T ,_]+\d\d?[:.]?\d\d.*)?"
_WHOLE_YEAR_FIRST = re.compile(rf"{_YEAR}(?:[-/._](\d\d?)[-/._](\d\d?)|(\d\d)(\d\d)){_TIME}")
_WHOLE_YEAR_LAST = re.compile(rf"(\d\d?)([-/.])(\d\d?)\2({_YEAR}|\d\d){_TIME}")
_MONTHS = "jan feb mar apr may jun jul aug sep oct nov dec".split()
_DAY, _MONTH = r"(?P<day>\d\d?)", r"(?P<month>[A-Za-z]{3})[A-Za-z]*"
_DAY_MONTH_NAME = re.compile(rf"{_DAY}[-. ]+{_MONTH}[-., ]+(?P<year>\d{{4}}|\d\d){_TIME}")
_MONTH_NAME_DAY = re.compile(rf"{_MONTH}[-. ]+{_DAY}[-, ]+(?P<year>\d{{4}}){_TIME}")
_TIME_HEADING = re.compile(r"date|day|time|stamp|epoch|^(start|answer|end)$", re.IGNORECASE)
_SPREADSHEET_EPOCH = date(1899, 12, 30)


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


def _counted(key: str) -> str | None:
    """Of a time that is written as a number: a spreadsheet's days, or Unix's seconds in UTC."""
    if m := re.fullmatch(r"([3-6]\d{4})([.,]\d+)?", key):
        return (_SPREADSHEET_EPOCH + timedelta(days=int(m[1]))).isoformat()
    if m := re.fullmatch(r"([12]\d{9})([.,]\d+)?", key):
        return datetime.fromtimestamp(int(m[1]), UTC).date().isoformat()
    return None


def _unambiguous(key: str) -> str | None:
    if m := _WHOLE_YEAR_FIRST.fullmatch(key):
        return _day(m[1], m[2] or m[4], m[3] or m[5])
    m = _DAY_MONTH_NAME.fullmatch(key) or _MONTH_NAME_DAY.fullmatch(key)
    if m and (month := m["month"].lower()) in _MONTHS:
        return _day(m["year"], str(_MONTHS.index(month) + 1), m["day"])
    return None


def as_days(keys: Collection[str], heading: str = "") -> dict[str, str] | None:
    """For each key its day, as YYYY-MM-DD. None unless all are dates, with or without a time.

    A bare number could as well be an agent's, so it is a date only under a heading that says so.
    """
    days, year_last, may_count = {}, {}, _TIME_HEADING.search(heading)
    for key in keys:
        if day := _unambiguous(key) or (may_count and _counted(key)):
            days[key] = day
        elif m := _WHOLE_YEAR_LAST.fullmatch(key):
            year_last[key] = m
        else:
            return None
    others = _year_last(year_last)
    return None if others is None or not keys else days | others
