"""The limits beyond which a loss is plainly worse, whatever dependence was declared or found.

The worse a model breaks in one cluster or period, the more its rows seem to depend on each other,
and the less a cautious test can show. So these limits take the rows as independent.
"""

import math
from collections.abc import Sequence

import numpy as np

from sqerr.evaluation.inference.contrasts import AgainstBaseline
from sqerr.evaluation.inference.dependence import cells_of
from sqerr.evaluation.inference.standard_error import StandardError, quotient
from sqerr.evaluation.inference.t_test import holm_over, quantiles, t_tests
from sqerr.evaluation.losses import BASELINE, CANDIDATE
from sqerr.evaluation.rows import Grouping
from sqerr.evaluation.summary import Breakdown, Summary
from sqerr.numerics.arrays import SMALLEST, Bools, Floats
from sqerr.numerics.persistence import FEWEST_TIMES

# Times the baseline's loss. Few equal models lose by so much, and they have not shown that they
# are no worse. A segment is smaller, and one of many.
OF_ALL_ROWS = 1.25
OF_A_SEGMENT = 2.0
_BEYOND_ANY_TAIL = 10  # times the baseline's largest loss
# One stormy day is no period.
_FEWEST_STRETCHES = 2
_LEAST_SHARE = 0.04
_MAD_TO_SIGMA = 1.4826
_ROUNDING = 1e-12


def are_plainly_worse(
    compared: Summary, breakdowns: Sequence[Breakdown], limit: float, confidence: float
) -> list[Bools]:
    """Return which groups of each breakdown are past the limit, by more than chance explains.

    That is shown by a test, with Holm's adjustment over them all. One huge error defeats any test,
    so an excess far beyond the baseline's own largest loss counts too.
    """
    contrasts = [AgainstBaseline(each, CANDIDATE) for each in breakdowns]
    p_values = holm_over([_p_values(each, limit) for each in contrasts])
    beyond = _BEYOND_ANY_TAIL * compared.whole.moments[compared.layout.loss.of(BASELINE)].largest
    return [
        (each.candidate > limit * each.baseline)
        & ((p_value < 1 - confidence) | (each.breakdown.counts * each.difference > beyond))
        for each, p_value in zip(contrasts, p_values, strict=True)
    ]


def _p_values(contrast: AgainstBaseline, limit: float) -> Floats:
    """Return the lesser of the paired test's, and that of the log ratio against the limit.

    The paired t of n rows stays near √(n / 2) however bad they are, while the logarithm grows.
    """
    n, rows = contrast.breakdown.counts, contrast.row_errors()
    # A few rows often understate their scatter, so it is at least that of unrelated normal errors.
    scatter = np.maximum(2 / np.sqrt(n), rows.log_ratio if rows else 0)
    excess = np.maximum(contrast.log_ratio - math.log(limit), 0)
    p_value = t_tests(excess, [StandardError(scatter, n - 1.0, n, 0.0 * n)], 0.5).p_value
    paired = t_tests(contrast.difference, [rows.difference], 0.5).p_value if rows else np.nan
    return np.asarray(np.fmin(p_value, paired))


def plainly_worse_from(compared: Summary, confidence: float) -> float | None:
    """Return the first time of the stretches that are past a segment's limit, if several are.

    Errors that persist make stretches differ, so each is set against how most of them scatter.
    """
    whole, loss = compared.whole, compared.layout.loss
    cells = cells_of(compared, whole, Grouping("time"), None)
    pair = loss.of(CANDIDATE), loss.of(BASELINE)
    if cells is None or len(cells.place) < FEWEST_TIMES or not cells.z.keys() >= set(pair):
        return None
    means = (whole.moments[x].mean + quotient(cells.z[x], cells.share) for x in pair)
    floor = _ROUNDING * sum(whole.moments[each].mean.item() for each in pair) + SMALLEST
    candidate, baseline = (np.log(np.maximum(each, floor)) for each in means)
    ratios, count = candidate - baseline, np.full(len(candidate), len(candidate))
    usual = _MAD_TO_SIGMA * np.median(np.abs(ratios - np.median(ratios)))
    scatter = np.maximum(usual, 2 / np.sqrt(np.maximum(compared.n * cells.share, 1)))
    error = StandardError(scatter, count / 2, count, 0.0 * count)
    is_past = ratios - math.log(OF_A_SEGMENT) > quantiles(error, confidence) * scatter
    is_sizeable = is_past.sum() >= _FEWEST_STRETCHES and cells.share[is_past].sum() >= _LEAST_SHARE
    return float(cells.place[is_past][0]) if is_sizeable else None


def is_far_off_uncompared(summary: Summary, column: str | None, model: str = CANDIDATE) -> Bools:
    """Return the groups whose rows without a baseline have many times the baseline's usual loss.

    No test sees those rows. They may be harder, as new items are, so the bar is high.
    """
    whole, baseline = summary.compared.whole, summary.layout.loss.of(BASELINE)
    own = summary.whole if column is None else summary.segments[column]
    compared = whole if column is None else summary.compared.segments[column]
    numbers = {label: at for at, label in enumerate(own.labels)}
    at = np.array([numbers[label] for label in compared.labels], np.intp)
    scored, seen = (each.moments[summary.layout.loss.of(model)] for each in (own, compared))
    rows, share, loss = scored.count.copy(), np.ones(len(scored)), scored.mean.copy()
    usual = np.full(len(scored), whole.moments[baseline].mean.item())
    rows[at] -= seen.count
    share[at] -= seen.weight_over(scored[at])
    loss[at] -= seen.weight_over(scored[at]) * seen.mean
    usual[at] = np.maximum(usual[at], compared.moments[baseline].mean)
    return np.asarray((rows > 0) & (loss > (4 + 60 / np.maximum(rows, 1)) * usual * share))
