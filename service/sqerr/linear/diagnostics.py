"""Whether a fit's residuals plainly contradict its form, or the assumptions behind its errors."""

from statistics import NormalDist
from typing import NamedTuple

import numpy as np

from sqerr.linear.curvature import Bend, clearest_bend
from sqerr.linear.fit import Fit
from sqerr.numerics.arrays import EPSILON, Floats, Ints

# What is plain shows in a few thousand rows, so the checks cost the same at any size.
_STRETCHES, _STRETCH = 16, 128
_FALSE_ALARMS = 1e-3
_PLAIN_CORRELATION = 0.15
_LEAST_DEGREES_OF_FREEDOM = 10


class ResidualDiagnostics(NamedTuple):
    """Each flag says that the residuals contradict an assumption of the standard errors."""

    is_heteroscedastic: bool = False  # their size follows a column, the fit or the leverage
    is_autocorrelated: bool = False  # each residual resembles the one before it
    bend: Bend | None = None


def diagnose_residuals(fit: Fit, clusters: Ints | None) -> ResidualDiagnostics:
    """Test a sample of the residuals for a plain bend, heteroscedasticity and autocorrelation."""
    design, solution = fit.design, fit.solution
    if fit.degrees_of_freedom < _LEAST_DEGREES_OF_FREEDOM or _is_rounding(fit):
        return ResidualDiagnostics()
    rows = _stretches(len(design.y))
    basis, plain = solution.weighted(rows, roughly=True)
    leverage = np.einsum("ij,ij->i", basis, basis)
    is_free = leverage < 0.99
    residuals = np.where(is_free, plain, 0.0) / np.sqrt(np.where(is_free, 1 - leverage, 1.0))
    if not residuals.any():
        return ResidualDiagnostics()
    # Bounded, so that heavy tails and single wild rows raise no alarm.
    sizes = np.abs(residuals)
    bounded = residuals / (sizes + sizes.mean())

    columns = design.rounded(design.observations[rows])[:, :-1]
    causes = np.vstack(
        [columns.T[design.intercept :], columns @ solution.coefficients[0], leverage]
    )
    if not is_free.all():
        causes, bounded = causes[:, is_free], bounded[is_free]
    is_ordered = _follows_any(bounded[1:], bounded[None, :-1], rising=True)
    is_ordered = is_ordered and not _is_sorted(design.y[rows])  # which orders any fit's residuals

    if len(features := columns.T[design.x_columns][:: design.degree]):
        units = None if clusters is None else clusters[rows]
        roots = np.ones(len(plain)) if design.weights is None else np.sqrt(design.weights[rows])
        bend = clearest_bend(features, design.degree, basis, plain, roots, units)
        if bend and bend.correlation > _PLAIN_CORRELATION and bend.p_value < _FALSE_ALARMS:
            # A bend itself makes the spread uneven, and orders rows that are sorted by its feature.
            is_ordered = is_ordered and not _is_sorted(features[bend.feature])
            return ResidualDiagnostics(is_autocorrelated=is_ordered, bend=bend)
    return ResidualDiagnostics(_follows_any(np.abs(bounded), causes), is_ordered)


def _is_rounding(fit: Fit) -> bool:
    """Whether the residuals are little more than the rounding of the input, which has patterns."""
    design, solution = fit.design, fit.solution
    offset = (
        abs(design.y_scaling.offset[0]) + np.abs(design.offsets * solution.coefficients[0]).sum()
    )
    size = solution.reach + offset * design.total_weight**0.5
    return bool(solution.sse**0.5 <= 16 * EPSILON * size)


def _stretches(n: int) -> slice | Ints:
    if n <= _STRETCHES * _STRETCH:
        return slice(n)
    starts = np.arange(_STRETCHES) * (n - _STRETCH) // (_STRETCHES - 1)
    return np.asarray((starts[:, None] + np.arange(_STRETCH)).ravel())


def _follows_any(values: Floats, causes: Floats, *, rising: bool = False) -> bool:
    """Whether `values` correlate with a row of `causes`, strongly and beyond chance."""
    if len(values) < _LEAST_DEGREES_OF_FREEDOM:
        return False
    values = values - values.mean()
    centred = causes - causes.mean(axis=1, keepdims=True)
    squares = np.einsum("ij,ij->i", centred, centred)
    varies = squares > 1e-16 * len(values) * np.square(causes[:, 0])
    correlations = (centred @ values)[varies] / np.sqrt(squares[varies] * (values @ values))
    strongest = (correlations if rising else np.abs(correlations)).max(initial=0.0)
    by_chance = -NormalDist().inv_cdf(_FALSE_ALARMS / 2 / len(causes)) / len(values) ** 0.5
    return bool(strongest > max(by_chance, _PLAIN_CORRELATION))


def _is_sorted(values: Floats) -> bool:
    steps = np.diff(values)
    return bool(steps.min() >= 0 or steps.max() <= 0)
