"""Whether weights of very unlike sizes put a fit beyond double-double arithmetic."""

import numpy as np

from sqerr.linear.design import are_mild
from sqerr.linear.fit import Fit
from sqerr.numerics.arrays import EPSILON, SMALLEST, norms

# Of the terms that cancel. The solver's own noise is 2**-90, so figures above this have digits.
_RESOLVED = 2.0**-72


def weights_hide_rows(fit: Fit) -> bool:
    """Return whether the fit rests on rows so light that they drown in the others' rounding.

    Positive weights change neither the rank nor exactness, so an unweighted fit can tell.
    """
    design = fit.design
    if are_mild(design.weights):
        return False
    if _coefficients_drown(fit):
        return True
    if fit.rank == design.parameters and not _residuals_drown(fit):
        return False
    unweighted = Fit(design.refitting(slice(None), design.y, None))
    return fit.rank < unweighted.rank or (_residuals_drown(fit) and not unweighted.is_exact)


def _residuals_drown(fit: Fit) -> bool:
    underflow = len(fit.design.y) * SMALLEST / EPSILON
    return fit.solution.sse <= max((_RESOLVED * fit.solution.reach) ** 2, underflow)


def _coefficients_drown(fit: Fit) -> bool:
    solution = fit.solution
    drift = _RESOLVED * solution.reach * norms(solution.transform).max(initial=0.0)
    return bool(drift > 1e-6 * np.abs(solution.coefficients[0]).max(initial=1.0))
