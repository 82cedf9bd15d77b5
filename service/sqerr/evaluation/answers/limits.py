"""The limits beyond which a loss is plainly worse, whatever dependence was declared or found.

The worse a model breaks in one cluster or period, the more its rows seem to depend on each other,
and the less a cautious test can show. So these limits take the rows as independent.
"""

import math
from collections.abc import Sequence

import numpy as np

from sqerr.evaluation.inference.contrasts import AgainstBaseline
from sqerr.evaluation.inference.standard_error import StandardError
from sqerr.evaluation.inference.t_test import holm_over, t_tests
from sqerr.evaluation.losses import BASELINE, CANDIDATE
from sqerr.evaluation.summary import Breakdown, Summary
from sqerr.numerics.arrays import Bools, Floats

# Times the baseline's loss. Few equal models lose by so much, and they have not shown that they
# are no worse. A segment is smaller, and one of many.
OF_ALL_ROWS = 1.25
OF_A_SEGMENT = 2.0
_BEYOND_ANY_TAIL = 10  # times the baseline's largest loss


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
