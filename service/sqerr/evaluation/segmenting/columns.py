"""Columns of labels for bands, periods and crosses, each with the order to list them in."""

import datetime
import json
from collections.abc import Container, Sequence
from itertools import pairwise
from typing import Literal, NamedTuple

import numpy as np
from numpy.typing import NDArray

from sqerr.numerics.arrays import Floats, Ints
from sqerr.schema.labels import Labels
from sqerr.schema.limits import MAX_DISTINCT_BYTES, MAX_SEGMENTS, check_limit

Period = Literal["day", "week", "month", "quarter", "year"]

CROSS_SIGN = " × "
_BLANK = "(blank)"
_LAST = "~"  # sorts after every other key
_FEWER = "Cross fewer columns, or columns with fewer and shorter labels."


class SegmentColumn(NamedTuple):
    labels: Labels
    # Labels are listed by rising key. A key depends on no row, so it holds across shards.
    order: dict[str | None, str] | None


def banded(numbers: Floats, edges: Sequence[float]) -> SegmentColumn:
    spelled = [repr(edge).removesuffix(".0") for edge in edges]
    names = ["all"]
    if edges:
        between = [f"{low} to under {high}" for low, high in pairwise(spelled)]
        names = [f"under {spelled[0]}", *between, f"{spelled[-1]} and over"]
    bands = np.searchsorted(edges, numbers, side="right")
    bands[np.isnan(numbers)] = len(names)
    keys = [f"{band:04}" for band in range(len(names))]
    return _ordered(bands, [*names, None], [*keys, _LAST])


def by_period(labels: Labels, period: Period, pointer: str) -> SegmentColumn:
    import pyarrow as pa

    from sqerr.schema.labels.chunks import factorize
    from sqerr.schema.labels.instants import DAY
    from sqerr.schema.labels.measures import find_day_format, read_clock

    cure = ", or give bins edges in place of a period"
    local = read_clock(labels.column, find_day_format(labels.column, pointer), pointer, cure).local
    codes, days = factorize(pa.array(np.floor(local / DAY), from_pandas=True))
    periods, distinct = factorize(pa.array(_starts(days.to_numpy(zero_copy_only=False), period)))
    check_limit(len(distinct), MAX_SEGMENTS, "periods", "Use a longer period.", pointer)
    starts: list[datetime.date | None] = distinct.to_pylist()
    names = [_period_name(start, period) if start else None for start in starts]
    return _ordered(periods[codes], names, [str(start or _LAST) for start in starts])


def cross_name(names: Sequence[str]) -> str:
    return CROSS_SIGN.join(map(_part, names))


def is_cross(name: str, columns: Container[str]) -> bool:
    """Whether this column only combines others among `columns`."""
    return CROSS_SIGN in name and all(part in columns for part in name.split(CROSS_SIGN))


def crossed(columns: Sequence[SegmentColumn], *, bytes_so_far: int) -> SegmentColumn:
    import pyarrow as pa

    from sqerr.schema.labels.chunks import factorize

    codes: Ints = np.zeros(len(columns[0].labels), np.int64)
    combinations: list[tuple[str | None, ...]] = [()]
    for labels, _ in columns:
        codes, pairs = factorize(pa.array(codes.astype(np.int64) * labels.distinct + labels.codes))
        check_limit(len(pairs), MAX_SEGMENTS, "combinations", _FEWER, "/cross")
        texts = labels.names.to_pylist()
        positions = (divmod(pair, len(texts)) for pair in pairs.to_pylist())
        combinations = [(*combinations[earlier], texts[last]) for earlier, last in positions]
    size = sum(len(part or "") for parts in combinations for part in parts)
    check_limit(bytes_so_far + size, MAX_DISTINCT_BYTES, "bytes of labels", _FEWER, "/cross")

    names = [CROSS_SIGN.join(map(_part, parts)) for parts in combinations]
    if all(column.order is None for column in columns):
        return SegmentColumn(_labels(codes, names), None)
    keys = ["\t".join(map(_key, columns, parts)) for parts in combinations]
    return _ordered(codes, names, keys)


def _starts(days: Floats, period: Period) -> NDArray[np.datetime64]:
    """The date on which the period of each day since 1970 begins."""
    if period == "week":
        days = days - (days + 3) % 7  # 1970 began on a Thursday
    dates = days.astype("M8[D]")
    if period in ("day", "week"):
        return dates
    months = dates.astype("M8[M]")
    length = {"month": 1, "quarter": 3, "year": 12}[period]
    months -= (months.astype(np.int64) % length).astype("m8[M]")
    return months.astype("M8[D]")


def _period_name(start: datetime.date, period: Period) -> str:
    return {
        "day": str(start),
        "week": f"week of {start}",
        "month": f"{start.year:04}-{start.month:02}",
        "quarter": f"{start.year:04}-Q{start.month // 3 + 1}",
        "year": f"{start.year:04}",
    }[period]


def _part(label: str | None) -> str:
    """Return a label as part of a cross's name, in quotes where it could be mistaken."""
    if label is None:
        return _BLANK
    is_unclear = label == _BLANK or label.startswith('"') or CROSS_SIGN.strip() in label
    return json.dumps(label, ensure_ascii=False) if is_unclear else label


def _key(column: SegmentColumn, label: str | None) -> str:
    if column.order is not None:
        return column.order[label]
    if label is None:
        return _LAST
    # Padding puts 2 before 10.
    return f"0{label:0>20}" if label.isdecimal() else f"1{label}"


def _ordered(codes: Ints, names: Sequence[str | None], keys: Sequence[str]) -> SegmentColumn:
    return SegmentColumn(_labels(codes, names), dict(zip(names, keys, strict=True)))


def _labels(codes: Ints, names: Sequence[str | None]) -> Labels:
    import pyarrow as pa

    column = pa.DictionaryArray.from_arrays(codes.astype(np.int32), pa.array(names, pa.string()))
    return Labels(pa.chunked_array([column]))


def in_order_of_number(labels: Labels) -> SegmentColumn:
    """Return a column of whole numbers, which are listed as they rise. Other labels come last."""

    def key(label: str | None) -> str:
        is_whole = label is not None and label.removeprefix("-").isdecimal() and len(label) < 15
        return f"{int(label or 0) + 10**15:016}" if is_whole else f"~{label}"

    return SegmentColumn(labels, {label: key(label) for label in labels.names.to_pylist()})
