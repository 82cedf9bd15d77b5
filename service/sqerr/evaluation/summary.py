"""All that an evaluation knows of some rows, and how several such summaries merge."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from itertools import chain
from typing import TypeVar

import numpy as np

from sqerr.evaluation.accumulators import ACCUMULATORS
from sqerr.evaluation.accumulators.base import Accumulator, GroupedRows, Regrouping
from sqerr.evaluation.accumulators.screen import Screen
from sqerr.evaluation.accumulators.sort_keys import SortKeys
from sqerr.evaluation.layout import OUTPUT, Layout
from sqerr.evaluation.losses import MomentsByStatistic, counted, merge_moments, scored_statistics
from sqerr.evaluation.requests import check_segment_count
from sqerr.evaluation.rows import Rows
from sqerr.numerics.arrays import Ints, all_or_none
from sqerr.numerics.scores import ErrorMoments

Kind = TypeVar("Kind", bound=Accumulator)


@dataclass(frozen=True)
class Breakdown:
    """What is kept of each label of a segment column. The whole has one label, None.

    Without rows there are no labels, and no accumulators.
    """

    column: str | None  # None for the whole
    labels: list[str | None]
    moments: MomentsByStatistic
    accumulators: Sequence[Accumulator] = ()

    @property
    def counts(self) -> Ints:
        """Return the number of rows of each label."""
        return counted(self.moments).count

    def get(self, kind: type[Kind]) -> Kind | None:
        """Return the accumulator of this kind, or None if some of the rows have none."""
        return next((each for each in self.accumulators if type(each) is kind), None)

    def with_(self, *accumulators: Accumulator) -> "Breakdown":
        """Return the breakdown with these accumulators in place of any of their kinds."""
        by_kind = {type(each): each for each in (*self.accumulators, *accumulators)}
        return replace(self, accumulators=list(by_kind.values())) if self.labels else self

    def listed_order(self) -> list[int]:
        """Return the positions of the labels, in the order that answers list them."""
        positions = range(len(self.labels))
        order = self.get(SortKeys)
        return sorted(positions, key=order.keys.__getitem__) if order else list(positions)


@dataclass(frozen=True, kw_only=True)
class Summary:
    """The breakdowns of every usable row: as a whole, and by each segment column."""

    layout: Layout
    whole: Breakdown
    segments: dict[str, Breakdown]
    # The rows that the baseline predicted, where it left some out. Only they are compared then.
    overlap: "Summary | None" = None

    table_rows: int | None = None  # where `n` counts the cells of several outputs
    dropped: int = 0
    unscored: int = 0  # of the dropped rows, those that had a target
    unexplained: int = 0  # those of which an older summary does not tell whether they had one
    unused_targets: int = 0  # of a joined table, in no row
    names: dict[str, str] = field(default_factory=dict)
    # Of the screened columns that nobody named, where the plan saw all rows. Never stored.
    label_counts: Mapping[str, int] = field(default_factory=dict)

    @property
    def n(self) -> int:
        """Return the number of usable rows."""
        return sum(self.whole.counts.tolist())

    @property
    def rows(self) -> int:
        """Return how many of the caller's rows have a usable cell, or a lower bound on that."""
        if not self.layout.has_outputs:
            return self.n
        return self.table_rows or int(self.segments[OUTPUT].counts.max(initial=0))

    @property
    def compared(self) -> "Summary":
        """Return the summary of the rows that the baseline predicted."""
        return self.overlap or self

    def with_each_breakdown(self, change: Callable[[Breakdown], Breakdown]) -> "Summary":
        """Return the summary with this change made to each breakdown, also in its overlap."""
        segments = {name: change(each) for name, each in self.segments.items()}
        overlap = self.overlap and self.overlap.with_each_breakdown(change)
        return replace(self, whole=change(self.whole), segments=segments, overlap=overlap)

    def in_the_order_of(self, first: Rows) -> "Summary":
        """Add the tests of the rows' order to a summary of batches, from their first rows."""
        screen = self.whole.get(Screen)
        if screen is None or not len(first):
            return self
        return replace(self, whole=self.whole.with_(screen.completed(first, self.n)))

    def error_moments(self, model: str) -> ErrorMoments:
        """Return the moments that this model's scores rest on."""
        return ErrorMoments(*(self.whole.moments[each] for each in scored_statistics(model)))


def summary_of(rows: Rows) -> Summary:
    """Return the summary of these rows. Unless they are a batch, it may keep hold of them."""
    overlap = _of_overlap(rows)  # first, so that its copy of the rows is freed
    layout = rows.layout if overlap is None else rows.layout.without_baseline()
    moments = rows.losses.moments_of_all(layout.orders(is_whole=True))
    crosses = rows.losses.crosses(layout.orders(is_whole=False), rows.segments)
    whole = _added(GroupedRows(rows, None, [None] if len(rows) else [], None, moments, crosses))
    segments = {
        name: _added(GroupedRows(rows, name, labels, codes, crosses[name].by(name), crosses))
        for name, (codes, labels) in rows.segments.items()
    }
    table_rows = rows.table_rows if layout.has_outputs else None
    summary = Summary(layout=rows.layout, whole=whole, segments=segments, table_rows=table_rows)
    rows.losses.forget()
    if rows.is_overlap:
        return summary
    return replace(
        summary,
        overlap=overlap,
        dropped=rows.dropped,
        unscored=rows.unscored,
        unused_targets=0 if rows.data.allow_unused_targets else rows.data.unused_targets,
        names=dict(rows.data.names or {}),
        label_counts=rows.data.label_counts or {},
    )


def merge_summaries(parts: Sequence[Summary]) -> Summary:
    """Return the summary of all the parts' rows, in that order. They must have one layout."""
    first = parts[0]
    for name in first.segments:
        check_segment_count(len({label for part in parts for label in part.segments[name].labels}))
    segments = {name: _merged([part.segments[name] for part in parts]) for name in first.segments}
    check_segment_count(sum(len(column.labels) for column in segments.values()))
    lags = [part.layout.lags for part in parts if part.layout.lags is not None]
    overlap = None
    if any(part.overlap for part in parts):
        overlap = merge_summaries([part.compared for part in parts])
    return Summary(
        layout=replace(first.layout, lags=max(lags, default=None)),
        whole=_merged([part.whole for part in parts]),
        segments=segments,
        overlap=overlap,
        table_rows=sum(part.rows for part in parts) if first.layout.has_outputs else None,
        dropped=sum(part.dropped for part in parts),
        unscored=sum(part.unscored for part in parts),
        unexplained=sum(part.unexplained for part in parts),
        unused_targets=sum(part.unused_targets for part in parts),
        names=_shared_names(part.names for part in parts),
        label_counts=first.label_counts,
    )


def _of_overlap(rows: Rows) -> Summary | None:
    overlap = None if rows.is_overlap else rows.overlap()
    return None if overlap is None else summary_of(overlap)


def _added(grouped: GroupedRows) -> Breakdown:
    found = [kind.add(grouped) for kind in ACCUMULATORS] if grouped.labels else []
    return Breakdown(grouped.column, grouped.labels, grouped.moments, [*filter(None, found)])


def _merged(parts: list[Breakdown]) -> Breakdown:
    labels = list(dict.fromkeys(chain.from_iterable(part.labels for part in parts)))
    number_of = dict(zip(labels, range(len(labels)), strict=True)).__getitem__
    parts = [part for part in parts if part.labels] or parts[:1]
    numbers = [np.fromiter(map(number_of, p.labels), np.int64, len(p.labels)) for p in parts]
    moments = merge_moments([part.moments for part in parts], np.concatenate(numbers))
    moves = [Regrouping(p.moments, own, moments) for p, own in zip(parts, numbers, strict=True)]
    accumulators = [
        kind.merge(found, moves)
        for kind in ACCUMULATORS
        if (found := all_or_none(part.get(kind) for part in parts))
    ]
    return Breakdown(parts[0].column, labels, moments, accumulators)


def _shared_names(parts: Iterable[dict[str, str]]) -> dict[str, str]:
    """Return the names on which all the parts that have any agree."""
    named = [names for names in parts if names] or [{}]
    return {key: name for key, name in named[0].items() if all(n.get(key) == name for n in named)}
