"""How well a least-squares fit does, as single figures."""

import math
from typing import NamedTuple

import numpy as np

from sqerr.linear.fit import Fit
from sqerr.numerics import moments
from sqerr.numerics.arrays import Floats


class GoodnessOfFit(NamedTuple):
    """A figure is None where it is undefined."""

    r2: float | None
    adjusted_r2: float | None
    log_likelihood: float | None
    aic: float | None
    bic: float | None


def goodness_of_fit(fit: Fit, weights: Floats | None) -> GoodnessOfFit:
    """Return R², the Gaussian log-likelihood and the information criteria."""
    design, sse = fit.design, fit.solution.sse
    n = len(design.y)
    target = moments.accumulate(design.y, design.weights)
    unit = design.y_scaling.exponent
    about_mean = float(target.variance_in(unit)[0]) * design.total_weight

    # As in statsmodels, a model that cannot fit a constant is compared with predicting 0.
    if design.intercept or _spans_a_constant(fit):
        total, degrees_of_freedom = about_mean, n - 1
    else:
        mean = float(np.ldexp(target.mean, -unit)[0])
        total, degrees_of_freedom = about_mean + mean**2 * design.total_weight, n
    adjusted_r2 = None
    if total and fit.degrees_of_freedom:
        adjusted_r2 = 1 - sse / total * degrees_of_freedom / fit.degrees_of_freedom

    r2 = 1 - sse / about_mean if about_mean else None
    if fit.is_exact:
        return GoodnessOfFit(r2, adjusted_r2, log_likelihood=None, aic=None, bic=None)
    deviance = n * (math.log(2 * math.pi) + 1 + _mean_log_variance(fit, weights))
    return GoodnessOfFit(
        r2,
        adjusted_r2,
        log_likelihood=-deviance / 2,
        aic=deviance + 2 * fit.rank,
        bic=deviance + math.log(n) * fit.rank,
    )


def _mean_log_variance(fit: Fit, weights: Floats | None) -> float:
    """A row's variance is σ² / its weight, and the likeliest σ² is Σ w e² / n."""
    design = fit.design
    log_variance = math.log(fit.solution.sse / len(design.y))
    doublings = 2.0 * int(design.y_scaling.exponent[0])
    if weights is not None:
        # Powers of two are counted apart, so that the scale of the weights cancels exactly.
        fractions, exponents = np.frexp(weights)
        log_variance -= float(np.log(fractions).mean())
        doublings -= float((exponents - design.weight_exponent).mean())
    return log_variance + doublings * math.log(2)


def _spans_a_constant(fit: Fit) -> bool:
    """Whether the columns hold an intercept of their own, as a full set of 0/1 columns does."""
    design = fit.design
    sums = np.zeros(design.parameters)
    for rows in design.row_blocks():
        block = design.rounded(design.observations[rows])[:, :-1]
        sums += block.sum(axis=0) if design.weights is None else design.weights[rows] @ block
    coordinates = sums @ fit.solution.transform @ fit.solution.polish
    return bool(coordinates @ coordinates > (1 - 1e-12) * design.total_weight)
