"""Intervals and tests from a mean and its spreads. NaN stands for a group that has none.

Squared errors are skewed, so a sample that misses the tail has a low mean and a low standard error
at once. With k the skewness of the mean, Hall's (1992) t + k t²/3 + k² t³/27 + k/6 is nearly
symmetric where t is not.
"""

from collections.abc import Sequence
from functools import reduce
from typing import NamedTuple

import numpy as np

from sqerr.evaluation.dependence.spread import Spread
from sqerr.evaluation.results import Verdict
from sqerr.numerics.arrays import Floats

# A spread this small beside the mean is the input's rounding, not evidence.
_SAME = 2.0**-40
# A difference this small beside the MSE can come from the rounding of the predictions alone.
NEGLIGIBLE = 2.0**-44
# From this skewness of the mean on, one tail of a 95% t-test errs about twice too often.
_SKEWED = 0.25


class Tests(NamedTuple):
    standard_error: Floats
    low: Floats
    high: Floats
    p_value: Floats


def t_tests(
    mean: Floats, spreads: Sequence[Spread], confidence: float, *, mind_skew: bool
) -> Tests:
    """Student's t against 0, or the sign test where every unit has the same value."""
    tests = []
    for spread in spreads:
        is_same = spread.standard_error * np.sqrt(spread.units) <= _SAME * np.abs(mean)
        error = np.where(is_same, 0.0, spread.standard_error)
        error[spread.units < 2] = np.nan
        tests.append(_test(mean, error, spread, None, confidence))
        if mind_skew and np.count_nonzero(is_skewed := np.abs(spread.skew) > _SKEWED):
            tests.append(_test(mean, error, spread, spread.skew * is_skewed, confidence))
    return reduce(_wider, tests)


def mse_intervals(mse: Floats, spreads: Sequence[Spread], confidence: float) -> Floats:
    """A row of two ends for each group, by Hall's transformation."""
    each = [mse - s.standard_error * _ends(s, s.skew, confidence) for s in spreads]
    ends = each[0]
    for other in each[1:]:
        ends = np.array([np.minimum(ends[0], other[0]), np.maximum(ends[1], other[1])])
    return np.maximum(ends.T, 0.0)


def is_negligible(difference: float, baseline_mse: float) -> bool:
    return 0 < abs(difference) < NEGLIGIBLE * baseline_mse


def verdict(difference: float, baseline_mse: float, p_value: float, confidence: float) -> Verdict:
    if p_value >= 1 - confidence or is_negligible(difference, baseline_mse):
        return "inconclusive"
    return "better" if difference < 0 else "worse"


def holm(p_values: Floats) -> Floats:
    """Holm's adjustment over the entries that are not NaN."""
    if len(p_values) == 1:
        return p_values
    order = np.argsort(p_values)[: np.count_nonzero(~np.isnan(p_values))]
    adjusted = p_values.copy()
    scaled = p_values[order] * np.arange(len(order), 0, -1)
    adjusted[order] = np.minimum(np.maximum.accumulate(scaled), 1.0)
    return adjusted


def _test(
    mean: Floats, error: Floats, spread: Spread, skew: Floats | None, confidence: float
) -> Tests:
    """With this standard error and skew, in place of the spread's own."""
    from scipy.special import stdtr

    is_exact = error == 0
    t = mean / np.where(is_exact, 1.0, error)
    if skew is not None:
        t = t * (1 + skew * t / 3 + (skew * t) ** 2 / 27) + skew / 6
    p_value = 2 * stdtr(spread.freedom, -np.abs(t))
    if np.count_nonzero(is_exact):
        sign_test = np.where(mean == 0, 1.0, 2.0 ** (1.0 - spread.units))
        p_value = np.where(is_exact, sign_test, p_value)
    ends = mean - error * _ends(spread, skew, confidence)
    return Tests(error, ends[0], ends[1], p_value)


def _ends(spread: Spread, skew: Floats | None, confidence: float) -> Floats:
    """The highest and the lowest t, as two rows, whose transform is within Student's quantiles."""
    quantile = _quantiles(np.where(spread.units < 2, np.nan, spread.freedom), confidence)
    ends: Floats = np.array([quantile, -quantile])
    if skew is None:
        return ends
    ends -= skew / 6
    root: Floats = np.cbrt(1 + skew * ends)
    return 3 * ends / (root * root + root + 1)


def _quantiles(freedom: Floats, confidence: float) -> Floats:
    from scipy.special import stdtrit

    if len(freedom) == 1:
        return np.asarray(-stdtrit(freedom, (1 - confidence) / 2))
    # Each takes microseconds, and thousands of groups have few distinct degrees of freedom.
    distinct, codes = np.unique(freedom, return_inverse=True)
    return np.asarray(-stdtrit(distinct, (1 - confidence) / 2)[codes])


def _wider(first: Tests, second: Tests) -> Tests:
    return Tests(
        standard_error=np.maximum(first.standard_error, second.standard_error),
        low=np.minimum(first.low, second.low),
        high=np.maximum(first.high, second.high),
        p_value=np.maximum(first.p_value, second.p_value),
    )
