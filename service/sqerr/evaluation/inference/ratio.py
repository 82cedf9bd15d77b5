"""The test and the interval for the ratio of two MSEs, on which every verdict rests.

Where a few clusters or times hold most of the loss, both MSEs are uncertain together while their
ratio is not. So dependent rows are tested on the ratio's logarithm. Independent rows get the paired
t-test, with Fieller's interval.
"""

from functools import reduce

import numpy as np

from sqerr.evaluation.accumulators.signs import Signs
from sqerr.evaluation.inference.contrasts import Contrast, RowErrors
from sqerr.evaluation.inference.dependence import Dependence, cells_of
from sqerr.evaluation.inference.jackknife import least_errors
from sqerr.evaluation.inference.standard_error import StandardError, quotient
from sqerr.evaluation.inference.t_test import Tests, quantiles, t_tests
from sqerr.evaluation.losses import loss_in
from sqerr.evaluation.summary import Summary
from sqerr.numerics.arrays import Bools, Floats


def ratio_tests(
    summary: Summary, contrast: Contrast, dependence: Dependence, confidence: float
) -> Tests:
    """Return the tests of equal MSEs. The ends are relative changes, and may be infinite."""
    rows = contrast.row_errors()
    errors = dependence.log_ratio_errors(summary, contrast, rows)
    tests = [_on_log_scale(contrast, errors, confidence)] if errors else []
    if rows is not None and not dependence.is_declared:
        tests.append(_fieller(contrast, rows, confidence))
    if not tests:
        tests = [_on_log_scale(contrast, [StandardError.unknown(len(contrast.baseline))], 0.5)]
    found = reduce(Tests.wider, tests)
    # The sign test on a few units rules out no ratio, although they all show the same one.
    is_open = (found.p_value >= 1 - confidence) & ((found.low > 0) | (found.high < 0))
    return found._replace(
        low=np.where(is_open, -1.0, found.low), high=np.where(is_open, np.inf, found.high)
    )


def may_differ(summary: Summary, models: list[str], dependence: Dependence, level: float) -> Bools:
    """Return a matrix that is False for pairs of models whose one-sided p-value must exceed this.

    Testing each pair over every cluster takes long. One matrix product bounds all their errors, and
    the rest of the test only widens them.
    """
    from scipy.special import ndtri

    whole = summary.whole
    statistics = [loss_in(whole.moments, each) for each in models]
    means = np.concatenate([whole.moments[each].mean for each in statistics])
    is_open = np.ones((len(models), len(models)), bool)
    for grouping in dependence.groupings:
        cells = None if grouping.is_serial else cells_of(summary, whole, grouping, None)
        if cells is None or len(cells.place) < 2 or not means.all():
            continue
        z = np.array([cells.z[each] for each in statistics]) / means[:, np.newaxis]
        least = least_errors(cells.share, z)
        logs = np.log(means)
        is_open &= np.abs(logs - logs[:, np.newaxis]) >= -ndtri(level) * least
    return is_open


def _on_log_scale(contrast: Contrast, errors: list[StandardError], confidence: float) -> Tests:
    main, *guards = errors
    tests = t_tests(contrast.log_ratio, [main], confidence)
    for guard in guards:
        widened = tests.wider(t_tests(contrast.log_ratio, [guard], confidence))
        tests = Tests(*np.where(guard.value > main.value, widened, tests))
    return tests._replace(low=np.expm1(tests.low), high=np.expm1(tests.high))


def _fieller(contrast: Contrast, rows: RowErrors, confidence: float) -> Tests:
    """The ends are the nearest ratios r at which the paired test rejects a − r b as 0."""
    difference = contrast.difference
    is_whole = contrast.breakdown.column is None
    paired = t_tests(difference, [rows.difference], confidence, mind_skew=is_whole)
    # Where skewness widens the paired test, it widens that end here too.
    student = quantiles(rows.difference, confidence)
    above = np.maximum(student, quotient(paired.high - difference, paired.standard_error))
    below = np.maximum(student, quotient(difference - paired.low, paired.standard_error))

    variance = rows.log_ratio**2
    covariance = (rows.candidate**2 - rows.baseline**2 - variance) / 2  # with b/B

    def reach(quantile: Floats, side: int) -> Floats:
        """How far that end is, as a part of the ratio."""
        slope = side * quantile**2 * covariance
        root = np.sqrt(slope**2 + (1 - (quantile * rows.baseline) ** 2) * quantile**2 * variance)
        distance = np.where(slope + root > 0, quantile**2 * variance / (slope + root), np.inf)
        return np.where(np.isnan(quantile), np.nan, np.where(variance > 0, distance, 0.0))

    change = contrast.relative_change
    ratio = quotient(contrast.candidate, contrast.baseline)
    low = np.maximum(change - ratio * reach(below, -1), -1.0)
    high = change + ratio * reach(above, 1)
    p_value = paired.p_value
    if signs := contrast.breakdown.get(Signs):
        # Where every row shows one ratio, a few large rows need not keep it in doubt.
        is_same = (variance == 0) & (np.minimum(signs.won, signs.lost) == 0)
        sign_test = 2.0 ** (1.0 - signs.won - signs.lost)
        p_value = np.where(is_same, np.minimum(p_value, sign_test), p_value)
    return Tests(rows.log_ratio, low, high, p_value)
