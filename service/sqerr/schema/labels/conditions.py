"""The conditions of `where`, such as horizon<=2, and the rows that meet them.

Each value is compared by itself, so a column gives the same rows whole and in batches. A blank
meets `column=` and any `column!=value`, and is neither above nor below anything.
"""

import operator
import re
from collections.abc import Sequence
from functools import reduce
from typing import Any, NamedTuple, Self

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from sqerr.errors import problem, quoted
from sqerr.numerics.arrays import Bools
from sqerr.schema.labels.column import Labels, canonical_labels
from sqerr.schema.labels.dates import refuse_unpadded_periods
from sqerr.schema.labels.instants import matches
from sqerr.schema.labels.items import MISSING_WORDS
from sqerr.schema.labels.measures import (
    NUMBER,
    are_dates,
    find_day_format,
    read_clock,
    read_numbers,
)

_POINTER = "/where"
_CONDITION = re.compile(r'\s*(?:"((?:[^"]|"")*)"\s*|(.+?))(<=|>=|!=|=|<|>)(.*)', re.DOTALL)
_ORDERS = {"<": operator.lt, "<=": operator.le, ">": operator.gt, ">=": operator.ge}
_ON_TEXT = {"=": "equal", "<": "less", "<=": "less_equal", ">": "greater", ">=": "greater_equal"}
_WHOLE = re.compile(r"-?\d+")  # equal only digit for digit: 007 is not 7, and no id is rounded


class Condition(NamedTuple):
    """A condition compares a column with a value. An empty value stands for a blank."""

    column: str
    sign: str
    value: str

    @classmethod
    def parse(cls, text: str) -> Self:
        """Return the condition that `str` writes as this text."""
        found = _CONDITION.fullmatch(text)
        if not found or (found[3] in _ORDERS and not found[4].strip()):
            detail = (
                f"{quoted(text)} is no condition. Write a column, one of = != < <= > >=, and a "
                "value, as in horizon<=2. In a shell, put it in quotes."
            )
            raise problem("invalid-value", detail, _POINTER)
        column = found[2].strip() if found[1] is None else found[1].replace('""', '"')
        return cls(column, found[3], found[4].strip())

    def __str__(self) -> str:
        is_plain = re.fullmatch(r'[^"!<=>]+', self.column)
        column = self.column if is_plain else '"' + self.column.replace('"', '""') + '"'
        return f"{column}{self.sign}{self.value}"


def meets(labels: Labels, conditions: Sequence[Condition], day_format: str | None = None) -> Bools:
    """Return which rows of one column meet all its conditions, or any of those with `=`.

    `day_format` is that of the whole column's open dates, as `find_day_format` gives it.
    """
    return reduce(operator.and_, meets_each(labels, conditions, day_format).values())


def meets_each(
    labels: Labels, conditions: Sequence[Condition], day_format: str | None
) -> dict[tuple[str, ...], Bools]:
    """Return which rows meet each condition, by its text. Those with `=` count as one."""
    kind = labels.column.type
    if any(each.sign in _ORDERS for each in conditions):
        if pa.types.is_duration(kind):
            labels = Labels.of(labels.column.to_numpy() / np.timedelta64(1, "s"), _POINTER)
        elif not day_format:
            refuse_unpadded_periods(labels.column, _POINTER)
    tests: dict[tuple[str, ...], Bools] = {
        (str(c),): _meets(labels, c, day_format) for c in conditions if c.sign != "="
    }
    if choices := {str(c): _meets(labels, c, day_format) for c in conditions if c.sign == "="}:
        tests[tuple(choices)] = reduce(operator.or_, choices.values())
    return tests


def narrowed(conditions: Sequence[str], further: Sequence[str]) -> list[str]:
    """Return conditions for the rows that meet both. A further `=` picks one of earlier choices."""

    def choice(text: str) -> str | None:
        column, sign, _ = Condition.parse(text)
        return column.casefold() if sign == "=" else None

    picked = set(map(choice, further)) - {None}
    return [*(each for each in conditions if choice(each) not in picked), *further]


def is_date(value: str, day_format: str | None = None) -> bool:
    """Return whether a condition's value could be a date."""
    has_digits = re.search(r"\d", value)
    return bool(has_digits and are_dates(pa.array([value]), day_format)[0])


def _meets(labels: Labels, condition: Condition, day_format: str | None) -> Bools:
    if condition.sign == "!=":
        return ~_meets(labels, condition._replace(sign="="), day_format)
    column, compare = labels.column, _ORDERS.get(condition.sign, operator.eq)
    (value,) = canonical_labels([condition.value])
    if value is None:
        return _blanks(labels.names)[labels.codes]
    if pa.types.is_integer(column.type) and _WHOLE.fullmatch(value) and not day_format:
        is_met: Bools = compare(column.fill_null(0).to_numpy(), int(value))
        return is_met & _bools(column.is_valid())
    is_number = re.fullmatch(NUMBER, value)
    if is_number and column.type == pa.float64() and not day_format:
        return np.asarray(compare(column.to_numpy(), _number(value)))

    # Only the distinct values are looked at. Times keep the zone that their labels have lost.
    codes, values = labels.distinct_values
    texts = Labels(pa.chunked_array([values])).canonical().combine_chunks()
    are_numbers = matches(texts, NUMBER)
    if (day_format or not is_number) and is_date(value, day_format):
        fits, what = are_dates(values, day_format), "date"
        fits &= bool(day_format) | ~are_numbers
        is_met = np.zeros(len(texts), np.bool_)
        if fits.any():
            is_met[fits] = compare(*_instants(values.filter(fits), condition.value, day_format))
    elif is_number and (compare is not operator.eq or not _WHOLE.fullmatch(value)):
        fits, what = are_numbers, "number"
        numbers = pa.chunked_array([pc.if_else(fits, texts, None)])
        is_met = compare(read_numbers(numbers, _POINTER, ""), _number(value))
    else:
        fits, what = (
            np.full(len(texts), compare is operator.eq or not _are_measured(texts)),
            "label",
        )
        is_met = _bools(getattr(pc, _ON_TEXT[condition.sign])(texts, value))
    if compare is not operator.eq:
        is_met &= fits
        if (is_odd := ~fits & ~_are_missing(texts)).any():
            cure = ", or give its `time_format`" if what == "date" else ""
            detail = (
                f"in {quoted(str(condition))}, the value is a {what}, but the column has "
                f"{quoted(texts[int(is_odd.argmax())].as_py())}. Compare like with like{cure}."
            )
            raise problem("invalid-value", detail, _POINTER)
    return is_met[codes]


def _instants(dates: pa.Array, value: str, day_format: str | None) -> tuple[Any, float]:
    """Return the dates and the value on one clock: the column's, unless the value has a zone."""
    column, lone = pa.chunked_array([dates]), pa.chunked_array([[value]])
    clock = read_clock(column, day_format or find_day_format(column, _POINTER), _POINTER, "")
    wanted = read_clock(lone, day_format or find_day_format(lone, _POINTER), _POINTER, "")
    if wanted.zone and not clock.zone:
        detail = f"{quoted(value)} has a time zone, and the column has none. Leave it out."
        raise problem("invalid-value", detail, _POINTER)
    return clock.utc if wanted.zone else clock.local, wanted.utc[0]


def _number(value: str) -> float:
    return float(read_numbers(pa.chunked_array([[value]]), _POINTER, "")[0])


def _blanks(texts: pa.Array) -> Bools:
    """Return which are blank. NA is a blank among numbers and dates, and a label among labels."""
    return _are_missing(texts) if _are_measured(texts) else _bools(texts.is_null())


def _are_measured(texts: pa.Array) -> bool:
    present = texts.filter(~_are_missing(texts))
    return bool(matches(present, NUMBER).all() or are_dates(present[:10], None).all())


def _are_missing(texts: pa.Array) -> Bools:
    return _bools(pc.is_in(texts, pa.array([None, "NaT", *MISSING_WORDS])))


def _bools(found: Any) -> Bools:
    return np.array(found.fill_null(False).to_numpy(zero_copy_only=False))
