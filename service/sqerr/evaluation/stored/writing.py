"""A summary as format 2."""

from typing import Any, cast

import numpy as np
from numpy.typing import NDArray

from sqerr.evaluation.copies import RowCounts
from sqerr.evaluation.dependence.cells import Cells
from sqerr.evaluation.dependence.hash_sample import HashSample
from sqerr.evaluation.dependence.neighbours import Neighbours
from sqerr.evaluation.figures import Figures
from sqerr.evaluation.layout import Layout
from sqerr.evaluation.stored.format_2 import FORMAT, KEYS, StoredSummary
from sqerr.evaluation.summary import Shard, Summary
from sqerr.evaluation.tally import Breakdown, Tally
from sqerr.evaluation.timeline import Timeline

Json = dict[str, Any]


def store(summary: Summary) -> StoredSummary:
    layout = summary.layout
    segments = summary.scored.segments
    stored = {
        "format": FORMAT,
        "fields": given_fields(layout),
        "lags": layout.lags,
        "independent": layout.is_independent,
        "names": summary.names,
        "bins": summary.bins,
        "sort_keys": {
            column: [keys[label] for label in segments[column].labels]
            for column, keys in summary.sort_keys.items()
        },
        "time_scale": summary.time_scale and summary.time_scale._asdict(),
        "n": summary.n,
        "dropped": summary.dropped,
        "unscored": summary.unscored,
        "unexplained": summary.unexplained,
        "has_format_1_shard": summary.has_format_1_shard,
        "shards": [_shard(shard) for shard in summary.shards],
        "ids": summary.ids and _hashes(summary.ids),
        "row_counts": summary.row_counts and _row_counts(summary.row_counts),
        "scored": _tally(summary.scored, layout),
        "overlap": summary.overlap and _tally(summary.overlap, layout),
        "worst_limit": summary.worst_limit,
        "worst_rows": [row._asdict() for row in summary.worst],
        "regressed_rows": [row._asdict() for row in summary.regressed],
    }
    return cast(StoredSummary, _without_nulls(stored))


def given_fields(layout: Layout) -> list[str]:
    is_given = {
        "baseline": layout.has_baseline,
        "sample_weight": layout.has_weights,
        "cluster": layout.has_cluster,
        "time": layout.has_time,
        "row_id": layout.has_row_id,
    }
    return [name for name in is_given if is_given[name]]


def _tally(tally: Tally, layout: Layout) -> Json:
    stored = {
        "whole": _breakdown(tally.whole, layout),
        "segments": {name: _breakdown(each, layout) for name, each in tally.segments.items()},
        "clusters": tally.clusters,
        "neighbours": tally.neighbours and _neighbours(tally.neighbours),
        "times": tally.times and _hashes(tally.times),
        "timeline": tally.timeline and _timeline(tally.timeline),
    }
    return _without_nulls(stored)


def _breakdown(column: Breakdown, layout: Layout) -> Json:
    positions = column.by_position
    if positions and layout.lags is None:
        positions = positions.compacted(column.counts)
    stored = {
        "labels": column.labels,
        "figures": _figures(column.figures),
        "by_cluster": column.by_cluster and _cells(column.by_cluster.cells),
        "by_position": positions and _cells(positions.cells),
        "by_time": column.by_time and _cells(column.by_time.cells),
        "time_level": column.by_time and column.by_time.level,
    }
    return _without_nulls(stored)


def _figures(figures: Figures) -> Json:
    return {
        KEYS[figure]: {name: _numbers(column) for name, column in moments.columns().items()}
        for figure, moments in figures.items()
    }


def _cells(cells: Cells) -> Json:
    return {
        "sizes": _numbers(cells.runs.sizes),
        "place": _numbers(cells.place.astype(np.float64)),
        "share": _numbers(cells.share),
        "z": {KEYS[figure]: _numbers(sums) for figure, sums in cells.z.items()},
    }


def _neighbours(neighbours: Neighbours) -> Json:
    return {
        "correlations": {KEYS[f]: _numbers(each) for f, each in neighbours.correlations.items()},
        "trend": list(neighbours.trend or ()),
        "roughness": {KEYS[figure]: each for figure, each in neighbours.roughness.items()},
        "levels": {KEYS[figure]: each._asdict() for figure, each in neighbours.levels.items()},
    }


def _timeline(timeline: Timeline) -> Json:
    return {
        "level": timeline.level,
        "first": _numbers(timeline.first),
        "last": _numbers(timeline.last),
        "figures": _figures(timeline.figures),
    }


def _hashes(sample: HashSample) -> Json:
    return {"smallest": _numbers(sample.smallest), "has_repeats": sample.has_repeats}


def _row_counts(sample: RowCounts) -> Json:
    return {"smallest": _numbers(sample.smallest), "counts": _numbers(sample.counts)}


def _shard(shard: Shard) -> Json:
    digest, rows, is_telling = shard.fingerprint
    return {"name": shard.name, "digest": f"{digest:016x}", "rows": rows, "is_telling": is_telling}


def _numbers(array: NDArray[Any]) -> Any:
    """Checked here, at once, so that pydantic need not look at each number of an answer."""
    if not np.isfinite(array).all():
        raise OverflowError("outside the range of float64")
    return array.tolist()


def _without_nulls(fields: Json) -> Json:
    return {name: value for name, value in fields.items() if value is not None}
