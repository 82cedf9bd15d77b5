"""What an evaluation assumes of its rows, why, and the standard errors that follow."""

from dataclasses import dataclass

import numpy as np

from sqerr.errors import problem
from sqerr.evaluation.dependence.independent import allowing_for_heavy_rows, row_spread
from sqerr.evaluation.dependence.panel import panel_spread
from sqerr.evaluation.dependence.serial import MOST_BUCKETS
from sqerr.evaluation.dependence.spread import Pairs, Spread, Subject
from sqerr.evaluation.results import Method
from sqerr.evaluation.summary import Summary
from sqerr.evaluation.tally import Breakdown, Tally

REPEATED_IDS = (
    "Some rows share a row_id, and an evaluation in parts cannot group them afterwards. Give that "
    "column as cluster too, or set independent if the rows are unrelated. If the parts overlap, "
    "keep each row in one."
)


@dataclass(frozen=True)
class Assumption:
    method: Method
    reason: str
    lags: int | None = None
    sign: str | None = None  # what shows dependence, where nothing was declared
    copies: int = 1  # how many times each row is present, where nothing was declared

    @classmethod
    def of(cls, summary: Summary) -> "Assumption":
        layout = summary.layout
        if layout.is_independent:
            return cls("paired_t", "The rows were declared independent.")
        if summary.ids and summary.ids.has_repeats:
            raise problem("conflicting-fields", REPEATED_IDS, "/row_id")
        shared = "a row_id" if summary.clusters_are_ids else "a cluster"
        if layout.is_serial:
            _check_lags(summary)
            near = "near in time" if layout.has_time else "near in order"
            if layout.has_cluster:
                reason = f"Rows that share {shared}, or are {near}, are taken as dependent."
                return cls("panel", reason, layout.lags)
            return cls("diebold_mariano", f"Rows {near} are taken as dependent.", layout.lags)
        if layout.has_cluster:
            return cls("cluster_jackknife", f"Rows that share {shared} are taken as dependent.")
        return cls._of_undeclared(summary)

    @classmethod
    def _of_undeclared(cls, summary: Summary) -> "Assumption":
        sign = _sign_of_dependence(summary.compared)
        if sign is None and summary.overlap:
            sign = _sign_of_dependence(summary.scored)
        if summary.has_format_1_shard and (sign := sign or _sign_of_repeated_ids(summary)):
            lack = "a summary of format 1 lacks the sums to allow for it"
            return cls("paired_t", f"{sign.capitalize()}, but {lack}.", sign=sign)

        copies = summary.row_counts.copies if summary.row_counts else 1
        reasons = []
        if copies > 1:
            reasons.append(f"Rows are present {copies:,} times over, so their copies count as one.")
        if sign:
            reasons.append(f"{sign.capitalize()}, so rows near in order are taken as dependent.")
        reason = " ".join(reasons) or "No dependence was declared, and the rows' order shows none."
        return cls("diebold_mariano" if sign else "paired_t", reason, sign=sign, copies=copies)

    @property
    def is_contradicted(self) -> bool:
        """Whether rows are taken as independent although they show that they are not."""
        return self.sign is not None and self.method == "paired_t"

    def spreads(self, tally: Tally, column: Breakdown, subject: Subject) -> list[Spread]:
        """Where there are two, the wider holds."""
        if self.method == "paired_t":
            return [_without_copies(_by_row(column, subject), self.copies)]
        if self.method == "cluster_jackknife":
            return [_by_cluster(column, subject)]
        by_time = self._by_time(tally, column, subject)
        if self.method == "panel":
            return [panel_spread(_by_cluster(column, subject), by_time, _by_row(column, subject))]
        if self.sign is None:
            return [by_time]
        return [by_time, _without_copies(_by_row(column, subject), self.copies)]

    def _by_time(self, tally: Tally, column: Breakdown, subject: Subject) -> Spread:
        if column.by_time:
            return column.by_time.spread(subject, column.counts, tally.distinct_times, self.lags)
        assert column.by_position
        return column.by_position.spread(subject, column.counts, self.lags)


def _by_row(column: Breakdown, subject: Subject) -> Spread:
    if isinstance(subject, Pairs):
        assert column.by_pair
        spread = column.by_pair.spread(subject, int(column.counts[0]))
        return allowing_for_heavy_rows(spread, column.figures, subject.figures[0])
    return allowing_for_heavy_rows(row_spread(column.figures, subject), column.figures, subject)


def _without_copies(spread: Spread, copies: int) -> Spread:
    """The spread that one copy of each row would give."""
    if copies == 1:
        return spread
    originals = np.maximum(spread.units // copies, 1)
    variance_ratio = (spread.units - 1) / np.maximum(originals - 1, 1)
    return Spread(
        standard_error=spread.standard_error * np.sqrt(variance_ratio),
        freedom=np.maximum((spread.freedom + 1) / copies - 1, 1),
        units=originals,
        skew=np.clip(spread.skew * np.sqrt(copies), -1, 1),
    )


def _by_cluster(column: Breakdown, subject: Subject) -> Spread:
    assert column.by_cluster
    return column.by_cluster.spread(subject)


def _sign_of_dependence(tally: Tally) -> str | None:
    whole = tally.whole
    if tally.neighbours is None:
        return None
    buckets = whole.by_position.coarsened(whole.counts, MOST_BUCKETS) if whole.by_position else None
    return tally.neighbours.sign_of_dependence(whole.figures, buckets.cells if buckets else None)


def _sign_of_repeated_ids(summary: Summary) -> str | None:
    """Format 1 kept no ids but those of its worst rows."""
    ids = [row.row_id for row in summary.worst if row.row_id is not None]
    return "some rows share a row_id" if len(set(ids)) < len(ids) else None


def _check_lags(summary: Summary) -> None:
    lags = summary.layout.lags
    times = summary.scored.distinct_times
    if lags and lags >= times:
        what = "distinct times" if summary.layout.has_time else "rows"
        detail = f"must be below the {times:,.0f} {what}. Use twice the forecast horizon."
        raise problem("conflicting-fields", detail, "/lags")
