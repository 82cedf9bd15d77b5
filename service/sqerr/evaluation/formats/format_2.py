"""Format 2, which release 0.2.0 wrote. It is frozen, and only read.

It has no sums of the baseline's loss but its mean, no signs, and no sums by columns that nobody
named. Its evidence on dependence is correlations by lag and a sample of rows, which become the
screen's outcomes here.
"""

import math
from dataclasses import replace
from typing import Annotated, Any, Literal, NotRequired

import numpy as np
from pydantic import Field
from typing_extensions import TypedDict

from sqerr.errors import pointer_to
from sqerr.evaluation.accumulators.base import Accumulator, Reading
from sqerr.evaluation.accumulators.cells import Cells, CellsRecord
from sqerr.evaluation.accumulators.clusters import ClusterLabels
from sqerr.evaluation.accumulators.hash_sample import DistinctIds, DistinctTimes, HashSampleRecord
from sqerr.evaluation.accumulators.listed_rows import RegressedRows, RowRecord, WorstRows
from sqerr.evaluation.accumulators.positions import PositionSums
from sqerr.evaluation.accumulators.records import (
    Count,
    Entries,
    GridLevel,
    Json,
    MomentsRecord,
    NotNegative,
    require,
    validated,
)
from sqerr.evaluation.accumulators.screen import COPIES, POSITION, Screen, Sums
from sqerr.evaluation.accumulators.shards import ShardRecord, Shards
from sqerr.evaluation.accumulators.sort_keys import SortKeys
from sqerr.evaluation.accumulators.timeline import Timeline, TimelineRecord
from sqerr.evaluation.accumulators.times import TimeSums
from sqerr.evaluation.formats import older
from sqerr.evaluation.formats.checks import check_counts, check_segments_add_up, read_groups
from sqerr.evaluation.formats.estimates import with_estimates
from sqerr.evaluation.inference.contrasts import AgainstBaseline
from sqerr.evaluation.inference.independent import by_row
from sqerr.evaluation.layout import Layout
from sqerr.evaluation.losses import CANDIDATE, DIFFERENCE, ERROR, SQUARED
from sqerr.evaluation.segmenting.columns import is_cross
from sqerr.evaluation.summary import Breakdown, Summary, merge_summaries
from sqerr.numerics.arrays import Floats, exponent_of
from sqerr.numerics.design_effect import PowerSums
from sqerr.schema.times import TimeKind

_SEASON = 4.26  # standard errors, above which a correlation at a longer lag counted


class _Format2Breakdown(TypedDict):
    labels: Entries[str | None]
    figures: dict[str, MomentsRecord]
    by_cluster: NotRequired[CellsRecord]
    by_position: NotRequired[CellsRecord]
    by_time: NotRequired[CellsRecord]
    time_level: NotRequired[GridLevel]


class _Level(TypedDict):
    mean: float
    deviation: NotNegative


class _Neighbours(TypedDict):
    correlations: dict[str, Entries[Annotated[float, Field(ge=-1, le=1)]]]
    trend: Annotated[Entries[float], Field(max_length=2)]
    roughness: dict[str, NotNegative]
    levels: dict[str, _Level]


class _Tally(TypedDict):
    whole: _Format2Breakdown
    segments: dict[str, _Format2Breakdown]
    clusters: NotRequired[Entries[str | None]]
    neighbours: NotRequired[_Neighbours]
    times: NotRequired[HashSampleRecord]
    timeline: NotRequired[TimelineRecord]


class _RowCounts(TypedDict):
    smallest: Entries[Count]
    counts: Entries[Count]


class _TimeScale(TypedDict):
    kind: TimeKind
    zone: str | None


class _Format2Summary(TypedDict):
    format: Literal[2]
    fields: Entries[Literal["baseline", "sample_weight", "cluster", "time", "row_id"]]
    lags: NotRequired[Count]
    independent: bool
    names: dict[str, str]
    bins: dict[str, str]
    sort_keys: dict[str, Entries[str]]
    time_scale: NotRequired[_TimeScale]
    n: Count
    dropped: Count
    unscored: Count
    unexplained: Count
    has_format_1_shard: bool
    shards: Entries[ShardRecord]
    ids: NotRequired[HashSampleRecord]
    row_counts: NotRequired[_RowCounts]
    scored: _Tally
    overlap: NotRequired[_Tally]
    worst_limit: Count
    worst_rows: Entries[RowRecord]
    regressed_rows: Entries[RowRecord]


def load(given: Json, pointer: str) -> Summary:
    """Read a summary of this format."""
    stored: _Format2Summary = validated(_Format2Summary, given, pointer)
    layout = Layout(
        fields=frozenset(stored["fields"]),
        lags=stored.get("lags"),
        is_independent=stored["independent"],
        bins=stored["bins"],
    )
    overlap = None
    if "overlap" in stored:
        overlap = _tally(stored, stored["overlap"], layout, f"{pointer}/overlap")
    own = layout.without_baseline() if overlap else layout
    summary = replace(
        _tally(stored, stored["scored"], own, f"{pointer}/scored"),
        layout=layout,
        overlap=overlap,
        dropped=stored["dropped"],
        unscored=stored["unscored"],
        unexplained=stored["unexplained"],
        names=stored["names"],
    )
    check_counts(summary, stored["n"], pointer)
    if summary.n:
        summary = _with_all_else(with_estimates(summary), stored, pointer)
    return merge_summaries([summary])


def _tally(summary: _Format2Summary, stored: _Tally, layout: Layout, pointer: str) -> Summary:
    def breakdown(record: _Format2Breakdown, column: str | None, place: str) -> Breakdown:
        reading = read_groups(record["labels"], record["figures"], layout, column, place)
        is_crossed = column is not None and is_cross(column, stored["segments"])
        labels = older.respelled(reading.labels, is_crossed=is_crossed)
        found = _sums(record, stored.get("clusters", []), reading) if labels else []
        if column is None and labels and "times" in stored and "time_scale" in summary:
            times: Any = {**stored["times"], **summary["time_scale"]}
            found.append(DistinctTimes.from_record(times, reading))
        if column is None and labels and "timeline" in stored:
            spans = reading._replace(pointer=f"{pointer}/timeline")
            found.append(Timeline.from_record(stored["timeline"], spans))
        return Breakdown(column, labels, reading.moments, found)

    whole = breakdown(stored["whole"], None, f"{pointer}/whole")
    segments = {
        name: breakdown(record, name, pointer + pointer_to("segments", name))
        for name, record in stored["segments"].items()
    }
    found = Summary(layout=layout, whole=whole, segments=segments)
    check_segments_add_up(found, pointer)
    return found


def _sums(
    stored: _Format2Breakdown, clusters: list[str | None], reading: Reading
) -> list[Accumulator]:
    found: list[Accumulator] = []
    if "by_cluster" in stored:
        place = reading.at("by_cluster")
        cells = Cells.from_record(stored["by_cluster"], place)
        cells = cells.numbered(np.full(len(reading.labels), len(clusters)), place.pointer)
        found.append(older.cluster_sums(cells, clusters))
    if "by_time" in stored and "time_level" in stored:
        cells = Cells.from_record(stored["by_time"], reading.at("by_time"))
        found.append(TimeSums(cells, stored["time_level"]))
    if "by_position" in stored:
        found.append(PositionSums.from_record(stored["by_position"], reading.at("by_position")))
    return found


def _with_all_else(summary: Summary, stored: _Format2Summary, pointer: str) -> Summary:
    reading = Reading(summary.layout, [None], summary.whole.moments, pointer)

    def listed(rows: list[RowRecord]) -> Any:
        for row in rows:
            for name, label in row["segments"].items():
                is_crossed = is_cross(name, summary.segments)
                [row["segments"][name]] = older.respelled([label], is_crossed=is_crossed)
        return {"limit": stored["worst_limit"], "rows": rows}

    found: list[Accumulator] = [
        WorstRows.from_record(listed(stored["worst_rows"]), reading.at("worst_rows")),
        Shards.from_record({"shards": stored["shards"]}, reading),
    ]
    if not stored["has_format_1_shard"]:
        found.append(RegressedRows.from_record(listed(stored["regressed_rows"]), reading))
    if "ids" in stored:
        found.append(DistinctIds.from_record(stored["ids"], reading))
    if "clusters" in stored["scored"]:
        found.append(ClusterLabels.of(older.respelled(stored["scored"]["clusters"])))
    if "neighbours" in stored["scored"]:
        found.append(_screen(summary, stored))

    segments = dict(summary.segments)
    for name, keys in stored["sort_keys"].items():
        place = pointer + pointer_to("sort_keys", name)
        require(
            name in segments and len(keys) == len(segments[name].labels), "has no labels", place
        )
        segments[name] = segments[name].with_(SortKeys(keys))
    return replace(summary, whole=summary.whole.with_(*found), segments=segments)


def _screen(summary: Summary, stored: _Format2Summary) -> Screen:
    neighbours = stored["scored"]["neighbours"]
    n, layout = summary.n, summary.layout
    is_sorted = len(set(neighbours["trend"])) == 2
    if is_sorted:
        correlation = max(neighbours["roughness"].values(), default=1.0) - 1
    else:
        by_lag = [*neighbours["correlations"].values()]
        by_lag += (
            stored.get("overlap", stored["scored"])
            .get("neighbours", neighbours)["correlations"]
            .values()
        )
        seasons = [r for each in by_lag for r in each[1:] if r > _SEASON / math.sqrt(n)]
        correlation = max([each[0] for each in by_lag if each] + seasons, default=0.0)
    screen = older.screen_of_correlation(min(correlation, 1.0), n, layout)
    if (copies := _copies(stored.get("row_counts", {"counts": []})["counts"])) > 1:
        freedom = max(n / copies - 1, 1)
        outcome = older.same_effect((n - 1) / freedom, freedom, n, layout)
        screen = replace(screen, outcomes={**screen.outcomes, COPIES: outcome})
    sums = None if is_sorted else _by_position(summary, neighbours["levels"])
    return replace(screen, sums={POSITION: sums}) if sums else screen


def _copies(counts: list[int]) -> int:
    """Return how often the sampled rows repeat, if more agree on it than by chance, or else 1."""
    from scipy.special import bdtrc

    values, rows_with = np.unique([1, *counts], return_counts=True)
    chance = bdtrc(rows_with.max() - 1, len(counts) + 1, 1 / 3)
    return int(values[rows_with.argmax()]) if chance < 1e-7 else 1


def _by_position(summary: Summary, levels: dict[str, _Level]) -> Sums | None:
    """The power sums of each stretch, as if it had the bias and the variances of all the rows."""
    whole, n = summary.whole, summary.n
    positions, own = whole.get(PositionSums), by_row(whole.moments, SQUARED)
    if positions is None or own is None or summary.overlap or SQUARED not in positions.cells.z:
        return None
    cells = positions.cells
    means, errors = [whole.moments[SQUARED].mean], [own.value]
    biases, z = [whole.moments[ERROR].mean], [cells.z[SQUARED]]
    gap: Floats = np.zeros(1)
    if summary.layout.has_baseline:
        contrast = AgainstBaseline(whole, CANDIDATE)
        rows = contrast.row_errors()
        if rows is None or DIFFERENCE not in cells.z or "baseline_error" not in levels:
            return None
        means.append(contrast.baseline)
        errors = [rows.candidate * contrast.candidate, rows.baseline * contrast.baseline]
        biases.append(np.array([levels["baseline_error"]["mean"]]))
        z.append(z[0] - cells.z[DIFFERENCE])
        gap = rows.difference.value

    exponent = exponent_of(math.sqrt(np.max(means)))
    mean, error, deviations, gap = (np.ldexp(x, -2 * exponent) for x in (means, errors, z, gap))
    counts = np.diff(cells.place, append=n)
    losses = counts * mean + n * deviations
    squares = counts * (n * error**2 - mean**2) + 2 * mean * losses
    covariance = n * (error[:-1] ** 2 + error[1:] ** 2 - gap**2) / 2
    products = counts * (covariance - mean[:-1] * mean[1:])
    products += mean[:-1] * losses[1:] + mean[1:] * losses[:-1]
    table = np.vstack([counts, counts * np.ldexp(biases, -exponent), losses, squares, products])
    return Sums.of(
        cells.place.astype(np.float64), PowerSums(table.T, np.full(len(means), exponent))
    )
