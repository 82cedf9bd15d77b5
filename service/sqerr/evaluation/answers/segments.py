"""An evaluation's segments: their figures, their verdicts, and which are plainly worse."""

import math
from collections.abc import Iterator

from sqerr.evaluation.accumulators.signs import Signs
from sqerr.evaluation.answers.judge import Contest, Fields, Judge
from sqerr.evaluation.losses import ABSOLUTE, BASELINE_SQUARED, CANDIDATE, ERROR, SQUARED
from sqerr.evaluation.summary import Breakdown, Summary

_SIGN_TEST_LEVEL = 0.05
_BEYOND_ANY_TAIL = 10  # times the baseline's largest squared error


def segments(judge: Judge) -> Iterator[Fields]:
    """Yield the fields of each segment, in the order that answers list them."""
    summary = judge.summary
    total = summary.whole.moments[SQUARED]
    comparisons = _comparisons(judge)
    for name, column in summary.segments.items():
        squared = column.moments[SQUARED]
        counts = squared.count.tolist()
        mses = squared.mean.tolist()
        mean_errors = column.moments[ERROR].mean.tolist()
        absolute = column.moments.get(ABSOLUTE)
        maes = [None] * len(counts) if absolute is None else absolute.mean.tolist()
        intervals = judge.mse_intervals(CANDIDATE, column)
        shares = (squared.weight_over(total) * (squared.mean / total.mean)).tolist()
        for at in column.listed_order():
            comparison, is_one_sided = comparisons.get((name, column.labels[at]), (None, False))
            if comparison:
                # On the compared rows or on all, so that a gap in the baseline hides nothing.
                comparison["plainly_worse"] = any(
                    is_plainly_worse(summary, n, mse, comparison["baseline_mse"], is_one_sided)
                    for n, mse in [(comparison["n"], comparison["mse"]), (counts[at], mses[at])]
                )
            yield {
                "column": name,
                "value": column.labels[at],
                "n": counts[at],
                "mse": mses[at],
                "rmse": math.sqrt(mses[at]),
                "mae": maes[at],
                "mse_interval": intervals[at],
                "mean_error": mean_errors[at],
                "share": shares[at] if total.mean[0] else None,
                "comparison": comparison,
            }


def is_plainly_worse(
    summary: Summary, rows: int, mse: float, baseline_mse: float = 0.0, is_one_sided: bool = True
) -> bool:
    """Return whether a segment's MSE is so far above the baseline's that it needs no test.

    One huge error keeps t near 1, so a test alone would pass a segment however bad it is. Heavy
    tails reach that size by chance too. So most of the rows must be worse, which is what
    `is_one_sided` says, or the excess must be far beyond the baseline's own tail.
    """
    overall = summary.compared.whole.moments[BASELINE_SQUARED]
    usual = max(baseline_mse, overall.mean.item())
    if mse <= (4 + 60 / rows) * usual:
        return False
    return is_one_sided or rows * (mse - baseline_mse) > _BEYOND_ANY_TAIL * overall.largest.item()


def _comparisons(judge: Judge) -> dict[tuple[str, str | None], tuple[Fields, bool]]:
    """By column and label, for the segments in which the baseline predicted a row."""
    columns = judge.summary.compared.segments
    if not (judge.can_compare and columns):
        return {}
    by_column = judge.comparisons([Contest(CANDIDATE, column) for column in columns.values()])
    return {
        (name, label): (fields, is_one_sided)
        for (name, column), found in zip(columns.items(), by_column, strict=True)
        for label, fields, is_one_sided in zip(
            column.labels, found, _one_sided(column), strict=True
        )
    }


def _one_sided(column: Breakdown) -> list[bool]:
    """Whether the sign test finds the candidate behind. Without signs, the size alone decides."""
    from scipy.special import bdtr

    signs = column.get(Signs)
    if signs is None:
        return [True] * len(column.labels)
    return list((bdtr(signs.won, signs.won + signs.lost, 0.5) < _SIGN_TEST_LEVEL).tolist())
