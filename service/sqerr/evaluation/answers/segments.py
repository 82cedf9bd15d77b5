"""An evaluation's segments: their figures, their verdicts, and which are plainly worse."""

import math
from collections.abc import Iterator

import numpy as np

from sqerr.evaluation.answers import limits
from sqerr.evaluation.answers.judge import Contest, Fields, Judge
from sqerr.evaluation.losses import ABSOLUTE, CANDIDATE, ERROR, SQUARED
from sqerr.evaluation.summary import Summary


def segments(judge: Judge) -> Iterator[Fields]:
    """Yield the fields of each segment, in the order that answers list them."""
    summary = judge.summary
    total = summary.whole.moments[SQUARED]
    comparisons = _comparisons(judge)
    for name, column in summary.segments.items():
        squared = column.moments[SQUARED]
        counts = squared.count.tolist()
        mses = squared.mean.tolist()
        losses = column.moments[summary.layout.loss.of(CANDIDATE)].mean.tolist()
        mean_errors = column.moments[ERROR].mean.tolist()
        absolute = column.moments.get(ABSOLUTE)  # without it, the MSE's spread is an estimate too
        maes = [None] * len(counts) if absolute is None else absolute.mean.tolist()
        intervals = (
            [None] * len(counts) if absolute is None else judge.mse_intervals(CANDIDATE, column)
        )
        shares = (squared.weight_over(total) * (squared.mean / total.mean)).tolist()
        for at in column.listed_order():
            yield {
                "column": name,
                "value": column.labels[at],
                "n": counts[at],
                "mse": mses[at],
                "rmse": math.sqrt(mses[at]),
                "mae": maes[at],
                "mean_loss": losses[at],
                "mse_interval": intervals[at],
                "mean_error": mean_errors[at],
                "share": shares[at] if total.mean[0] else None,
                "comparison": comparisons.get((name, column.labels[at])),
            }


def far_off(summary: Summary) -> set[tuple[str, str | None]]:
    """Return the column and label of each segment whose rows without a baseline are far off."""
    return {
        (name, column.labels[at])
        for name, column in summary.segments.items()
        for at in np.flatnonzero(limits.is_far_off_uncompared(summary, name))
    }


def _comparisons(judge: Judge) -> dict[tuple[str, str | None], Fields]:
    """Return the comparison of each segment that the baseline predicted, by column and label."""
    compared = judge.summary.compared
    columns = list(compared.segments.values())
    if not (judge.can_compare and columns):
        return {}
    by_column = judge.comparisons([Contest(CANDIDATE, column) for column in columns])
    worse = limits.are_plainly_worse(compared, columns, limits.OF_A_SEGMENT, judge.confidence)
    comparisons = {}
    for name, column, found, is_worse in zip(
        compared.segments, columns, by_column, worse, strict=True
    ):
        for label, fields, plainly in zip(column.labels, found, is_worse.tolist(), strict=True):
            comparisons[name, label] = fields | {"plainly_worse": plainly}
    return comparisons
