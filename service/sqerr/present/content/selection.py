"""Choose the segments that a list has room for, and name them."""

from collections import Counter, defaultdict
from collections.abc import Callable, Sequence
from itertools import islice, zip_longest
from typing import TypeVar

from sqerr.evaluation.results import NamedSegment
from sqerr.present.labels import shortened, shortened_apart

SegmentT = TypeVar("SegmentT", bound=NamedSegment)

_MOST_COLUMNS_NAMED = 4
_COLUMN_LIMIT = 40


def chosen(
    segments: Sequence[SegmentT],
    count: int,
    ordered_columns: Sequence[str],
    *,
    importance: Callable[[SegmentT], tuple[float, ...]],
    badness: Callable[[SegmentT], tuple[float, ...]],
) -> list[SegmentT]:
    """At most `count`, by column: the worst first, or in the column's own order if it has one.

    Columns take turns to add their most important, so that one of many labels crowds out no other.
    """
    columns = defaultdict(list)
    for segment in segments:
        columns[segment.column].append(segment)
    queues = [sorted(column, key=importance, reverse=True) for column in columns.values()]
    in_turns = (segment for turn in zip_longest(*queues) for segment in turn if segment is not None)
    kept = {id(segment) for segment in islice(in_turns, count)}
    shown = []
    for name, column in columns.items():
        own = [segment for segment in column if id(segment) in kept]
        shown += own if name in ordered_columns else sorted(own, key=badness, reverse=True)
    return shown


def names_of(segments: Sequence[NamedSegment], limit: int) -> list[str]:
    columns = shortened_apart((segment.column for segment in segments), _COLUMN_LIMIT)
    values = {
        column: shortened_apart((s.value for s in segments if s.column == column), limit)
        for column in columns
    }
    return [f"{columns[s.column]} = {values[s.column][s.value]}" for s in segments]


def left_out(segments: Sequence[NamedSegment], shown: Sequence[NamedSegment], why: str) -> str:
    """How many of each column are not shown, or nothing if all are."""
    totals = Counter(segment.column for segment in segments)
    hidden = totals - Counter(column for column, _ in {(s.column, s.value) for s in shown})
    if not hidden:
        return ""
    parts = [
        f"{count:,} of the {totals[column]:,} segments of {shortened(column, _COLUMN_LIMIT)}"
        for column, count in islice(hidden.items(), _MOST_COLUMNS_NAMED)
    ]
    if others := sum(islice(hidden.values(), _MOST_COLUMNS_NAMED, None)):
        parts.append(f"{others:,} of other columns")
    return f"Left out, {why}: {', '.join(parts)}."
