"""What may leave this process of the columns that nobody named.

Such a column leaves only if it is named like an id, or the rows at hand show dependence on it.
"""

from dataclasses import replace
from typing import Any, TypeVar, cast

import numpy as np

from sqerr.evaluation.accumulators.groupings import GroupingSums
from sqerr.evaluation.accumulators.screen import Screen
from sqerr.evaluation.requests import EvaluationData, RankingData
from sqerr.evaluation.rows import Grouping, Rows, placements_of
from sqerr.evaluation.summary import Breakdown, Summary
from sqerr.numerics.arrays import Floats
from sqerr.numerics.runs import by_first_appearance
from sqerr.schema.buckets import BUCKETS, names_an_id
from sqerr.schema.labels import Labels

Data = TypeVar("Data", bound=EvaluationData | RankingData)


def request_to_send(request: Data) -> Data:
    """Return the request with only such columns, their groups numbered anew and dates as ranks."""
    placements = placements_of(request)
    if not placements:
        return request
    rows = Rows.of(request.without_segments(), None, is_batch=False)
    shown = Screen.of(rows).findings(len(rows)) if rows.layout.is_screened else {}
    fields: dict[str, Any] = {"buckets": {}, "date_buckets": {}}
    for grouping, (codes, *_) in placements.items():
        if grouping in shown or names_an_id(grouping.name):
            field = "date_buckets" if grouping.is_serial else "buckets"
            numbers = codes if grouping.is_serial else by_first_appearance(codes)
            fields[field][grouping.name] = Labels.of(numbers.astype(np.uint8), "")
    counts = (request.label_counts or {}).items()
    fields["label_counts"] = {name: count for name, count in counts if name in fields["buckets"]}
    update = {name: each or None for name, each in fields.items()}
    return cast(Data, request.model_copy(update=update))


def summary_to_store(summary: Summary) -> Summary:
    """Return the summary with the sums of only such columns, and of the repeats that it shows."""
    screen = summary.whole.get(Screen)
    shown = screen.findings(summary.n) if screen else {}

    def is_kept(grouping: Grouping) -> bool:
        is_named = grouping.kind in ("row_id", "position", "period", "time")
        is_named |= grouping.kind == "labels" and grouping.name in summary.segments
        return is_named or grouping in shown or names_an_id(grouping.name)

    def of_breakdown(breakdown: Breakdown) -> Breakdown:
        if own := breakdown.get(Screen):
            sums = {each: own.sums[each].on_grid(level) for each, level in levels.items()}
            breakdown = breakdown.with_(replace(own, sums={**own.sums, **sums}).only(is_kept))
        if columns := breakdown.get(GroupingSums):
            kept = {each: sums for each, sums in columns.sums.items() if is_kept(each)}
            kept |= {each: kept[each].on_grid(levels[each]) for each in kept.keys() & levels}
            breakdown = breakdown.with_(GroupingSums(kept))
        return breakdown

    dated = [each for each in shown if each.kind == "dates"]
    levels = {each: _blurring_level(screen.sums[each].places) for each in dated} if screen else {}
    return summary.with_each_breakdown(of_breakdown)


def _blurring_level(dates: Floats) -> int:
    """Return a grid on which scattered dates, such as birthdays, cannot be read back."""
    span = np.ptp(np.quantile(dates, [0.05, 0.95], method="nearest"))  # but for any 9999-12-31
    return int(span // (2 * BUCKETS)).bit_length()
