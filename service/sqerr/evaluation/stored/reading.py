"""Read format 2, and refuse contents that no rows could have made."""

from dataclasses import replace

import numpy as np

from sqerr.errors import pointer_to
from sqerr.evaluation.copies import RowCounts
from sqerr.evaluation.layout import Layout
from sqerr.evaluation.listed_rows import ListedRow, most_regressed_first, worst_first
from sqerr.evaluation.stored.format_2 import (
    StoredShard,
    StoredSummary,
)
from sqerr.evaluation.stored.moments import (
    require,
)
from sqerr.evaluation.stored.respelling import respelled
from sqerr.evaluation.stored.sums import TallyReader, needed, read_hashes
from sqerr.evaluation.summary import Shard, Summary
from sqerr.evaluation.tally import Tally
from sqerr.numerics.fingerprints import Fingerprint
from sqerr.schema.times import TimeScale


def load(stored: StoredSummary, pointer: str = "") -> Summary:
    layout = Layout.of_fields(stored["fields"], stored.get("lags"), stored["independent"])
    is_old = stored["has_format_1_shard"]
    has_gaps = "overlap" in stored
    contradictions = [
        layout.is_independent and layout.has_cluster,
        is_old and (layout.has_time or layout.is_serial),
        has_gaps and not layout.has_baseline,
    ]
    require(not any(contradictions), "is contradicted", f"{pointer}/fields")

    alone = replace(layout, has_baseline=False) if has_gaps else layout
    scored = TallyReader(alone, is_old).tally(stored["scored"], f"{pointer}/scored")
    overlap = None
    if has_gaps:
        overlap = TallyReader(layout, is_old).tally(stored["overlap"], f"{pointer}/overlap")
        require(_is_within(overlap, scored), "is no part of scored", f"{pointer}/overlap")
    require(scored.n == stored["n"], "is not the count of the scored rows", f"{pointer}/n")
    left_out = stored["unscored"] + stored["unexplained"]
    require(left_out <= stored["dropped"], "is above dropped", f"{pointer}/unscored")
    is_complete = len(stored["worst_rows"]) == min(stored["worst_limit"], scored.n)
    require(is_complete, "does not have worst_limit rows", f"{pointer}/worst_rows")

    summary = Summary(
        layout=layout,
        scored=scored,
        overlap=overlap,
        dropped=stored["dropped"],
        unscored=stored["unscored"],
        unexplained=stored["unexplained"],
        has_format_1_shard=is_old,
        worst_limit=stored["worst_limit"],
        worst=worst_first(ListedRow(**row) for row in stored["worst_rows"]),
        regressed=most_regressed_first(ListedRow(**row) for row in stored["regressed_rows"]),
        ids=read_hashes(stored["ids"]) if "ids" in stored else None,
        row_counts=_row_counts(stored, pointer) if layout.is_undeclared and not is_old else None,
        shards=[_shard(each) for each in stored["shards"]],
        names=stored["names"],
        bins=stored["bins"],
        sort_keys=_sort_keys(stored, scored, f"{pointer}/sort_keys"),
        time_scale=_time_scale(stored, pointer) if layout.has_time and scored.n else None,
    )
    return respelled(summary)


def _row_counts(stored: StoredSummary, pointer: str) -> RowCounts:
    sample = needed(stored, "row_counts", pointer)
    smallest = sample["smallest"]
    counts = sample["counts"]
    fits = len(smallest) == len(counts) and all(counts) and sum(counts) <= stored["n"]
    require(fits, "does not count rows for each hash", f"{pointer}/row_counts")
    return RowCounts(np.array(smallest, np.int64), np.array(counts, np.int64))


def _shard(stored: StoredShard) -> Shard:
    digest = int(stored["digest"], 16)
    return Shard(stored["name"], Fingerprint(digest, stored["rows"], stored["is_telling"]))


def _is_within(part: Tally, whole: Tally) -> bool:
    if part.n > whole.n or part.segments.keys() != whole.segments.keys():
        return False
    return all(set(c.labels) <= set(whole.segments[n].labels) for n, c in part.segments.items())


def _sort_keys(
    stored: StoredSummary, scored: Tally, pointer: str
) -> dict[str, dict[str | None, str]]:
    found = {}
    for name, keys in stored["sort_keys"].items():
        fits = name in scored.segments and len(keys) == len(scored.segments[name].labels)
        require(fits, "does not have a key for each label", pointer + pointer_to(name))
        found[name] = dict(zip(scored.segments[name].labels, keys, strict=True))
    return found


def _time_scale(stored: StoredSummary, pointer: str) -> TimeScale:
    scale = TimeScale(**needed(stored, "time_scale", pointer))
    try:
        scale.spell(0)
    except (LookupError, ValueError, OSError):
        require(False, "is no time zone", f"{pointer}/time_scale/zone")
    return scale
