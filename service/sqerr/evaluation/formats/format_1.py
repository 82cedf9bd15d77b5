"""Format 1, which release 0.1.0 wrote. It is frozen, and only read.

It has no sums by time or position, no sample of ids, no regressed rows, and less for each segment.
It dropped the rows that lacked a baseline, and does not tell them from those without a target.
"""

import hashlib
from dataclasses import replace
from typing import Annotated, Literal

import numpy as np
from pydantic import Field
from typing_extensions import TypedDict

from sqerr.errors import pointer_to
from sqerr.evaluation.accumulators.cells import Cells
from sqerr.evaluation.accumulators.clusters import ClusterLabels
from sqerr.evaluation.accumulators.hash_sample import DistinctIds
from sqerr.evaluation.accumulators.listed_rows import ListedRow, WorstRows
from sqerr.evaluation.accumulators.records import (
    Count,
    Entries,
    Json,
    MomentsRecord,
    Positive,
    check_adds_up,
    check_labels,
    check_losses_add_up,
    moments_from_record,
    read_moments,
    require,
    validated,
)
from sqerr.evaluation.accumulators.shards import Shard, Shards
from sqerr.evaluation.formats import older
from sqerr.evaluation.formats.checks import check_counts, check_segments_add_up, read_groups
from sqerr.evaluation.formats.estimates import with_estimates
from sqerr.evaluation.layout import Layout
from sqerr.evaluation.losses import DIFFERENCE, ERROR, SQUARED, TARGET, MomentsByStatistic, counted
from sqerr.evaluation.summary import Breakdown, Summary, merge_summaries
from sqerr.numerics.arrays import Ints
from sqerr.numerics.fingerprints import Fingerprint, hash_rows
from sqerr.numerics.moments import pool
from sqerr.schema.labels import Labels

# So many rows have the same means by chance too seldom for it to be seen.
_TELLING_ROWS = 1_000


class _Format1Breakdown(TypedDict):
    labels: Entries[str | None]
    figures: dict[str, MomentsRecord]


class _Cells(TypedDict):
    segment: Entries[Count]
    cluster: Entries[Count]
    difference: MomentsRecord


class _Row(TypedDict):
    row: Count
    row_id: str | None
    source: str | None
    y_true: float
    y_pred: float
    weight: Positive


class _Format1Summary(TypedDict):
    format: Literal[1]
    fields: Entries[Literal["baseline", "sample_weight", "cluster", "row_id"]]
    n: Count
    dropped: Count
    unpredicted: Count
    whole: dict[str, MomentsRecord]
    segments: dict[str, _Format1Breakdown]
    clusters: _Format1Breakdown | None
    cells: dict[str, _Cells]
    neighbour_pairs: Count
    neighbour_correlation: Annotated[float, Field(ge=-1, le=1)]
    worst_limit: Count
    worst_rows: Entries[_Row]


def load(given: Json, pointer: str) -> Summary:
    """Read a summary of this format."""
    stored: _Format1Summary = validated(_Format1Summary, given, pointer)
    layout = Layout(fields=frozenset(stored["fields"]))
    has_cluster = stored["clusters"] is not None
    require(has_cluster == layout.has_cluster, "contradicts fields", f"{pointer}/clusters")
    unexplained = stored["dropped"] - stored["unpredicted"]
    require(unexplained >= 0, "is above dropped", f"{pointer}/unpredicted")

    def breakdown(record: _Format1Breakdown, column: str | None, place: str) -> Breakdown:
        reading = read_groups(
            record["labels"],
            record["figures"],
            layout,
            column,
            place,
            "" if column is None else "/figures",
        )
        return Breakdown(column, older.respelled(reading.labels), reading.moments)

    labels: list[str | None] = [None] if stored["n"] else []
    summary = Summary(
        layout=layout,
        whole=breakdown({"labels": labels, "figures": stored["whole"]}, None, f"{pointer}/whole"),
        segments={
            name: breakdown(record, name, pointer + pointer_to("segments", name))
            for name, record in stored["segments"].items()
        },
        dropped=stored["dropped"],
        unscored=stored["unpredicted"],
        unexplained=unexplained if layout.fields - {"row_id"} else 0,
    )
    check_segments_add_up(summary, pointer)
    check_counts(summary, stored["n"], pointer)
    if not summary.n:
        return summary
    if stored["clusters"] is not None:
        summary = _with_clusters(summary, stored["clusters"], stored["cells"], pointer)
    summary = with_estimates(merge_summaries([_with_rows(summary, stored, pointer)]))
    return replace(summary, whole=summary.whole.with_(Shards([_shard(summary)])))


def likeness(summary: Summary) -> int:
    """Return a digest of what every format holds. This one has none of the rows themselves.

    It covers the compared rows, since this format dropped the others.
    """
    compared = summary.compared
    moments = compared.whole.moments
    numbers = [moments[TARGET].largest, moments[TARGET].variance, moments[ERROR].largest]
    numbers += [moments[TARGET].mean, moments[SQUARED].mean]
    rounded = [f"{number:.8e}" for number in np.concatenate(numbers)]
    labels = sorted(str(x) for column in compared.segments.values() for x in column.labels)
    ids = [row.row_id for row in _worst(summary) if row.baseline is not None or not summary.overlap]
    text = repr([compared.n, rounded, labels, ids[:1]])
    return int.from_bytes(hashlib.blake2b(text.encode(), digest_size=8).digest())


def _worst(summary: Summary) -> list[ListedRow]:
    worst = summary.whole.get(WorstRows)
    return worst.rows if worst else []


def _with_rows(summary: Summary, stored: _Format1Summary, pointer: str) -> Summary:
    limit, rows = stored["worst_limit"], stored["worst_rows"]
    require(
        len(rows) == min(limit, summary.n),
        "does not have worst_limit rows",
        f"{pointer}/worst_rows",
    )
    ids = older.respelled([row["row_id"] for row in rows])
    listed = [
        ListedRow.of({**row, "row_id": row_id, "baseline": None, "segments": {}})
        for row, row_id in zip(rows, ids, strict=True)
    ]
    whole = summary.whole.with_(WorstRows.of(limit, listed))
    if summary.layout.is_undeclared:
        correlation = stored["neighbour_correlation"]
        whole = whole.with_(older.screen_of_correlation(correlation, summary.n, summary.layout))
        if "row_id" in summary.layout.fields:
            given = Labels.of([each for each in ids if each is not None], "")
            whole = whole.with_(DistinctIds.of(given.hashes()))
    return replace(summary, whole=whole)


def _shard(summary: Summary) -> Shard:
    worst = _worst(summary)
    targets = np.array([row.y_true for row in worst])
    largest = float(summary.whole.moments[TARGET].largest[0])
    is_telling = (
        summary.n >= _TELLING_ROWS
        or any(row.row_id for row in worst)
        or len(repr(largest)) > 12
        or Fingerprint.of(hash_rows([targets]), targets).is_telling
    )
    sources = {row.source for row in worst}
    name = sources.pop() if len(sources) == 1 else None
    return Shard(name, Fingerprint(likeness(summary), summary.n, is_telling))


def _with_clusters(
    summary: Summary, stored: _Format1Breakdown, cells: dict[str, _Cells], pointer: str
) -> Summary:
    """Add the sums by cluster, from format 1's moments of each cluster and its segments."""
    labels = stored["labels"]
    place = f"{pointer}/clusters/figures"
    check_labels(labels, f"{pointer}/clusters/labels")
    moments = moments_from_record(stored["figures"], ["squared"], len(labels), place)
    check_losses_add_up(moments, summary.whole.moments, place)
    celled = summary.segments.keys() if summary.layout.has_baseline else set()
    require(cells.keys() == celled, "contradicts fields", f"{pointer}/cells")

    def with_sums(
        column: Breakdown, own: MomentsByStatistic, group: Ints, cluster: Ints
    ) -> Breakdown:
        share = counted(own).weight_over(counted(column.moments)[group])
        losses = own.keys() & {SQUARED, DIFFERENCE}
        z = {each: share * own[each].mean_minus(column.moments[each][group]) for each in losses}
        return column.with_(older.cluster_sums(Cells(group, cluster, share, z), labels))

    numbers = np.arange(len(labels))
    whole = with_sums(summary.whole, moments, np.zeros_like(numbers), numbers)
    segments = dict(summary.segments)
    for name, each in cells.items():
        place = pointer + pointer_to("cells", name)
        segment, cluster = np.array(each["segment"], np.int64), np.array(each["cluster"], np.int64)
        difference = read_moments(each["difference"], len(segment), f"{place}/difference")
        is_known = (segment < len(segments[name].labels)).all() and (cluster < len(labels)).all()
        require(is_known and len(cluster) == len(segment), "points past the labels", place)
        require((np.diff(segment * len(labels) + cluster) > 0).all(), "is not in order", place)
        check_adds_up(pool(difference, segment), segments[name].moments[DIFFERENCE], place)
        segments[name] = with_sums(segments[name], {DIFFERENCE: difference}, segment, cluster)
    whole = whole.with_(ClusterLabels.of(older.respelled(labels)))
    return replace(summary, whole=whole, segments=segments)
