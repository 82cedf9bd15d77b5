"""All that an evaluation knows of some rows, and how two such summaries merge."""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from functools import reduce
from typing import NamedTuple

from sqerr.evaluation.copies import RowCounts
from sqerr.evaluation.dependence.hash_sample import HashSample
from sqerr.evaluation.layout import Layout
from sqerr.evaluation.listed_rows import ListedRow, most_regressed_first, worst_first
from sqerr.evaluation.tally import Tally, merge_tallies
from sqerr.numerics.arrays import all_or_none
from sqerr.numerics.fingerprints import Fingerprint
from sqerr.schema.limits import MAX_SEGMENTS, check_limit
from sqerr.schema.times import TimeScale


class Shard(NamedTuple):
    """The rows of one request or one file. A summary knows its shards, to refuse one twice."""

    name: str | None
    fingerprint: Fingerprint


@dataclass(frozen=True, kw_only=True)
class Summary:
    layout: Layout
    scored: Tally  # every usable row
    overlap: Tally | None = None  # the rows that the baseline predicted, where it left some out

    dropped: int
    unscored: int  # of the dropped rows, those that had a target
    unexplained: int = 0  # those of which format 1 does not tell whether they had one
    has_format_1_shard: bool = False

    worst_limit: int = 0
    worst: Sequence[ListedRow] = ()
    regressed: Sequence[ListedRow] = ()

    ids: HashSample | None = None  # of `row_id`, where nothing else says how rows depend
    row_counts: RowCounts | None = None  # where nothing says how rows depend
    clusters_are_ids: bool = False
    shards: Sequence[Shard] = ()
    names: dict[str, str] = field(default_factory=dict)
    bins: dict[str, str] = field(default_factory=dict)  # each column's edges or period, as text
    sort_keys: dict[str, dict[str | None, str]] = field(default_factory=dict)  # of bands, periods
    time_scale: TimeScale | None = None

    @property
    def n(self) -> int:
        return self.scored.n

    @property
    def compared(self) -> Tally:
        return self.overlap or self.scored

    def listed_order(self, column: str) -> list[int]:
        """The positions of a segment column's labels, in the order that answers list them."""
        labels = self.scored.segments[column].labels
        keys = self.sort_keys.get(column)
        if keys is None:
            return list(range(len(labels)))
        return sorted(range(len(labels)), key=lambda at: keys[labels[at]])


def check_segment_count(count: int) -> None:
    cure = "Use columns with fewer distinct labels, or put their values into bins."
    check_limit(count, MAX_SEGMENTS, "segments", cure, "/segments")


def merge_summaries(parts: Sequence[Summary]) -> Summary:
    """The summary of all the parts' rows, in that order. They must be made from like fields."""
    first = parts[0]
    for name in first.scored.segments:
        check_segment_count(len({x for part in parts for x in part.scored.segments[name].labels}))
    scored = merge_tallies([part.scored for part in parts])
    check_segment_count(sum(len(column.labels) for column in scored.segments.values()))

    has_gaps = any(part.overlap for part in parts)
    has_format_1_shard = any(part.has_format_1_shard for part in parts)
    limit = min(part.worst_limit for part in parts)
    regressed = most_regressed_first(row for part in parts for row in part.regressed)
    lags = [part.layout.lags for part in parts if part.layout.lags is not None]
    ids = [part.ids for part in parts if part.ids]
    counts = all_or_none(part.row_counts for part in parts)
    scales = [part.time_scale for part in parts if part.time_scale]
    sort_keys = {
        column: {label: key for keys in each for label, key in keys.items()}
        for column in first.sort_keys
        if (each := all_or_none(part.sort_keys.get(column) for part in parts))
    }
    return Summary(
        layout=replace(first.layout, lags=max(lags, default=None)),
        scored=scored,
        overlap=merge_tallies([part.compared for part in parts]) if has_gaps else None,
        dropped=sum(part.dropped for part in parts),
        unscored=sum(part.unscored for part in parts),
        unexplained=sum(part.unexplained for part in parts),
        has_format_1_shard=has_format_1_shard,
        worst_limit=limit,
        worst=worst_first(row for part in parts for row in part.worst)[:limit],
        regressed=[] if has_format_1_shard else regressed[:limit],
        ids=HashSample.merge(ids) if ids else None,
        row_counts=RowCounts.merge(counts) if counts else None,
        shards=[shard for part in parts for shard in part.shards],
        names=_shared_names([part.names for part in parts]),
        bins=first.bins,
        sort_keys=sort_keys,
        time_scale=reduce(TimeScale.merged, scales) if scales else None,
    )


def _shared_names(parts: list[dict[str, str]]) -> dict[str, str]:
    """Those on which all the parts that have names agree."""
    named = [names for names in parts if names] or [{}]
    return {key: name for key, name in named[0].items() if all(n.get(key) == name for n in named)}
