"""All the sums of one set of rows, and how those of several sets merge."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from itertools import chain
from typing import NamedTuple

import numpy as np

from sqerr.evaluation.dependence.cells import GroupedRows, Regrouping
from sqerr.evaluation.dependence.clusters import ClusterSums
from sqerr.evaluation.dependence.grid import EXACT, TimeGrid
from sqerr.evaluation.dependence.hash_sample import HashSample
from sqerr.evaluation.dependence.independent import PairSums
from sqerr.evaluation.dependence.neighbours import Neighbours
from sqerr.evaluation.dependence.times import DeferredPositionSums, PositionSums, TimeSums
from sqerr.evaluation.figures import TARGET, Figure, Figures, Predictions, counted, merge_figures
from sqerr.evaluation.layout import Layout
from sqerr.evaluation.timeline import Timeline
from sqerr.numerics.arrays import Floats, Ints, all_or_none
from sqerr.numerics.fingerprints import hash_rows
from sqerr.numerics.runs import Groups
from sqerr.numerics.scores import ErrorMoments

LabelTexts = list[str | None]


class LabelledRows(NamedTuple):
    predictions: Predictions
    segments: Mapping[str, Groups]
    clusters: Groups | None
    times: Floats | None


@dataclass(frozen=True)
class Breakdown:
    """The sums of each label in a segment column. The whole is a column with one label, None."""

    labels: LabelTexts
    figures: Figures
    by_cluster: ClusterSums | None = None
    by_time: TimeSums | None = None
    by_position: PositionSums | None = None
    by_pair: PairSums | None = None

    @property
    def counts(self) -> Ints:
        return counted(self.figures).count


@dataclass(frozen=True, kw_only=True)
class Tally:
    whole: Breakdown  # without a label if there is no row
    segments: dict[str, Breakdown]
    clusters: LabelTexts | None
    times: HashSample | None = None
    neighbours: Neighbours | None
    timeline: Timeline | None = None

    @property
    def n(self) -> int:
        return sum(self.whole.counts.tolist())

    @property
    def distinct_times(self) -> float:
        """Without times, each row has its own."""
        by_time = self.whole.by_time
        if by_time is None or self.times is None:
            return self.n
        bins = len(by_time.cells.place)
        return bins if by_time.level == EXACT else min(max(self.times.distinct, bins), self.n)

    def error_moments(self, model: str) -> ErrorMoments:
        figures = self.whole.figures
        return ErrorMoments(
            target=figures[TARGET],
            error=figures[Figure("error", model)],
            absolute=figures[Figure("absolute", model)],
            squared=figures[Figure("squared", model)],
        )


def tally(rows: LabelledRows, layout: Layout, *, is_batch: bool) -> Tally:
    """The tally of a batch will merge or be stored. Any other may keep hold of the rows."""
    predictions = rows.predictions
    grid = None if rows.times is None else TimeGrid.of(rows.times)

    def breakdown(labels: LabelTexts, grouped: GroupedRows) -> Breakdown:
        if not grouped.tested:
            return Breakdown(labels, grouped.figures)
        by_time = None
        by_position = None
        if layout.is_serial and grid is not None:
            by_time = TimeSums.of(grouped, grid)
        elif layout.is_serial or layout.is_undeclared:
            by_position = PositionSums.of(grouped) if is_batch else DeferredPositionSums(grouped)
        needs_pairs = layout.is_ranking and layout.needs_row_spread
        return Breakdown(
            labels,
            grouped.figures,
            by_cluster=None if rows.clusters is None else ClusterSums.of(grouped, rows.clusters),
            by_time=by_time,
            by_position=by_position,
            by_pair=PairSums.of(grouped) if needs_pairs else None,
        )

    as_one = GroupedRows(
        predictions, None, _whole_figures(predictions, layout), layout.tested("whole")
    )
    segments = {}
    by_column = predictions.figures_by(layout.orders("segment"), list(rows.segments.values()))
    for (name, groups), figures in zip(rows.segments.items(), by_column, strict=True):
        grouped = GroupedRows(predictions, groups.codes, figures, layout.tested("segment"))
        segments[name] = breakdown(groups.names, grouped)
    return Tally(
        whole=breakdown([None] if len(predictions) else [], as_one),
        segments=segments,
        clusters=None if rows.clusters is None else rows.clusters.names,
        times=None if grid is None else HashSample.of(hash_rows([grid.distinct])),
        neighbours=Neighbours.of(predictions) if layout.is_undeclared else None,
        timeline=None if grid is None or layout.is_ranking else Timeline.of(predictions, grid),
    )


def _whole_figures(rows: Predictions, layout: Layout) -> Figures:
    """What the scores rest on comes from `score`'s own kernel, so that they have the same bits."""
    orders = layout.orders("whole")
    scored = {}
    for model, predicted in rows.models.items():
        moments = ErrorMoments.of(rows.y_true, predicted, rows.weights)
        scored[TARGET] = moments.target
        scored[Figure("error", model)] = moments.error
        scored[Figure("absolute", model)] = moments.absolute
        scored[Figure("squared", model)] = moments.squared
    lacking = {
        figure: order
        for figure, order in orders.items()
        if figure not in scored or (order > 1 and scored[figure].second is None)
    }
    figures = rows.figures(lacking)
    for figure in scored.keys() & figures.keys():
        scored[figure].second = figures[figure].second
        scored[figure].third = figures[figure].third
    figures |= scored
    return {figure: figures[figure] for figure in orders}


def merge_tallies(parts: Sequence[Tally]) -> Tally:
    """The tally of all the parts' rows, in that order. Only what every part has is kept."""
    clusters = None
    cluster_numbers = list[Ints]()
    if labels := all_or_none(part.clusters for part in parts):
        clusters, cluster_numbers = _merge_labels(labels)
    whole = _merge_breakdowns([part.whole for part in parts], cluster_numbers, EXACT)
    level = whole.by_time.level if whole.by_time else EXACT
    times = all_or_none(part.times for part in parts)
    neighbours = all_or_none(part.neighbours for part in parts)
    timelines = all_or_none(part.timeline for part in parts)
    return Tally(
        whole=whole,
        segments={
            name: _merge_breakdowns([part.segments[name] for part in parts], cluster_numbers, level)
            for name in parts[0].segments
        },
        clusters=clusters,
        times=HashSample.merge(times) if times else None,
        neighbours=Neighbours.merge(neighbours) if neighbours else None,
        timeline=Timeline.merge(timelines) if timelines else None,
    )


def _merge_breakdowns(
    parts: list[Breakdown], cluster_numbers: list[Ints], time_level: int
) -> Breakdown:
    labels, numbers = _merge_labels([part.labels for part in parts])
    figures = merge_figures([part.figures for part in parts], np.concatenate(numbers))
    moves = [Regrouping(p.figures, own, figures) for p, own in zip(parts, numbers, strict=True)]
    clusters = all_or_none(part.by_cluster for part in parts)
    times = all_or_none(part.by_time for part in parts)
    positions = all_or_none(part.by_position for part in parts)
    pairs = all_or_none(part.by_pair for part in parts)
    return Breakdown(
        labels,
        figures,
        by_cluster=ClusterSums.merge(clusters, moves, cluster_numbers) if clusters else None,
        by_time=TimeSums.merge(times, moves, time_level) if times else None,
        by_position=PositionSums.merge(positions, moves) if positions else None,
        by_pair=PairSums.merge(pairs, moves) if pairs else None,
    )


def _merge_labels(parts: list[LabelTexts]) -> tuple[LabelTexts, list[Ints]]:
    """The distinct labels, and for each part, its labels' numbers among those."""
    distinct = list(dict.fromkeys(chain.from_iterable(parts)))
    number_of = dict(zip(distinct, range(len(distinct)), strict=True)).__getitem__
    return distinct, [np.fromiter(map(number_of, part), np.int64, len(part)) for part in parts]
