"""Columns of labels for bands, periods and crosses, each with the order to list them in."""

import json
from collections.abc import Sequence
from itertools import pairwise
from typing import Literal, NamedTuple

import numpy as np

from sqerr.core.arrays import Floats, Ints
from sqerr.schema.labels import Labels
from sqerr.schema.limits import check_limit

Period = Literal["day", "week", "month", "quarter", "year"]

_TIMES = " × "
_BLANK = "(blank)"
_LAST = "~"  # sorts after every other key
# Far more than an answer may list. It only keeps their names from filling the memory.
_MOST_COMBINATIONS = 100_000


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

    from sqerr.schema.instants import DAY
    from sqerr.schema.label_arrays import factorize
    from sqerr.schema.measures import read_clock

    local = read_clock(labels.column, pointer, ", or give bins edges in place of a period").local
    codes, days = factorize(pa.array(np.floor(local / DAY), from_pandas=True))
    starts = [None if day is None else _start(int(day), period) for day in days.to_pylist()]
    names = [None if start is None else _period_name(start, period) for start in starts]
    return _ordered(codes, names, [start or _LAST for start in starts])


def cross_name(names: Sequence[str]) -> str:
    return _TIMES.join(map(_part, names))


def crossed(columns: Sequence[SegmentColumn]) -> SegmentColumn:
    import pyarrow as pa

    from sqerr.schema.label_arrays import factorize

    codes: Ints = np.zeros(len(columns[0].labels), np.int64)
    combinations: list[tuple[str | None, ...]] = [()]
    for column in columns:
        texts = column.labels.names.to_pylist()
        codes, pairs = factorize(
            pa.array(codes.astype(np.int64) * len(texts) + column.labels.codes)
        )
        cure = "Cross columns with fewer distinct labels, or put them into bins."
        check_limit(len(pairs), _MOST_COMBINATIONS, "combinations", cure, "/cross")
        positions = (divmod(pair, len(texts)) for pair in pairs.to_pylist())
        combinations = [(*combinations[earlier], texts[last]) for earlier, last in positions]

    names = [_TIMES.join(map(_part, parts)) for parts in combinations]
    if all(column.order is None for column in columns):
        return SegmentColumn(_labels(codes, names), None)
    keys = ["\t".join(map(_key, columns, parts)) for parts in combinations]
    return _ordered(codes, names, keys)


def _start(day: int, period: Period) -> str:
    """The ISO date on which the period of this day since 1970 begins."""
    if period == "week":
        day -= (day + 3) % 7  # 1970 began on a Thursday
    date = np.datetime64(day, "D")
    if period in ("day", "week"):
        return str(date)
    month = date.astype("M8[M]")
    month -= month.astype(int) % {"month": 1, "quarter": 3, "year": 12}[period]
    return f"{month}-01"


def _period_name(start: str, period: Period) -> str:
    year, month, _ = start.split("-")
    return {
        "day": start,
        "week": f"week of {start}",
        "month": f"{year}-{month}",
        "quarter": f"{year}-Q{int(month) // 3 + 1}",
        "year": year,
    }[period]


def _part(label: str | None) -> str:
    """In quotes where it could be mistaken, so that no two combinations read alike."""
    if label is None:
        return _BLANK
    is_unclear = label == _BLANK or label.startswith('"') or _TIMES.strip() in label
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
