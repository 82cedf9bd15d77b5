"""Read the sums of format 2, and refuse those that no rows could have made."""

from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from sqerr.errors import pointer_to
from sqerr.evaluation.dependence import neighbours
from sqerr.evaluation.dependence.cells import Cells
from sqerr.evaluation.dependence.clusters import ClusterSums
from sqerr.evaluation.dependence.hash_sample import HashSample
from sqerr.evaluation.dependence.neighbours import Neighbours, Trend, lags_of, watched
from sqerr.evaluation.dependence.times import PositionSums, TimeSums
from sqerr.evaluation.figures import ERROR, Figure
from sqerr.evaluation.layout import Layout, Level
from sqerr.evaluation.stored import format_1
from sqerr.evaluation.stored.format_2 import (
    FIGURES,
    KEYS,
    StoredBreakdown,
    StoredCells,
    StoredHashes,
    StoredNeighbours,
    StoredTally,
    StoredTimeline,
)
from sqerr.evaluation.stored.moments import (
    SLACK,
    check_figures_add_up,
    check_labels,
    read_figures,
    require,
)
from sqerr.evaluation.tally import Breakdown, Tally
from sqerr.evaluation.timeline import Timeline, span_orders
from sqerr.numerics.arrays import Ints


@dataclass(frozen=True)
class TallyReader:
    """Reads the sums that the layout needs, and passes over any others."""

    layout: Layout
    is_old: bool  # some rows came in format 1, so only what that has is there

    def tally(self, stored: StoredTally, pointer: str) -> Tally:
        layout = self.layout
        clusters = needed(stored, "clusters", pointer) if layout.has_cluster else None
        check_labels(clusters or [], f"{pointer}/clusters")
        count = len(clusters or ())
        require(stored["whole"]["labels"] in ([], [None]), "is not null", f"{pointer}/whole/labels")
        whole = self._breakdown(stored["whole"], "whole", count, f"{pointer}/whole")
        segments = {}
        for name, each in stored["segments"].items():
            place = pointer + pointer_to("segments", name)
            segments[name] = self._breakdown(each, "segment", count, place)
            check_figures_add_up(segments[name].figures, whole.figures, f"{place}/figures")
        found = Tally(whole=whole, segments=segments, clusters=clusters, neighbours=None)
        if layout.is_undeclared:
            in_order = needed(stored, "neighbours", pointer)
            found = replace(found, neighbours=self._neighbours(in_order, found.n, pointer))
        if layout.has_time:
            timeline = self._timeline(needed(stored, "timeline", pointer), whole, pointer)
            times = read_hashes(needed(stored, "times", pointer))
            found = replace(found, times=times, timeline=timeline)
        return found

    def _breakdown(
        self, stored: StoredBreakdown, level: Level, clusters: int, pointer: str
    ) -> Breakdown:
        layout = self.layout
        labels = stored["labels"]
        check_labels(labels, f"{pointer}/labels")
        orders = format_1.orders(layout, level) if self.is_old else layout.orders(level)
        tested = format_1.tested(layout, level) if self.is_old else layout.tested(level)
        figures = read_figures(stored["figures"], orders, len(labels), f"{pointer}/figures")
        found = Breakdown(labels, figures)

        def cells(key: str, places: Ints | None = None) -> Cells:
            return _cells(needed(stored, key, pointer), found, tested, places, f"{pointer}/{key}")

        if layout.has_cluster and tested:
            places = np.full(len(labels), clusters)
            found = replace(found, by_cluster=ClusterSums(cells("by_cluster", places)))
        if layout.is_serial and layout.has_time:
            time_level = needed(stored, "time_level", pointer)
            found = replace(found, by_time=TimeSums(cells("by_time"), time_level))
        elif (layout.is_serial or layout.is_undeclared) and not self.is_old:
            found = replace(found, by_position=PositionSums(cells("by_position", found.counts)))
        return found

    def _neighbours(self, stored: StoredNeighbours, rows: int, pointer: str) -> Neighbours:
        figures = watched(self.layout.models, has_baseline=self.layout.has_baseline)
        lags = {KEYS[figure]: lags_of(figure) for figure in figures}
        correlations = stored["correlations"]
        roughness = stored["roughness"]
        levels = stored["levels"]
        conditions = [
            KEYS[ERROR] in correlations,
            all(len(each) == lags.get(key) for key, each in correlations.items()),
            roughness.keys() | levels.keys() <= lags.keys(),
            len(stored["trend"]) != 1,
        ]
        require(all(conditions), "is malformed", f"{pointer}/neighbours")
        return Neighbours(
            rows=rows,
            correlations={FIGURES[key]: np.array(each) for key, each in correlations.items()},
            trend=Trend(*stored["trend"]) if stored["trend"] else None,
            roughness={FIGURES[key]: each for key, each in roughness.items()},
            levels={FIGURES[key]: neighbours.Level(**each) for key, each in levels.items()},
        )

    def _timeline(self, stored: StoredTimeline, whole: Breakdown, pointer: str) -> Timeline:
        first = np.array(stored["first"])
        last = np.array(stored["last"])
        place = f"{pointer}/timeline"
        is_in_order = len(first) == len(last) and (first <= last).all()
        require(is_in_order and (last[:-1] < first[1:]).all(), "is not in order", place)
        orders = span_orders(has_baseline=self.layout.has_baseline)
        figures = read_figures(stored["figures"], orders, len(first), f"{place}/figures")
        check_figures_add_up(figures, whole.figures, f"{place}/figures")
        return Timeline(stored["level"], first, last, figures)


def _cells(
    stored: StoredCells, column: Breakdown, tested: list[Figure], places: Ints | None, pointer: str
) -> Cells:
    """`places` bounds the whole numbers that each group's cells lie at. None allows any time."""
    sizes = stored["sizes"]
    keys = {KEYS[figure] for figure in tested}
    require(stored["z"].keys() == keys, f"must hold {', '.join(sorted(keys))}", f"{pointer}/z")
    lengths = {len(each) for each in (stored["place"], stored["share"], *stored["z"].values())}
    is_whole = len(sizes) == len(column.labels) and all(sizes) and lengths == {sum(sizes)}
    require(is_whole, "does not count the cells of each label", f"{pointer}/sizes")

    group = np.repeat(np.arange(len(sizes)), np.array(sizes, np.intp))
    place = np.array(stored["place"])
    is_rising = (place[:-1] < place[1:]) | (group[:-1] < group[1:])
    require(is_rising.all(), "is not in order", f"{pointer}/place")
    if places is not None:
        is_known = (place >= 0) & (place < places[group]) & (place == np.floor(place))
        require(is_known.all(), "points nowhere", f"{pointer}/place")
        place = place.astype(np.int64)
    z = {figure: np.array(stored["z"][KEYS[figure]], np.float64) for figure in tested}
    cells = Cells(group, place, np.array(stored["share"], np.float64), z)

    is_whole = (np.abs(cells.runs.sum(cells.share) - 1) <= SLACK).all()
    require(is_whole, "does not add up to 1", f"{pointer}/share")
    for figure, sums in z.items():
        is_centred = np.abs(cells.runs.sum(sums)) <= SLACK * column.figures[figure].largest
        require(is_centred.all(), "does not add up to 0", f"{pointer}/z/{KEYS[figure]}")
    return cells


def needed(stored: Any, key: str, pointer: str) -> Any:
    require(key in stored, "is missing", f"{pointer}/{key}")
    return stored[key]


def read_hashes(stored: StoredHashes) -> HashSample:
    return HashSample(np.array(stored["smallest"], np.int64), stored["has_repeats"])
