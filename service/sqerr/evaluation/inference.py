"""Intervals and tests from an estimate and its standard error."""

from typing import NamedTuple

import numpy as np

from sqerr.core.arrays import Floats
from sqerr.evaluation.results import Verdict
from sqerr.evaluation.uncertainty import Estimate

# A spread this small beside the mean is the input's rounding, not evidence.
_SAME = 2.0**-40


class Tests(NamedTuple):
    """One entry for each group. NaN where it has fewer than two units."""

    standard_error: Floats
    low: Floats
    high: Floats
    p_value: Floats


def t_tests(estimate: Estimate, confidence: float) -> Tests:
    """Student's t against 0, or the sign test where every unit has the same value."""
    from scipy.special import stdtr, stdtrit

    mean, error, units = estimate.mean, estimate.standard_error, estimate.units
    is_same = error * np.sqrt(units) <= _SAME * np.abs(mean)
    error = np.where(units < 2, np.nan, np.where(is_same, 0.0, error))
    freedom = np.where(units < 2, np.nan, units - 1.0)
    p_value = 2 * stdtr(freedom, -np.abs(mean / np.where(is_same, 1.0, error)))
    p_value = np.where(is_same & (mean != 0), 2.0**-freedom, p_value)
    margin = -stdtrit(freedom, (1 - confidence) / 2) * error
    return Tests(error, mean - margin, mean + margin, p_value)


def is_negligible(difference: float, baseline_mse: float) -> bool:
    """Whether the rounding of the predictions alone could have made this difference."""
    return 0 < abs(difference) < 2.0**-44 * baseline_mse


def verdict(
    difference: float, baseline_mse: float, largest: float, p_value: float | None, confidence: float
) -> Verdict:
    if p_value is not None and not largest:
        return "identical"
    if p_value is None or p_value >= 1 - confidence or is_negligible(difference, baseline_mse):
        return "inconclusive"
    return "better" if difference < 0 else "worse"


def holm(p_values: Floats) -> Floats:
    """Holm's adjustment over the entries that are not NaN."""
    order = np.argsort(p_values)[: np.count_nonzero(~np.isnan(p_values))]
    adjusted = p_values.copy()
    scaled = p_values[order] * np.arange(len(order), 0, -1)
    adjusted[order] = np.minimum(np.maximum.accumulate(scaled), 1.0)
    return adjusted


def skewed_interval(estimate: Estimate, confidence: float) -> tuple[float, float] | None:
    """An interval for a mean of non-negative values, by Hall's (1992) cubic transformation.

    Squared errors are skewed, so a sample that misses the tail has a low mean and a low standard
    error at once. With k the skewness of the mean, t + k t²/3 + k² t³/27 + k/6 is nearly symmetric.
    """
    from scipy.special import stdtrit

    if estimate.units[0] < 2:
        return None
    skew, quantile = estimate.skew[0], -stdtrit(estimate.units[0] - 1.0, (1 - confidence) / 2)
    shifted = np.array([quantile, -quantile]) - skew / 6
    root = np.cbrt(1 + skew * shifted)
    low, high = estimate.mean[0] - estimate.standard_error[0] * 3 * shifted / (root**2 + root + 1)
    return max(float(low), 0.0), max(float(high), 0.0)
