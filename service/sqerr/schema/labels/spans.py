"""The span of time that a date or a period stands for."""

import re
from typing import NamedTuple

import numpy as np
import pyarrow as pa

from sqerr.errors import problem, quoted
from sqerr.schema.labels.dates import DAY_FIRST, MONTH_FIRST, by_pattern
from sqerr.schema.labels.instants import DAY, is_instant
from sqerr.schema.labels.measures import find_day_format, read_clock

YEAR = re.compile(r"[12]\d{3}")
_WEEK = re.compile(r"\d{4}-?W\d\d?")
_FROM_TO = re.compile(r"\d{4}-\d\d-\d\d/(\d{4}-\d\d-\d\d)")  # as pandas writes a week
_MONTHS_IN = {"month": 1, "quarter": 3, "year": 12}
_DAYS_IN = {"instant": 0, "day": 1, "week": 7}
# The directives of strptime that show each unit, from the finest on.
_DIRECTIVES = {"instant": "HIMSfcX", "day": "djuwaAx", "month": "mbB", "year": "Yy"}


class DateSpan(NamedTuple):
    """A span has its first and last microsecond since 1970. For an instant, they are one."""

    first: float
    last: float
    has_zone: bool

    @classmethod
    def of(cls, text: str, iso: str | None, day_format: str | None, pointer: str) -> "DateSpan":
        """Return the span of a year, or of a text that is a date in this format or in any.

        `iso` is its start in ISO, if that is known. It is then read in a tenth of the time.
        """
        if YEAR.fullmatch(text):
            unit, iso = "year", f"{text}-01-01"
        else:
            unit = _unit_of(text, day_format, pointer)
        lone = pa.chunked_array([[iso or text]])
        day_format = None if iso else day_format or find_day_format(lone, pointer)
        clock = read_clock(lone, day_format, pointer, "")
        first = float(clock.utc[0])
        if ends := _FROM_TO.fullmatch(text):
            return cls(first, cls.of(ends[1], None, None, pointer).last, has_zone=False)
        if unit in _DAYS_IN:
            return cls(first, first + max(_DAYS_IN[unit] * DAY - 1, 0), bool(clock.zone))
        after = np.datetime64(int(first), "us").astype("M8[M]") + _MONTHS_IN[unit]
        return cls(first, float(after.astype("M8[us]").astype(np.int64) - 1), has_zone=False)


def _unit_of(text: str, pattern: str | None, pointer: str) -> str:
    is_own = pattern not in (None, DAY_FIRST, MONTH_FIRST) and not is_instant(pa.array([text]))[0]
    if pattern and is_own and is_instant(by_pattern(pa.array([text]), pattern))[0]:
        letters = set(re.findall(r"%(.)", pattern))
        # strptime would read 202611 as the first of January.
        if text.isdigit() and pattern.startswith("%Y%m%d") and len(text) < len("20261101"):
            detail = f"{quoted(text)} is too short for `time_format`. Write a month as in 2026-11."
            raise problem("invalid-value", detail, pointer)
        return next((unit for unit, own in _DIRECTIVES.items() if letters & set(own)), "day")
    if ":" in text:
        return "instant"
    if _WEEK.fullmatch(text):
        return "week"
    if "Q" in text:
        return "quarter"
    if text.isdigit():
        return "month" if len(text) <= len("012016") else "day"
    return "day" if len(re.findall(r"\d+|[^\W\d]{3,}", text)) > 2 else "month"
