"""Format 1, and its migration.

It has no sums by time or position, no sample of ids, no regressed rows, and less for each segment.
It dropped the rows that lacked a baseline, and does not tell them from those without a target.
"""

import hashlib
from dataclasses import replace
from functools import cache
from typing import Any, Literal

import numpy as np
from pydantic import TypeAdapter, with_config
from typing_extensions import TypedDict

from sqerr.errors import pointer_to
from sqerr.evaluation.dependence.cells import Cells
from sqerr.evaluation.dependence.clusters import ClusterSums
from sqerr.evaluation.dependence.neighbours import Neighbours, lags_of, watched
from sqerr.evaluation.figures import DIFFERENCE, ERROR, SQUARED, TARGET, Figure, Figures, counted
from sqerr.evaluation.layout import Layout, Level
from sqerr.evaluation.listed_rows import ListedRow
from sqerr.evaluation.stored.format_2 import (
    STRICT,
    Column,
    Correlation,
    Count,
    Positive,
    StoredMoments,
)
from sqerr.evaluation.stored.moments import (
    check_adds_up,
    check_figures_add_up,
    check_labels,
    read_figures,
    read_moments,
    require,
)
from sqerr.evaluation.summary import Shard, Summary, merge_summaries
from sqerr.evaluation.tally import Breakdown, Tally
from sqerr.numerics.arrays import Ints
from sqerr.numerics.fingerprints import Fingerprint, hash_rows
from sqerr.numerics.moments import pool
from sqerr.schema.labels import canonical_labels

# So many rows have the same means by chance too seldom for it to be seen.
_TELLING_ROWS = 1_000


@with_config(STRICT)
class _Breakdown(TypedDict):
    labels: Column[str | None]
    figures: dict[str, StoredMoments]


@with_config(STRICT)
class _Cells(TypedDict):
    segment: Column[Count]
    cluster: Column[Count]
    difference: StoredMoments


@with_config(STRICT)
class _Row(TypedDict):
    row: Count
    row_id: str | None
    source: str | None
    y_true: float
    y_pred: float
    weight: Positive


@with_config(STRICT)
class _Summary(TypedDict):
    format: Literal[1]
    fields: Column[Literal["baseline", "sample_weight", "cluster", "row_id"]]
    n: Count
    dropped: Count
    unpredicted: Count
    whole: dict[str, StoredMoments]
    segments: dict[str, _Breakdown]
    clusters: _Breakdown | None
    cells: dict[str, _Cells]
    neighbour_pairs: Count
    neighbour_correlation: Correlation
    worst_limit: Count
    worst_rows: Column[_Row]


def orders(layout: Layout, level: Level) -> dict[Figure, int]:
    if level == "whole":
        return layout.orders(level)
    today = layout.orders(level).items()
    return {ERROR: 1, SQUARED: 1} | {
        figure: order
        for figure, order in today
        if figure.quantity == "difference" or figure.model is None
    }


def tested(layout: Layout, level: Level) -> list[Figure]:
    return [figure for figure in layout.tested(level) if level == "whole" or figure != SQUARED]


def likeness(summary: Summary) -> int:
    """A digest of what every format holds. Format 1 has none of the rows themselves.

    It covers the compared rows, since format 1 dropped the others.
    """
    tally = summary.compared
    figures = tally.whole.figures
    numbers = [figures[TARGET].largest, figures[TARGET].variance, figures[ERROR].largest]
    numbers += [figures[TARGET].mean, figures[SQUARED].mean]
    rounded = [f"{number:.8e}" for number in np.concatenate(numbers)]
    labels = sorted(str(x) for column in tally.segments.values() for x in column.labels)
    ids = [row.row_id for row in summary.worst if row.baseline is not None or not summary.overlap]
    text = repr([tally.n, rounded, labels, ids[:1]])
    return int.from_bytes(hashlib.blake2b(text.encode(), digest_size=8).digest())


def validate(given: Any) -> _Summary:
    """Raises pydantic's `ValidationError` where `given` does not have the format's shape."""
    return _adapter().validate_python(given)


def migrate(stored: _Summary, pointer: str) -> Summary:
    layout = Layout.of_fields(stored["fields"])
    scored = _tally(stored, layout, pointer)
    require(scored.n == stored["n"], "is not the count of the rows in whole", f"{pointer}/n")
    require(
        stored["unpredicted"] <= stored["dropped"], "is above dropped", f"{pointer}/unpredicted"
    )
    is_complete = len(stored["worst_rows"]) == min(stored["worst_limit"], scored.n)
    require(is_complete, "does not have worst_limit rows", f"{pointer}/worst_rows")

    could_hide_errors = layout.has_baseline or layout.has_weights or layout.has_cluster
    ids = canonical_labels([row["row_id"] for row in stored["worst_rows"]])
    summary = Summary(
        layout=layout,
        scored=scored,
        dropped=stored["dropped"],
        unscored=stored["unpredicted"],
        unexplained=stored["dropped"] - stored["unpredicted"] if could_hide_errors else 0,
        has_format_1_shard=True,
        worst_limit=stored["worst_limit"],
        worst=[
            ListedRow(**row, baseline=None, segments={})._replace(row_id=row_id)
            for row, row_id in zip(stored["worst_rows"], ids, strict=True)
        ],
    )
    # Merging joins the labels that now have one spelling.
    summary = merge_summaries([summary])
    return replace(summary, shards=[_shard(summary)] if summary.n else [])


@cache
def _adapter() -> TypeAdapter[_Summary]:
    return TypeAdapter(_Summary)


def _shard(summary: Summary) -> Shard:
    targets = np.array([row.y_true for row in summary.worst])
    largest = float(summary.scored.whole.figures[TARGET].largest[0])
    is_telling = (
        summary.n >= _TELLING_ROWS
        or any(row.row_id for row in summary.worst)
        or len(repr(largest)) > 12
        or Fingerprint.of(hash_rows([targets]), targets).is_telling
    )
    sources = {row.source for row in summary.worst}
    name = sources.pop() if len(sources) == 1 else None
    return Shard(name, Fingerprint(likeness(summary), summary.n, is_telling))


def _tally(stored: _Summary, layout: Layout, pointer: str) -> Tally:
    size = min(stored["n"], 1)
    figures = read_figures(stored["whole"], orders(layout, "whole"), size, f"{pointer}/whole")
    whole = Breakdown([None] * size, figures)
    segments = {
        name: _column(
            each, orders(layout, "segment"), whole, pointer + pointer_to("segments", name)
        )
        for name, each in stored["segments"].items()
    }
    has_cluster = stored["clusters"] is not None
    require(has_cluster == layout.has_cluster, "contradicts fields", f"{pointer}/clusters")
    celled = segments.keys() if layout.has_cluster and layout.has_baseline else set()
    require(stored["cells"].keys() == celled, "contradicts fields", f"{pointer}/cells")
    if stored["clusters"] is None:
        neighbours = _neighbours(stored["neighbour_correlation"], stored["n"], layout)
        return Tally(whole=whole, segments=segments, clusters=None, neighbours=neighbours)

    means = dict.fromkeys(tested(layout, "whole"), 1)
    clusters = _column(stored["clusters"], means, whole, f"{pointer}/clusters")
    numbers = np.arange(len(clusters.labels))
    whole = _with_clusters(whole, clusters.figures, np.zeros_like(numbers), numbers)
    for name, cells in stored["cells"].items():
        place = pointer + pointer_to("cells", name)
        segments[name] = _with_cells(segments[name], cells, len(numbers), place)
    return Tally(whole=whole, segments=segments, clusters=clusters.labels, neighbours=None)


def _column(
    stored: _Breakdown, wanted: dict[Figure, int], whole: Breakdown, pointer: str
) -> Breakdown:
    check_labels(stored["labels"], f"{pointer}/labels")
    figures = read_figures(stored["figures"], wanted, len(stored["labels"]), f"{pointer}/figures")
    check_figures_add_up(figures, whole.figures, f"{pointer}/figures")
    return Breakdown(canonical_labels(stored["labels"]), figures)


def _with_cells(column: Breakdown, stored: _Cells, clusters: int, pointer: str) -> Breakdown:
    segment, cluster = np.array(stored["segment"], np.int64), np.array(stored["cluster"], np.int64)
    difference = read_moments(stored["difference"], 1, len(segment), f"{pointer}/difference")
    is_known = (segment < len(column.labels)).all() and (cluster < clusters).all()
    require(is_known and len(cluster) == len(segment), "points past the labels", pointer)
    require((np.diff(segment * clusters + cluster) > 0).all(), "is not in order", pointer)
    check_adds_up(pool(difference, segment), column.figures[DIFFERENCE], pointer)
    return _with_clusters(column, {DIFFERENCE: difference}, segment, cluster)


def _with_clusters(column: Breakdown, cells: Figures, group: Ints, cluster: Ints) -> Breakdown:
    share = counted(cells).weight_over(counted(column.figures)[group])
    z = {f: share * moments.mean_minus(column.figures[f][group]) for f, moments in cells.items()}
    return replace(column, by_cluster=ClusterSums(Cells(group, cluster, share, z)))


def _neighbours(correlation: float, rows: int, layout: Layout) -> Neighbours:
    """Format 1 has one correlation, at lag 1. It stands for every series."""
    correlations = {}
    for figure in watched(layout.models, has_baseline=layout.has_baseline):
        correlations[figure] = np.zeros(lags_of(figure))
        correlations[figure][0] = correlation
    return Neighbours(rows, correlations, trend=None, roughness={})
