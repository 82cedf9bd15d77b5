"""Compare a column with a value: as numbers, dates, durations or labels, as the value is written.

Each of the column's values is compared by itself, so it gives the same rows whole and in batches.
"""

import operator
import re
from collections.abc import Iterator, Sequence
from functools import cached_property
from itertools import compress
from typing import Any, Literal, NamedTuple

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from sqerr.errors import problem, quoted
from sqerr.numerics.arrays import Bools, Floats, Ints
from sqerr.schema.labels.column import Labels, canonical_labels
from sqerr.schema.labels.durations import DURATION, read_durations
from sqerr.schema.labels.instants import is_instant, matches
from sqerr.schema.labels.items import MISSING_WORDS
from sqerr.schema.labels.measures import (
    NUMBER,
    Clock,
    are_dates,
    find_day_format,
    iso_texts,
    read_clock,
    read_numbers,
)
from sqerr.schema.labels.spans import YEAR, DateSpan
from sqerr.schema.labels.spelling import match_starts

Kind = Literal["blank", "number", "date", "duration or time of day", "label"]

POINTER = "/where"
_ON_ARRAYS = {
    "=": operator.eq,
    "<": operator.lt,
    "<=": operator.le,
    ">": operator.gt,
    ">=": operator.ge,
}
_ON_TEXT = {"=": "equal", "<": "less", "<=": "less_equal", ">": "greater", ">=": "greater_equal"}
_WHOLE = re.compile(r"-?\d+")  # equal only digit for digit: 007 is not 7, and no id is rounded
_BOOLEAN = "^(?:false|true)$"
_BOOLEANS = {"false": "0", "true": "1"}
# Labels such as FY2025, run_007 or 2025-W53 have an order among those with as many digits.
_NUMBERED = re.compile(r"(\d{4}\D+|\D*)\d+\D*")
_WEEK = re.compile(r"\d{4}-?W\d\d")


class Compared(NamedTuple):
    """This is the outcome for one sign and one value."""

    is_met: Bools  # for each entry
    kind: Kind  # of the value
    has_like: bool = True  # the column has values of that kind
    unlike: str | None = None  # one of its values that cannot be compared with the value


class Written:
    """These are the values in one column's conditions. They are read once, for all its blocks."""

    def __init__(self, values: Sequence[str], day_format: str | None) -> None:
        self._values = values
        self.day_format = day_format  # of the whole column's open dates
        self._spans: dict[str, DateSpan] = {}

    def span_of(self, value: str) -> DateSpan:
        """Return the span of a value that is a date or a year."""
        if value not in self._spans:
            self._spans[value] = DateSpan.of(
                value, self._in_iso.get(value), self.day_format, POINTER
            )
        return self._spans[value]

    @cached_property
    def labels(self) -> dict[str, str | None]:
        """Return the one spelling of each value."""
        return dict(zip(self._values, canonical_labels(self._values), strict=True))

    @cached_property
    def dates(self) -> set[str]:
        """Return the values that could be dates. A year is one only in a column of dates."""
        if self.day_format:
            return {*self._in_iso, *filter(YEAR.fullmatch, self._values)}
        return {
            x for some in self._by_kind() for x in compress(some, are_dates(pa.array(some), None))
        }

    @cached_property
    def _in_iso(self) -> dict[str, str]:
        found: dict[str, str] = {}
        for some in self._by_kind():
            texts = iso_texts(pa.chunked_array([some]), self.day_format)
            found.update(compress(zip(some, texts.to_pylist(), strict=True), is_instant(texts)))
        return found

    def _by_kind(self) -> Iterator[list[str]]:
        """Numbers are read as dates only where no other text is among them."""
        values = [x for x in self._values if re.search(r"\d", x) and not YEAR.fullmatch(x)]
        numbers = [x for x in values if re.fullmatch(NUMBER, x)]
        return filter(None, [numbers, [x for x in values if not re.fullmatch(NUMBER, x)]])


class Values:
    """These are a column's values. Each way of reading them is worked out once, if it is needed.

    They are compared entry by entry. An entry is a distinct value or, in a column whose type
    compares as it is, a row.
    """

    def __init__(self, labels: Labels, written: Written) -> None:
        self._labels = labels
        self._column = labels.column
        self._written = written
        self._day_format = written.day_format

    @property
    def codes(self) -> Ints | None:
        """Return each row's entry, or None if the entries are the rows."""
        kind = self._column.type
        is_typed = pa.types.is_integer(kind) or kind == pa.float64() or pa.types.is_temporal(kind)
        return None if is_typed else self._labels.distinct_values[0]

    def compared(self, sign: str, written: str) -> Compared:
        """Return which entries have a value that is =, <, <=, > or >= the one that is written."""
        value = self._written.labels[written]
        if value is None:
            is_blank = self._are_missing if self.are_measured else _bools(self.texts.is_null())
            return Compared(self._by_entry(is_blank), "blank")
        value = _BOOLEANS.get(value, value)
        is_number = bool(re.fullmatch(NUMBER, value))
        if is_number and not (self._day_format and written in self._written.dates):
            found = self._with_number(sign, value)
            if found.has_like or not (YEAR.fullmatch(written) and self._dates[0].any()):
                return found
            return self._with_date(sign, written)
        # Epidemiological calendars have weeks 53 that are no dates, so weeks compare as text.
        are_weeks = _WEEK.fullmatch(value) and self._are_shaped_like(value).all()
        if not are_weeks and written in self._written.dates:
            return self._with_date(sign, written)
        if re.fullmatch(DURATION, value):
            return self._with_duration(sign, value)
        return self._with_label(sign, value)

    def are_spelled(self, written: str) -> Bools:
        """Return which distinct values have this very label."""
        return _bools(pc.equal(self.texts, self._written.labels[written]))

    def twin_of(self, written: str) -> str | None:
        """Return a label that is this one but for its case or its quotes, if there is one."""
        label = (self._written.labels[written] or "").strip("'\"")
        alike = self.texts.filter(pc.less_equal(pc.utf8_length(self.texts), len(label) + 2))
        twins = alike.filter(matches(alike, f"(?i)^['\"]*{_escaped(label)}['\"]*$"))
        return twins[0].as_py() if len(twins) else None

    @cached_property
    def texts(self) -> pa.Array:
        """Return the label of each distinct value."""
        return Labels(pa.chunked_array([self._distinct])).canonical().combine_chunks()

    @cached_property
    def are_measured(self) -> bool:
        """Return whether they are numbers, dates or durations, among which NA is a blank."""
        first = self.texts.take(np.flatnonzero(~self._are_missing)[:10])
        if matches(first, f"{NUMBER}|{_BOOLEAN}").all():
            return bool((self._are_numbers | self._are_missing).all())
        if matches(first, DURATION).all():
            return True
        return bool(matches(first, r"\d{4}").all() and are_dates(first, None).all())

    def _with_number(self, sign: str, value: str) -> Compared:
        column, compare = self._column, _ON_ARRAYS[sign]
        is_whole = _WHOLE.fullmatch(value)
        if pa.types.is_integer(column.type) and is_whole:
            is_met = compare(column.fill_null(0).to_numpy(), int(value))
            return Compared(is_met & _bools(column.is_valid()), "number")
        number = read_numbers(pa.chunked_array([[value]]), POINTER, "")[0]
        if column.type == pa.float64():
            return Compared(compare(column.to_numpy(), number), "number")
        if is_whole and sign == "=":
            is_met = _bools(pc.equal(self._with_booleans, value))
        else:
            is_met = compare(self._numbers, number)
        return self._outcome(is_met, "number", self._are_numbers)

    def _with_date(self, sign: str, written: str) -> Compared:
        is_typed = pa.types.is_timestamp(self._column.type) or pa.types.is_date(self._column.type)
        fits, clock = (None, self._typed_clock) if is_typed else self._dates
        if fits is not None and not fits.any():
            return self._outcome(fits, "date", fits)
        span = self._written.span_of(written)
        if span.has_zone and not clock.zone:
            detail = f"{quoted(written)} has a time zone, and the column has none. Leave it out."
            raise problem("invalid-value", detail, POINTER)
        times = clock.utc if span.has_zone else clock.local
        if sign == "=":
            is_met = (span.first <= times) & (times <= span.last)
        else:
            is_met = _ON_ARRAYS[sign](times, span.last if sign in ("<=", ">") else span.first)
        return Compared(is_met, "date") if fits is None else self._outcome(is_met, "date", fits)

    def _with_duration(self, sign: str, value: str) -> Compared:
        compare, (size,) = _ON_ARRAYS[sign], read_durations(pa.array([value]))
        kind: Kind = "duration or time of day"
        if pa.types.is_duration(self._column.type):
            sizes = np.rint(self._column.to_numpy() / np.timedelta64(1, "us"))
            return Compared(compare(sizes, size), kind)
        return self._outcome(compare(self._sizes, size), kind, ~np.isnan(self._sizes))

    def _with_label(self, sign: str, value: str) -> Compared:
        is_met = _bools(getattr(pc, _ON_TEXT[sign])(self.texts, value))
        if sign == "=":
            fits = is_met if is_met.any() or self.are_measured else ~self._are_missing
        else:
            fits = self._are_shaped_like(value) & ~self._are_missing
        return self._outcome(is_met & fits, "label", fits)

    def _are_shaped_like(self, value: str) -> Bools:
        """Return which labels are missing, or are this numbered one but for their digits."""
        if not _NUMBERED.fullmatch(value):
            return self._are_missing
        shape = r"\d".join(map(_escaped, re.split("[0-9]", value)))
        return matches(self.texts, f"^{shape}$") | self._are_missing

    def _outcome(self, is_met: Bools, kind: Kind, fits: Bools) -> Compared:
        is_odd = ~fits if fits.all() else ~fits & ~self._are_missing
        unlike = self.texts[int(is_odd.argmax())].as_py() if is_odd.any() else None
        return Compared(self._by_entry(is_met), kind, bool(fits.any()), unlike)

    def _by_entry(self, by_distinct_value: Bools) -> Bools:
        is_by_row = self.codes is None
        return (
            by_distinct_value[self._labels.distinct_values[0]] if is_by_row else by_distinct_value
        )

    @property
    def _distinct(self) -> pa.Array:
        """Times keep the zone here that their labels have lost."""
        return self._labels.distinct_values[1]

    @cached_property
    def _are_missing(self) -> Bools:
        return _bools(pc.is_in(self.texts, pa.array([None, "NaT", *MISSING_WORDS])))

    @cached_property
    def _with_booleans(self) -> pa.Array:
        if not match_starts(self.texts, _BOOLEAN, b"ft").any():
            return self.texts
        found = pc.index_in(self.texts, pa.array(list(_BOOLEANS)))
        return pc.coalesce(pa.array(list(_BOOLEANS.values())).take(found), self.texts)

    @cached_property
    def _are_numbers(self) -> Bools:
        return matches(self._with_booleans, NUMBER)

    @cached_property
    def _numbers(self) -> Floats:
        texts = pc.if_else(self._are_numbers, self._with_booleans, None)
        return read_numbers(pa.chunked_array([texts]), POINTER, "")

    @cached_property
    def _sizes(self) -> Floats:
        return read_durations(self.texts)

    @cached_property
    def _typed_clock(self) -> Clock:
        return read_clock(self._column, None, POINTER, "")

    @cached_property
    def _dates(self) -> tuple[Bools, Clock]:
        """Return which distinct values are dates, and their instants."""
        values = pa.chunked_array([self._distinct])
        if not (day_format := self._day_format):
            if values.type == pa.string() and (fits := is_instant(self._distinct)).all():
                return fits, read_clock(values, None, POINTER, "")
            values = pa.chunked_array([pc.if_else(self._are_numbers, None, self._distinct)])
            day_format = find_day_format(values, POINTER)
        texts = iso_texts(values, day_format)
        fits = is_instant(texts)
        return fits, read_clock(pc.if_else(fits, texts, None), None, POINTER, "")


def _escaped(text: str) -> str:
    """Return the pattern that matches this text in Arrow, whose syntax is not Python's."""
    return "".join(rf"\x{{{ord(each):x}}}" for each in text)


def _bools(found: Any) -> Bools:
    return np.array(found.fill_null(False).to_numpy(zero_copy_only=False))
