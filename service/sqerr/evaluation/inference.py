"""Intervals and tests from a mean and its spreads. NaN stands for a group that has none.

Squared errors are skewed, so a sample that misses the tail has a low mean and a low standard error
at once. With k the skewness of the mean, Hall's (1992) t + k t²/3 + k² t³/27 + k/6 is nearly
symmetric where t is not.
"""

from collections.abc import Sequence
from functools import reduce
from typing import NamedTuple

import numpy as np

from sqerr.core.arrays import Floats
from sqerr.evaluation.dependence.spread import Spread
from sqerr.evaluation.results import Verdict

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
        spread = spread._replace(standard_error=np.where(is_same, 0.0, spread.standard_error))
        tests.append(_test(mean, spread._replace(skew=np.zeros(len(mean))), confidence))
        if mind_skew and (is_skewed := np.abs(spread.skew) > _SKEWED).any():
            tests.append(_test(mean, spread._replace(skew=spread.skew * is_skewed), confidence))
    return reduce(_wider, tests)


def mse_intervals(mse: Floats, spreads: Sequence[Spread], confidence: float) -> Floats:
    """A row of two ends for each group, by Hall's transformation."""
    lows, highs = zip(*(_interval(mse, spread, confidence) for spread in spreads), strict=True)
    return np.column_stack([np.min(lows, axis=0), np.max(highs, axis=0)]).clip(min=0.0)


def is_negligible(difference: float, baseline_mse: float) -> bool:
    return 0 < abs(difference) < NEGLIGIBLE * baseline_mse


def verdict(difference: float, baseline_mse: float, p_value: float, confidence: float) -> Verdict:
    if p_value >= 1 - confidence or is_negligible(difference, baseline_mse):
        return "inconclusive"
    return "better" if difference < 0 else "worse"


def holm(p_values: Floats) -> Floats:
    """Holm's adjustment over the entries that are not NaN."""
    order = np.argsort(p_values)[: np.count_nonzero(~np.isnan(p_values))]
    adjusted = p_values.copy()
    scaled = p_values[order] * np.arange(len(order), 0, -1)
    adjusted[order] = np.minimum(np.maximum.accumulate(scaled), 1.0)
    return adjusted


def _test(mean: Floats, spread: Spread, confidence: float) -> Tests:
    from scipy.special import stdtr

    error = np.where(spread.units < 2, np.nan, spread.standard_error)
    k = spread.skew
    t = mean / np.where(error == 0, 1.0, error)
    if k.any():
        t = t * (1 + k * t / 3 + (k * t) ** 2 / 27) + k / 6
    p_value = 2 * stdtr(spread.freedom, -np.abs(t))
    sign_test = np.where(mean == 0, 1.0, 2.0 ** (1.0 - spread.units))
    return Tests(
        error, *_interval(mean, spread, confidence), np.where(error == 0, sign_test, p_value)
    )


def _interval(mean: Floats, spread: Spread, confidence: float) -> tuple[Floats, Floats]:
    """The values whose transformed t lies within Student's quantiles."""
    quantile = _quantiles(np.where(spread.units < 2, np.nan, spread.freedom), confidence)
    shifted = np.array([quantile, -quantile]) - spread.skew / 6
    root = np.cbrt(1 + spread.skew * shifted)
    low, high = mean - spread.standard_error * (3 * shifted / (root**2 + root + 1))
    return low, high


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
