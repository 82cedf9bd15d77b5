"""Choose the segments that a list has room for, and name them."""

from collections import Counter, defaultdict
from collections.abc import Callable, Sequence
from itertools import islice, zip_longest
from typing import TypeVar

from sqerr.evaluation.results import NamedSegment
from sqerr.present.labels import shortened, shortened_apart
from sqerr.present.outline import EQUALS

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
    """Return at most `count`, by column: the worst first, or in any order that the column has.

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


class SegmentNames:
    """These names are short, and each is unlike that of any other segment, shown or not."""

    def __init__(self, segments: Sequence[NamedSegment], limit: int) -> None:
        labels = defaultdict(list)
        for segment in segments:
            labels[segment.column].append(segment.value)
        self.columns = shortened_apart(labels, _COLUMN_LIMIT)
        self._labels = {column: shortened_apart(own, limit) for column, own in labels.items()}

    def of(self, column: str, label: str | None) -> str:
        """Return the name of the segment with this label in this column."""
        return f"{self.columns[column]}{EQUALS}{self._labels[column][label]}"


def left_out(segments: Sequence[NamedSegment], shown: Sequence[NamedSegment], why: str) -> str:
    """Return a sentence on how many of each column are not shown, or nothing if all are."""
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
