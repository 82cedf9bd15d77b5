"""Student's t on a mean, with Hall's correction for skewness.

Squared errors are skewed, so a sample that misses the tail has a low mean and a low standard error
at once. With k the skewness of the mean, Hall's (1992) t + k t²/3 + k² t³/27 + k/6 is nearly
symmetric where t is not.
"""

from collections.abc import Sequence
from functools import reduce
from typing import NamedTuple

import numpy as np

from sqerr.evaluation.inference.standard_error import StandardError
from sqerr.numerics.arrays import Floats

# A standard error this small beside the estimate is the input's rounding, not evidence.
_SAME = 2.0**-40
# From this skewness of the mean on, one tail of a 95% t-test errs about twice too often.
_SKEWED = 0.25
# Times Student's quantile. At a skewness of 0.5, Hall's end jumps to four times it, so that one row
# in 20,000 could hide a clear gain. On real predictions, the cap costs under a point of coverage.
_MOST_WIDENED = 2


class Tests(NamedTuple):
    """Two-sided tests against 0, and the intervals that agree with them."""

    standard_error: Floats
    low: Floats
    high: Floats
    p_value: Floats

    def wider(self, other: "Tests") -> "Tests":
        """Return tests that are no bolder than these or the others."""
        return Tests(
            standard_error=np.maximum(self.standard_error, other.standard_error),
            low=np.minimum(self.low, other.low),
            high=np.maximum(self.high, other.high),
            p_value=np.maximum(self.p_value, other.p_value),
        )


def t_tests(
    mean: Floats, errors: Sequence[StandardError], confidence: float, *, mind_skew: bool = False
) -> Tests:
    """Return the widest of the tests by each error. Where all units agree, it is the sign test."""
    tests = []
    for error in errors:
        is_same = error.value * np.sqrt(error.units) <= _SAME * np.abs(mean)
        value = np.where(error.units < 2, np.nan, np.where(is_same, 0.0, error.value))
        error = error._replace(value=value)
        tests.append(_test(mean, error, confidence, mind_skew=mind_skew))
    return reduce(Tests.wider, tests)


def mse_intervals(mse: Floats, errors: Sequence[StandardError], confidence: float) -> Floats:
    """Return a row of two ends for each MSE: the widest of Hall's intervals by each error."""
    each = np.array([mse - e.value * _ends(quantiles(e, confidence), e.skewness) for e in errors])
    ends: Floats = np.array([each[:, 0].min(axis=0), each[:, 1].max(axis=0)]).T
    return np.maximum(ends, 0.0)


def holm_over(families: Sequence[Floats]) -> list[Floats]:
    """Return each array of p-values after Holm's adjustment over all entries that are not NaN."""
    p_values = np.concatenate(families)
    order = np.argsort(p_values)[: np.count_nonzero(~np.isnan(p_values))]
    scaled = p_values[order] * np.arange(len(order), 0, -1)
    p_values[order] = np.minimum(np.maximum.accumulate(scaled), 1.0)
    return np.split(p_values, np.cumsum([len(each) for each in families[:-1]], dtype=np.intp))


def quantiles(error: StandardError, confidence: float) -> Floats:
    """Return Student's upper quantile for each entry."""
    from scipy.special import stdtrit

    # Each takes microseconds, and thousands of groups have few distinct degrees of freedom.
    freedom = np.where(error.units < 2, np.nan, error.degrees_of_freedom)
    distinct, codes = (
        np.unique(freedom, return_inverse=True) if len(freedom) > 1 else (freedom, ...)
    )
    return np.asarray(-stdtrit(distinct, (1 - confidence) / 2)[codes])


def _test(mean: Floats, error: StandardError, confidence: float, *, mind_skew: bool) -> Tests:
    """Return the t-tests. Skewness may widen an end, and the p-value is made to agree with it."""
    from scipy.special import stdtr

    student = quantiles(error, confidence)
    below = above = student
    if mind_skew and (is_skewed := np.abs(error.skewness) > _SKEWED).any():
        below, above = np.maximum(np.abs(_ends(student, error.skewness * is_skewed)), student)
    is_exact = error.value == 0
    t = np.abs(mean) / np.where(is_exact, 1.0, error.value)
    p_value = 2 * stdtr(error.degrees_of_freedom, -t * (student / np.where(mean > 0, below, above)))
    if is_exact.any():
        sign_test = np.where(mean == 0, 1.0, 2.0 ** (1.0 - error.units))
        p_value = np.where(is_exact, sign_test, p_value)
    return Tests(error.value, mean - error.value * below, mean + error.value * above, p_value)


def _ends(student: Floats, skew: Floats) -> Floats:
    """The highest and the lowest t, as two rows, whose transform is within Student's quantiles."""
    ends: Floats = np.array([student, -student]) - skew / 6
    root: Floats = np.cbrt(1 + skew * ends)
    most = _MOST_WIDENED * student
    return np.clip(3 * ends / (root * root + root + 1), -most, most)
